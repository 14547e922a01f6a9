"""The shipped model on simulated signals."""

import numpy as np
import pytest

from radarhar import Bin, Fall, Gap, Pipeline
from radarhar.simulator import episodes, room, scenes
from radarhar.simulator.doppler import Site
from signals import as_stream, noise, visit
from support.points import scene


def run(*chunks):
    events = list(Pipeline().run(chunks))
    return [e for e in events if isinstance(e, Bin)], [e for e in events if isinstance(e, Fall)]


@pytest.mark.parametrize("kind", ["trip", "slip", "topple", "collapse"])
def test_a_fall_is_suspected_in_time_and_then_confirmed(kind):
    motion, iq = visit(kind)
    bins, falls = run(as_stream(iq))
    assert [fall.stage for fall in falls] == ["suspected", "confirmed"]
    assert 0 < falls[0].time_s - motion.impacts[0].time_s <= 2.5
    assert bins[-1].present


@pytest.mark.parametrize("mono", [False, True])
def test_a_visit_with_no_fall_gets_its_activities(mono):
    motion, iq = visit(None)
    bins, falls = run(as_stream(iq[:, [0, 0]] if mono else iq))
    truth = motion.activity[5::10]
    right = [b.activity == name for b, name in zip(bins, truth, strict=False) if name != "still"]
    assert falls == []
    assert np.mean(right) > 0.75


def test_the_events_do_not_depend_on_the_chunks():
    iq = as_stream(visit()[1])
    cuts = np.sort(np.random.default_rng(0).integers(0, len(iq), 300))
    assert run(*np.split(iq, cuts)) == run(iq)


def test_a_fall_in_the_last_second_is_suspected():
    motion, iq = visit()
    samples = round((motion.impacts[0].time_s + 0.6) * 5) * 500
    bins, falls = run(as_stream(iq[:samples]))
    assert len(bins) == samples // 500
    assert [fall.stage for fall in falls] == ["suspected"]


def test_a_radar_that_dies_after_a_fall_still_raises_the_alarm():
    motion, iq = visit()
    bins, falls = run(as_stream(iq[: round((motion.impacts[0].time_s + 1) * 2500)]), Gap(200))
    assert [fall.stage for fall in falls] == ["suspected", "confirmed"]
    assert {(b.activity, b.present) for b in bins[-990:]} == {(None, None)}


@pytest.mark.parametrize("minutes", [10, pytest.param(480, marks=pytest.mark.system)])
def test_noise_with_drifting_gain_gives_no_event(minutes):
    def minute(number):
        gain = 10 ** np.sin(2.5 * (number + np.linspace(0, 1, 60 * 2500)))
        return (noise(60, level=1000, seed=number) * gain[:, None]).astype(np.int32)

    events = Pipeline().run(map(minute, range(minutes)))
    assert {getattr(event, "activity", event) for event in events} == {"empty"}


def test_bending_sitting_down_and_going_to_bed_are_no_alarm():
    rng = np.random.default_rng(3)
    acts = [(episodes.bend,), (episodes.sit, 2)] * 4 + [(episodes.lie_in_bed, 20)]
    assert run(as_stream(Site().render(scene(rng, *acts), rng)))[1] == []


@pytest.mark.parametrize("source", [room.fan, room.mains])
def test_presence_clears_when_only_a_fan_or_hum_remains(source):
    rng, site = np.random.default_rng(1), Site()
    echo = site.person_echo(scenes.visit(rng, fall=None, stay_s=90), rng)
    bins, falls = run(as_stream(site.receiver.sample(echo + 5 * source(len(echo), rng), rng)))
    assert falls == []
    assert any(b.activity == "walk" for b in bins)
    assert not any(b.present for b in bins[-250:])
