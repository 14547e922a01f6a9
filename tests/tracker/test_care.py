"""The care logic for point clouds, on scripted people."""

import pytest

from radarhar.errors import SettingsError
from radarhar.events import Bin, Fall
from radarhar.simulator.postures import ACTIVITIES
from radarhar.stream import Place
from radarhar.tracker import Tracker, TrackerSettings

HEIGHTS_M = {"lie": 0.2, "fall": 0.2, "sit": 0.9}
SINK = [("stand", 2), ("other", 3, 0.6)]
FALL = [("walk", 2), ("fall", 1), ("lie", 1)]


class Room:
    def __init__(self, **settings):
        self.tracker, self.events, self.bins = Tracker(TrackerSettings(**settings), "points"), [], 0

    def play(self, *script, other=None):
        """Each step is an activity or None, its seconds, and perhaps a height."""
        for name, seconds, *height_m in script:
            people = [(name, 0, height_m), (other, -2, [])]
            verdicts = [{a: float(a == (n or "empty")) for a in ACTIVITIES} for n, _, _ in people]
            places = [n and self._place(x, *h or [HEIGHTS_M.get(n, 1.2)]) for n, x, h in people]
            for _ in range(round(seconds * 5)):
                self.bins += 1
                self.events += self.tracker.update_people(verdicts, places, self.bins / 5)
        return self

    @staticmethod
    def _place(x_m, height_m):
        return Place(x_m, 3, height_m, height_m + 0.35, 0)

    @property
    def falls(self):
        return [(e.stage, e.number, round(e.time_s)) for e in self.events if isinstance(e, Fall)]

    @property
    def now(self):
        last = [event for event in self.events if isinstance(event, Bin)][-1]
        return last.activity, last.present


@pytest.mark.parametrize("after", [("lie", 20), (None, 20), ("other", 20, 0.5), ("sit", 20, 0.5)])
@pytest.mark.parametrize("other", [None, "walk"])
def test_a_fall_is_confirmed_while_the_person_stays_down(after, other):
    room = Room().play(*FALL, other=other)
    room.play(after, other=other if after[0] else None)
    assert room.falls == [("suspected", 1, 4), ("confirmed", 1, 14)]
    assert room.now == (after[0] or "lie", True)


@pytest.mark.parametrize("up", ["stand", "walk", "sit"])
def test_getting_up_clears_it(up):
    assert [fall[0] for fall in Room().play(*FALL, ("lie", 2), (up, 15)).falls] == [
        "suspected",
        "cleared",
    ]


@pytest.mark.parametrize("other", [None, "walk"])
def test_a_minute_on_the_floor_is_an_alarm_with_no_fall_seen(other):
    room = Room().play(*SINK, ("lie", 20), ("other", 15, 0.5), ("lie", 100), other=other)
    assert room.falls == [("suspected", 1, 65), ("confirmed", 1, 65)]


def test_standing_one_moment_and_lying_the_next_is_a_fall_whatever_the_model_says():
    assert Room().play(("stand", 2), ("other", 1, 0.6), ("lie", 5)).falls == [("suspected", 1, 4)]


def test_a_quick_dip_to_the_floor_is_no_fall():
    assert Room().play(("walk", 2), ("fall", 1.4), ("stand", 15)).falls == []


def test_a_crouch_that_only_at_times_looks_like_lying_is_no_alarm():
    assert Room().play(*[("lie", 2, 0.35), ("other", 2, 0.35)] * 60).falls == []


def test_rolling_out_of_bed_is_a_fall():
    falls = Room().play(("lie", 10, 0.65), ("lie", 15)).falls
    assert [fall[0] for fall in falls] == ["suspected", "confirmed"]


def test_short_stays_on_the_floor_do_not_add_up():
    assert Room().play(*[*SINK, ("lie", 40), ("stand", 3)] * 3).falls == []


def test_a_bed_raises_nothing_with_or_without_its_box():
    assert Room().play(("sit", 5), ("lie", 200, 0.65)).falls == []
    room = Room(beds=((-1, 1, 2, 4),)).play(*FALL, ("lie", 200))
    assert (room.falls, room.now) == ([], ("lie", True))


def test_a_fall_that_ends_high_is_none():
    assert Room().play(("walk", 2), ("fall", 1, 0.9), ("sit", 20)).falls == []


def test_the_alarm_comes_again_five_minutes_after_it_was_acknowledged():
    room = Room().play(*FALL, ("lie", 16))
    room.tracker.falls.acknowledge()
    assert room.play(("lie", 400)).falls[2:] == [("suspected", 2, 320), ("confirmed", 2, 320)]


def test_but_not_once_they_are_up_and_a_later_slump_does_not_wait_for_it():
    room = Room().play(*FALL, ("lie", 16))
    room.tracker.falls.acknowledge()
    assert room.play(("stand", 5), *SINK, ("lie", 70)).falls[2:] == [
        ("suspected", 2, 90),
        ("confirmed", 2, 90),
    ]


def test_someone_unseen_keeps_their_posture_until_presence_ends():
    room = Room().play((None, 2))
    assert room.now == ("empty", False)
    assert room.play(("sit", 5), (None, 20)).now == ("sit", True)
    assert room.play((None, 15)).now == ("empty", False)


def test_a_box_must_have_its_edges_in_order():
    with pytest.raises(SettingsError, match="left, right, near and far"):
        TrackerSettings(beds=((1, -1, 2, 4),))
