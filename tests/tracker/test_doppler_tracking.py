import itertools

import numpy as np
import pytest

from radarhar.errors import SettingsError
from radarhar.events import Bin, Fall
from radarhar.tracker import Tracker, TrackerSettings

LABELS = ("walk", "run", "stand_up", "fall", "other", "still")


def sure(name):
    return name and {label: 0.99 if label == name else 0.002 for label in LABELS}


def follow(rows, **settings):
    tracker, events = Tracker(TrackerSettings(**settings)), []
    for number, row in enumerate(rows):
        events += tracker.update(row, (number + 1) / 5)
    events += tracker.flush()
    return [e for e in events if isinstance(e, Bin)], [e for e in events if isinstance(e, Fall)]


def track(*script, **settings):
    """The script is pairs of an activity, or None for no data, and its seconds."""
    return follow([sure(name) for name, s in script for _ in range(round(s * 5))], **settings)


def spells(bins):
    return [(name, len(list(run)) / 5) for name, run in itertools.groupby(b.activity for b in bins)]


def stages(falls):
    return [(fall.stage, fall.number) for fall in falls]


def test_a_change_is_reported_with_no_lag_and_a_blip_is_not():
    bins, _ = track(("walk", 2), ("run", 0.2), ("walk", 1), ("run", 1))
    assert spells(bins) == [("walk", 3.2), ("run", 1)]


def test_a_label_that_flips_every_bin_holds_steady():
    assert len(spells(track(*[("walk", 0.2), ("run", 0.2)] * 50, ("walk", 1))[0])) == 1


@pytest.mark.parametrize("hold_s", [30, 5])
def test_presence_holds_after_the_last_movement(hold_s):
    bins, _ = track(("still", 2), ("walk", 1), ("still", 40), presence_hold_s=hold_s)
    names, seconds = zip(*spells(bins), strict=True)
    assert names == ("empty", "walk", "still", "empty")
    assert seconds[2] == pytest.approx(hold_s, abs=0.21)
    assert all(b.present == (b.activity != "empty") for b in bins)


def test_a_doubtful_movement_does_not_fill_an_empty_room():
    bins, _ = follow([sure("still") | {"still": 0.4, "other": 0.59}] * 3 + [sure("still")] * 9)
    assert not any(b.present for b in bins)


def test_no_data_is_unknown_and_never_an_empty_room():
    bins, _ = track(("walk", 1), (None, 60))
    assert {(b.activity, b.present) for b in bins[5:]} == {(None, None)}


@pytest.mark.parametrize("after", ["still", "other", "stand_up", None])
def test_only_being_upright_stops_confirmation(after):
    bins, falls = track(("fall", 1), (after, 120))
    assert stages(falls) == [("suspected", 1), ("confirmed", 1)]
    assert falls[1].time_s - falls[0].time_s == pytest.approx(10)
    assert not any(b.present is False for b in bins)


def test_walking_on_clears_a_fall_and_the_next_has_a_new_number():
    _, falls = track(("fall", 1), ("stand_up", 2), ("walk", 3), ("fall", 1), ("still", 11))
    assert stages(falls) == [("suspected", 1), ("cleared", 1), ("suspected", 2), ("confirmed", 2)]


def test_neither_the_walk_before_nor_brief_steps_after_clear_a_fall():
    _, falls = track(("walk", 9), ("fall", 1), *[("walk", 0.8), ("other", 2)] * 5)
    assert stages(falls) == [("suspected", 1), ("confirmed", 1)]


def test_a_glitch_is_no_fall():
    assert track(("walk", 2), ("fall", 0.2), ("still", 20))[1] == []


def test_a_fall_after_a_confirmed_one_is_a_new_fall():
    _, falls = track(("fall", 1), ("still", 4), ("fall", 1), ("still", 4), confirm_delay_s=2)
    assert [fall.number for fall in falls] == [1, 1, 2, 2]


@pytest.mark.parametrize("seed", range(10))
def test_any_input_gives_every_bin_once_and_stages_in_order(seed):
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(80):
        row = dict(zip(LABELS, rng.dirichlet([0.1, 0.1, 0.1, 0.2, 0.1, 0.1]), strict=True))
        rows += [row if rng.random() < 0.9 else None] * rng.integers(1, 20)
    bins, falls = follow(rows)
    assert [b.time_s for b in bins] == [number / 5 for number in range(len(rows))]
    assert [b.activity is None for b in bins] == [row is None for row in rows]
    assert falls
    for number, own in itertools.groupby(falls, lambda fall: fall.number):
        first, *rest = (fall.stage for fall in own)
        assert first == "suspected"
        assert rest in (["cleared"], ["confirmed"]) or (not rest and number == falls[-1].number)


def test_bad_settings_are_reported_together():
    with pytest.raises(SettingsError, match=r"confirm_delay_s is -1.*fall_threshold is nan"):
        TrackerSettings(confirm_delay_s=-1, fall_threshold=float("nan"))
