import shutil
from pathlib import Path

import numpy as np
import pytest

from radarhar.errors import ModelError, RecordingError
from radarhar.events import Bin
from radarhar.model import Model
from radarhar.pipeline import classify
from radarhar.recordings.dataset import Entry, Span, write_index
from radarhar.recordings.iq import write_wav
from radarhar_training import adapt as adapting
from radarhar_training.adapt.holdout import split
from radarhar_training.adapt.verdict import Marks, Verdict
from radarhar_training.doppler.recorded import recorded
from radarhar_training.scoring import Score, Share
from radarhar_training.weights import Weights, weights_path
from signals import noise, tone


def rowing(path, seconds=16, seed=0):
    """A movement that no model knows: back and forth with no limbs."""
    strokes = np.concatenate(
        [tone(0.4, 1.3 * (-1) ** n + n % 3 / 4) for n in range(seconds * 5 // 2)]
    )
    write_wav(path, (2000 * strokes + noise(seconds, seed=seed)) / 4000, simulated=True)
    return Entry(path=path, activity="rowing")


def bins(seconds):
    return [Bin(n / 5, "walk", 1, True) for n in range(seconds * 5)]


def marks(right=8, falls=2, false=0, drill=30):
    own = Score(falls_found=Share(falls, 2))
    own.recall["walk"], own.false_alarms["suspected"] = Share(right, 10), false
    return Marks(own, Score(falls_found=Share(drill, 40)))


@pytest.mark.parametrize("sensor", ["doppler", "points"])
def test_each_shipped_model_has_its_weights(sensor):
    model = Model.shipped(sensor)
    assert Weights.load(model).arrays[-1].shape == (len(model.info.labels),)


def test_weights_of_another_model_are_refused(tmp_path):
    model = Model(shutil.copy(Model.shipped("doppler").path, tmp_path / "m.tflite"))
    with pytest.raises(ModelError, match="cannot read the weights"):
        Weights.load(model)
    shutil.copy(weights_path(Model.shipped("points").path), weights_path(model.path))
    with pytest.raises(ModelError, match="not the weights of"):
        Weights.load(model)


def test_long_takes_give_their_end_and_short_ones_take_turns():
    entries = [Entry(path=Path("a.wav"), activity="walk")] + [
        Entry(path=Path("b.wav"), activity="fall")
    ] * 6
    walk, *falls = split(entries, [bins(20)] * 7)
    assert (walk.taught, walk.held) == ((Span(0, 15, "walk"),), (Span(15, 20, "walk"),))
    assert [bool(fall.held) for fall in falls] == [False, True, False, False, False, True]


def test_what_is_held_out_teaches_nothing(tmp_path):
    (part,) = split([rowing(tmp_path / "a.wav")], [bins(16)])
    (example,) = recorded(part, ["fall", "rowing", "still"], 1, np.random.default_rng(0))
    assert example.allowed[60:].all()
    assert example.allowed[:60].sum(axis=0).tolist()[:2] == [0, 60]


@pytest.mark.parametrize(
    ("new", "objection"),
    [
        ({"right": 7}, "wrongly"),
        ({"falls": 1}, "fewer"),
        ({"false": 1}, "false alarms"),
        ({"drill": 26}, "forgotten"),
    ],
)
def test_a_worse_model_is_objected_to(new, objection):
    assert Verdict(marks(), marks()).objections == []
    (given,) = Verdict(marks(), marks(**{"right": 10, **new})).objections
    assert objection in given


def test_too_little_to_check_on_is_refused(tmp_path):
    write_index(tmp_path, [rowing(tmp_path / "a.wav", seconds=4)])
    with pytest.raises(RecordingError, match="too little"):
        adapting.adapt([tmp_path], Model.shipped("doppler"), tmp_path / "new.tflite")


def test_a_refused_model_is_not_written(tmp_path, monkeypatch):
    def leave_as_it_was(corpus, recipe, out, work, start):
        shutil.copy(old.path, out)

    old, results = Model.shipped("doppler"), iter([marks(), marks(drill=0)])
    monkeypatch.setattr(adapting, "train_on", leave_as_it_was)
    monkeypatch.setattr(adapting, "_marks", lambda *_: next(results))
    write_index(tmp_path, [rowing(tmp_path / "a.wav")])
    verdict = adapting.adapt(
        [tmp_path], old, tmp_path / "new.tflite", rehearsal_minutes=1, drill_scenes=1
    )
    assert verdict.objections == ["it has forgotten falls"]
    assert not list(tmp_path.glob("new*"))


def test_it_learns_a_new_activity_and_keeps_falls(tmp_path):
    write_index(tmp_path, [rowing(tmp_path / "a.wav")])
    verdict = adapting.adapt(
        [tmp_path],
        Model.shipped("doppler"),
        tmp_path / "new.tflite",
        steps=80,
        rehearsal_minutes=15,
        drill_scenes=12,
    )
    assert verdict.objections == []
    assert verdict.new.drill.falls_found.hits > 5
    events = classify(rowing(tmp_path / "b.wav", seed=1).path, model=Model(tmp_path / "new.tflite"))
    assert np.mean([event.activity == "rowing" for event in events]) > 0.8
