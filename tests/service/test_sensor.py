"""The service's decisions, with the real tracker and scripted probabilities."""

import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radarhar.events import Bin
from radarhar.service.alarms import TEST_ALARM_S
from radarhar.service.config import Config
from radarhar.service.messages import Action, Command
from radarhar.service.sensor import Memory, Sensor
from radarhar.stream import BINS_PER_S
from radarhar.tracker import Tracker, TrackerSettings


class Bench:
    def __init__(self, memory=None, **keys):
        self.config = Config(name="test", **keys)
        self.tracker = Tracker(self.config.tracker_settings)
        self.sensor = Sensor(self.config, self.tracker, memory or Memory())
        self.notices, self._bins = self.sensor.notices.take(), 0

    def show(self, activity, seconds):
        sure = activity and {name: float(name == activity) for name in ("walk", "fall", "still")}
        for _ in range(round(seconds * BINS_PER_S)):
            self._bins += 1
            self.sensor.advance(self._bins / BINS_PER_S)
            for event in self.tracker.update(sure, self._bins / BINS_PER_S):
                self.sensor.take(event)
        self.notices += self.sensor.notices.take()
        return self

    def fall(self):
        return self.show("fall", 1).show("still", 11)

    def send(self, action, value="PRESS"):
        self.sensor.obey(Command(action, value))
        return self.show(None, 0)

    def restarted(self, **keys):
        return Bench(self.sensor.memory, **keys)

    @property
    def alarm(self):
        return self.sensor.state.alarm

    @property
    def story(self):
        return [notice.event_type for notice in self.notices if notice.event_type != "activity"]


def test_getting_up_clears_a_suspected_fall_but_not_a_confirmed_one():
    bench = Bench().show("fall", 1).show("walk", 5).fall().show("walk", 60)
    assert bench.story == ["fall_suspected", "fall_cleared", "fall_suspected", "fall_confirmed"]
    assert bench.alarm.id == bench.notices[-2].alarm_id != bench.notices[1].alarm_id


def test_neither_silence_nor_a_broken_signal_clears_a_suspected_fall():
    assert Bench().show("fall", 1).show(None, 10).alarm
    bench = Bench().show("fall", 1)
    bench.sensor.see(blindness="saturated")
    assert bench.show("walk", 10).alarm
    assert "fall_cleared" not in bench.story


@pytest.mark.parametrize("form", ["PRESS", "press", "{}", "{}.confirmed"])
def test_an_alarm_is_acknowledged_by_press_or_by_id(form):
    bench = Bench().fall()
    assert not bench.send(Action.ACKNOWLEDGE, form.format(bench.alarm.id)).alarm
    assert bench.show("still", 31).sensor.state.present is False


def test_an_acknowledgement_never_ends_a_later_fall():
    bench = Bench().fall()
    first = bench.alarm.id
    assert bench.fall().send(Action.ACKNOWLEDGE, first).alarm.id != first
    bench.show("fall", 1).send(Action.ACKNOWLEDGE).send(Action.ACKNOWLEDGE)
    assert bench.show("still", 11).alarm


def test_a_restart_keeps_the_alarm_and_presence():
    bench = Bench().fall()
    again = bench.restarted().show("still", 60)
    assert (again.alarm, again.sensor.state.present) == (bench.alarm, True)


def test_a_device_that_keeps_restarting_still_confirms():
    bench = Bench().show("fall", 1)
    once = bench.restarted().show("still", 3)
    assert not once.alarm
    assert once.restarted().alarm.id == bench.sensor.memory.alarms.suspected.id


def test_a_test_alarm_is_marked_ends_by_itself_and_never_hides_a_fall():
    bench = Bench().send(Action.TEST)
    assert bench.alarm.test
    assert bench.notices[0].test
    assert not bench.show("still", TEST_ALARM_S).alarm
    bench.send(Action.TEST).fall().send(Action.TEST).show("still", TEST_ALARM_S)
    assert not bench.alarm.test


def test_a_pause_ignores_falls_and_ends_by_itself_or_with_a_restart():
    bench = Bench(pause_min=1).send(Action.PAUSE, "ON").fall()
    assert not bench.restarted().sensor.state.paused
    assert bench.show("walk", 50).story == ["paused", "fall_ignored", "resumed"]
    assert bench.fall().alarm


def test_a_fall_that_overlaps_either_end_of_a_pause_is_raised():
    assert Bench().show("fall", 1).send(Action.PAUSE, "ON").show("still", 11).alarm
    assert Bench(pause_min=1).send(Action.PAUSE, "ON").show("walk", 55).fall().alarm


def test_sensitivity_moves_the_threshold_round_its_default_and_persists():
    thresholds = [
        Bench().send(Action.SENSITIVITY, str(step)).restarted().tracker.fall_threshold
        for step in range(-3, 4)
    ]
    assert thresholds[3] == Tracker(TrackerSettings()).fall_threshold
    assert thresholds == sorted(set(thresholds), reverse=True)


def test_a_delay_set_over_mqtt_holds_until_the_configured_one_is_edited():
    bench = Bench().send(Action.CONFIRM_DELAY, "30")
    assert not bench.restarted().fall().alarm
    edited = dataclasses.replace(TrackerSettings(), confirm_delay_s=5)
    assert bench.restarted(tracker_settings=edited).sensor.state.confirm_delay_s == 5


def test_inactivity_is_told_once_counts_across_a_restart_and_ends_with_movement():
    bench = Bench(inactivity_h=0.3).show("still", 1000).restarted(inactivity_h=0.3)
    assert bench.show("still", 170).sensor.state.inactive is False
    assert bench.show("still", 60).story == ["inactivity"]
    assert bench.restarted(inactivity_h=0.3).show("walk", 2).story == ["inactivity_cleared"]


def test_a_label_that_flips_every_bin_is_published_at_a_bounded_rate():
    sensor = Bench().sensor
    for number in range(100 * BINS_PER_S):
        sensor.take(Bin(number / BINS_PER_S, ("walk", "run")[number % 2], number % 7 / 7, True))
    assert len(sensor.notices.take()) <= 105
    for _ in range(BINS_PER_S + 1):
        sensor.take(Bin(100, "bend", 1, True))
    assert sensor.state.activity == "bend"


def test_a_doubtful_mounting_is_a_problem_that_leaves_the_activity_in_view():
    bench = Bench()
    bench.sensor.see(blindness=None, doubt="height_m seems wrong")
    state = bench.show("walk", 2).sensor.state
    assert (state.problem, state.activity) == ("height_m seems wrong", "walk")


STEPS = st.one_of(
    st.tuples(st.sampled_from(["walk", "fall", "still", None]), st.integers(1, 12)),
    st.tuples(st.sampled_from([*Action][1:]), st.sampled_from(["PRESS", "ON", "0", "3", "\0"])),
    st.just(("restart", None)),
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(STEPS, max_size=15))
def test_nothing_but_an_acknowledgement_ends_a_real_alarm(steps):
    bench = Bench().fall()
    for what, value in steps:
        if what == "restart":
            bench = bench.restarted()
        else:
            (bench.send if isinstance(what, Action) else bench.show)(what, value)
        assert not bench.alarm.test
