"""The training commands end to end, on a tiny network and simulated data."""

import numpy as np
import pytest
from click.testing import CliRunner

from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.model import Model
from radarhar.recordings.dataset import Entry, read_index
from radarhar.simulator.motion import Motion, labelled
from radarhar_training import fit
from radarhar_training.batches import Batches
from radarhar_training.cli import main
from radarhar_training.doppler import simulated
from radarhar_training.doppler.recorded import recorded
from radarhar_training.doppler.variation import varied
from radarhar_training.examples import Example
from signals import as_stream, visit

RECIPE = """
seed = 3
datasets.visits = {copies = 2}
simulation = {share = 0.05, minutes = 1}
network = {units = 32, look_ahead = [2]}
schedule = {steps = 240, batch = 12, window_bins = 14, learning_rate = 0.005}
"""


def run(*arguments):
    return CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


def train(folder, name):
    recipe = ("--recipe", folder / "recipe.toml")
    return run(
        "train",
        folder / "visits",
        *recipe,
        "--work",
        folder / name,
        "--out",
        folder / f"{name}.tflite",
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    (folder / "recipe.toml").write_text(RECIPE)
    assert run("simulate", folder / "visits", "--scene", "visit", "--count", 5).exit_code == 0
    assert train(folder, "whole").exit_code == 0
    return folder


def test_the_model_learns_and_is_scored_only_on_strangers(folder):
    assert len(Model(folder / "whole.tflite").info.learned_from["visits"]) == 4
    output = run("evaluate", folder / "visits", "--model", folder / "whole.tflite").stdout
    assert "1 recordings, 1 of them simulated" in output
    assert float(output.split("Bins right: walk")[1].split("%")[0]) > 60


@pytest.mark.parametrize("gain", [1, 3])  # 3 is louder than anything that it learned from
def test_quantizing_keeps_the_labels(folder, gain):
    features = DopplerFrontEnd().process(as_stream(visit()[1])).values
    features = (features.astype(int) * gain).clip(0, 127).astype(np.int8)
    models = Model(folder / "whole.tflite"), Model(folder / "whole" / "float.tflite")
    small, exact = (np.array([model.step(row).argmax() for row in features]) for model in models)
    assert np.mean(small == exact) > 0.97
    assert all(np.mean(small[exact == n] == n) > 0.9 for n in set(exact) if sum(exact == n) > 10)
    assert models[0].path.stat().st_size < models[1].path.stat().st_size / 2


def test_an_interrupted_run_resumes_to_the_same_model(folder, monkeypatch):
    draw, steps = Batches.draw, []

    def interrupting(self, step):
        steps.append(step)
        if steps.count(50) == 1:
            raise KeyboardInterrupt
        return draw(self, step)

    monkeypatch.setattr(fit, "CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(Batches, "draw", lambda s, n: interrupting(s, n) if n else draw(s, n))
    assert train(folder, "cut").exit_code == 1
    assert train(folder, "cut").exit_code == 0
    assert steps == [*range(1, 51), *range(50, 240)]
    assert (folder / "cut.tflite").read_bytes() == (folder / "whole.tflite").read_bytes()


def test_simulate_never_overwrites(folder):
    assert "is not empty" in run("simulate", folder / "visits").stderr
    assert all(entry.simulated and entry.spans() for entry in read_index(folder / "visits"))


def test_a_misspelt_recipe_key_is_named(tmp_path):
    (tmp_path / "r.toml").write_text("schedule.step = 5")
    assert "`step`" in run("train", "--recipe", tmp_path / "r.toml", "--out", tmp_path / "m").stderr


def test_a_spectrograms_label_goes_on_its_movement(tmp_path):
    power_db = np.zeros((60, 41))
    power_db[20:30, 22:26] = 30
    np.savez(
        tmp_path / "a.npz",
        power_db=power_db,
        time_s=np.arange(60) / 10,
        velocity_mps=np.linspace(-4, 4, 41),
    )
    entry = Entry(path=tmp_path / "a.npz", activity="wave")
    examples = recorded(entry, ["still", "wave"], 4, np.random.default_rng(0))
    assert len({example.features.tobytes() for example in examples}) == 4
    assert examples[0].allowed[11:14].tolist() == [[False, True]] * 3
    assert examples[0].allowed[20:].all(axis=0).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(20))
def test_a_variation_keeps_the_label_on_the_movement(seed):
    features, moving = np.zeros((40, 4, 95), np.int8), np.abs(np.arange(40) - 20) < 5
    features[moving, :, 52:58] = 70
    example = Example(features, np.stack([moving, ~moving], axis=1))
    changed = varied(example, ["walk", "still"], np.random.default_rng(seed))
    level = changed.features.mean(axis=1)
    assert np.sum((level.max(axis=1) > 25) != changed.allowed[:, 0]) <= 2
    assert 50 < level.sum(axis=0).argmax() < 60


@pytest.mark.parametrize("seed", range(5))
def test_a_wall_hides_part_of_a_scene_and_leaves_the_rest(seed):
    circle = 30 * np.exp(2j * np.pi * np.arange(500) / 500)
    position_m = np.stack([circle.real, circle.imag, 0 * circle.real], axis=1)[:, None].repeat(
        15, 1
    )
    motion = Motion(position_m, labelled("walk", 500))
    gain = simulated._through_a_wall(motion, np.random.default_rng(seed))
    assert len(gain) == 10 * 2500
    assert 0.59 < np.mean(gain == 1) < 0.91
    assert -35 <= 20 * np.log10(gain.min()) <= -15
