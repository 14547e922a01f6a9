import numpy as np
import pytest
from click.testing import CliRunner

from radarhar import Model, classify
from radarhar.errors import RecordingError
from radarhar.frontend.points import cloud
from radarhar.simulator import episodes
from radarhar.simulator.mocap import Library
from radarhar.simulator.postures import ACTIVITIES, with_postures
from radarhar_training.examples import Example, one_of
from radarhar_training.points import reproduce_command, teaching
from radarhar_training.points.paper import experiments
from radarhar_training.points.paper.clips import radhar_splits
from radarhar_training.points.radhar import read_radhar
from radarhar_training.recipe import Network, Recipe, Schedule, Simulation
from radarhar_training.simulate import Plan, simulate
from radarhar_training.train import train
from support.points import scene

LABELS = sorted(ACTIVITIES)
ROS = """header: 
  seq: 1
  stamp: 
    secs: {}
    nsecs:   5
  frame_id: "ti_mmwave"
point_id: {}
x: 2.0
y: 0.5
z: {}
range: 2.1
velocity: -0.3
doppler_bin: 7
bearing: 14.0
intensity: 20.5
---
"""  # noqa: W291


@pytest.fixture
def radhar(tmp_path):
    """Two days of two activities, which differ in height."""
    for split, takes in (("Train", 4), ("Test", 2)):
        for activity, z in (("jump", 0.8), ("squats", -0.8)):
            (folder := tmp_path / "RadHAR" / split / activity).mkdir(parents=True)
            for take in range(takes):
                frame = "".join(ROS.format(take % 2 * 86_400, point, z) for point in range(3))
                (folder / f"{take}.txt").write_text(frame * 80)
    return tmp_path / "RadHAR"


def test_postures_are_read_from_the_joints():
    motion = scene(np.random.default_rng(0), (episodes.sit, 3), (episodes.lie_in_bed, 3))
    lasting = [s.activity for s in with_postures(motion).spans() if s.end_s - s.start_s > 1.5]
    order = list(dict.fromkeys(name for name in lasting if name != "other"))
    assert order == ["walk", "stand", "sit", "lie"]


def test_a_simulated_minute_is_seeded_and_every_bin_allows_a_label():
    one, other = (teaching.simulated(Library(), LABELS, np.random.default_rng(1)) for _ in range(2))
    np.testing.assert_array_equal(one.features, other.features)
    assert one.allowed.any(axis=1).all()


def test_someone_lowered_to_the_floor_is_labelled_so():
    rows = np.zeros((50, *cloud.SHAPE), np.int8)
    rows[:, :-1, cloud.KIND], rows[:, :-1, cloud.HEIGHT] = 2, np.linspace(25, 70, cloud.POINTS)
    standing, seen = Example(rows, np.tile(one_of(LABELS, "stand"), (50, 1))), set()
    for seed in range(60):
        varied = teaching.varied(standing, LABELS, np.random.default_rng(seed))
        height_m = np.median(varied.features[-1, :-1, cloud.HEIGHT]) / cloud.COUNTS_PER_M
        assert (height_m < 0.55) == varied.allowed[-1, LABELS.index("lie")]
        seen |= {LABELS[row.argmax()] for row in varied.allowed if row.sum() == 1}
    assert seen == {"stand", "sit", "lie", "fall"}


def test_a_simulated_folder_trains_a_model_that_the_device_runs(tmp_path):
    entries = simulate(tmp_path / "set", Plan(sensor="points", seconds=10), 1)
    recipe = Recipe(
        sensor="points",
        simulation=Simulation(share=0.5, minutes=1),
        network=Network(units=8, look_ahead=[2]),
        schedule=Schedule(steps=2, batch=2, window_bins=6),
    )
    train(recipe, [tmp_path / "set"], mocap=None, out=tmp_path / "m", work=tmp_path / "work")
    events = classify(entries[0].path, model=Model(tmp_path / "m"), radar=entries[0].settings)
    assert {getattr(event, "activity", "fall") for event in events} <= set(ACTIVITIES)


def test_radhar_is_read_into_our_axes_and_its_test_is_kept_apart(radhar, tmp_path):
    take = next(read_radhar(radhar))
    assert (take.test, take.activity, len(take.frames)) == (True, "jump", 80)
    assert take.frames[0].tolist() == [[-0.5, 2, 0.8, -0.3, 20.5]] * 3
    folders, first_day, _ = radhar_splits(radhar)
    assert (len(folders.train + folders.validate), len(folders.test)) == (8, 4)
    assert {clip.day for clip in first_day.train + first_day.validate} == {1}
    (tmp_path / "other").mkdir()
    with pytest.raises(RecordingError, match="not RadHAR"):
        list(read_radhar(radhar.parent / "other"))


def test_reproduce_writes_its_report(tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "SWEEP", {"The paper's": experiments.Design()})
    monkeypatch.setattr(experiments, "CHANNELS", {"Both": experiments.Design().channels})
    flags = [
        "--epochs",
        2,
        "--short-epochs",
        1,
        "--people",
        5,
        "--work",
        tmp_path,
        "--out",
        tmp_path / "r.html",
    ]
    result = CliRunner().invoke(
        reproduce_command.command, list(map(str, flags)), catch_exceptions=False
    )
    page = (tmp_path / "r.html").read_text()
    assert "simulated" in result.output
    assert all(text in page for text in ("2 epochs (the paper: 100)", "image/png", "97.8%"))
