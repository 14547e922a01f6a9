from pathlib import Path

import pytest

from radarhar.events import Bin, Fall, Stage
from radarhar.recordings.dataset import Entry, Span
from radarhar_training.scoring import Score


def add(score, truth, names, falls=(), spans=()):
    bins = [Bin(n / 5, name, 1, name != "empty") for n, name in enumerate(names)]
    score.add(Entry(path=Path("a.wav"), activity=truth), spans, [*bins, *falls])


def test_a_clip_takes_its_commonest_movement_or_else_other():
    score = Score()
    add(score, "walk", ["still"] * 9 + ["walk"] * 2 + ["run"])
    add(score, "walk", ["empty"] * 9)
    add(score, "other", ["still"] * 9)
    assert score.confusion == {("walk", "walk"): 1, ("walk", "other"): 1, ("other", "other"): 1}
    assert score.clips.ratio == pytest.approx(2 / 3)
    assert score.macro_f1 == pytest.approx(2 / 3)


def test_recall_skips_the_first_second():
    score = Score()
    add(score, "", ["other"] * 6 + ["walk"] * 9, spans=[Span(0, 2, "walk")])
    assert score.recall["walk"].ratio == 4 / 5


def test_an_alarm_away_from_any_labelled_fall_is_false():
    score = Score()
    falls = [
        Fall(4, Stage.SUSPECTED, 1),
        Fall(14, Stage.CONFIRMED, 1),
        Fall(30, Stage.SUSPECTED, 2),
    ]
    add(score, "", ["other"] * 300, falls, [Span(2, 3, "fall"), Span(50, 51, "fall")])
    assert (score.falls_found.hits, score.falls_found.total) == (1, 2)
    assert score.false_alarms == {"suspected": 1}
