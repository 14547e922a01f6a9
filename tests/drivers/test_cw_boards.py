"""What every CW driver must do, against its emulated board on a pseudo-terminal."""

import contextlib

import pytest

from radarhar.drivers import open_driver
from radarhar.settings import RadarSettings
from radarhar.stream import RATE_HZ, Band
from support.cw_boards import (
    emulated,
    gaps_s,
    main_activity,
    peak_and_mirror,
    read_until,
    samples,
    saved,
    seconds_of,
    simulated_walk,
    tone,
)

pytestmark = pytest.mark.parametrize("kind", ["sampler", "kld7", "soundcard"])


def opened(kind, link, **settings):
    return contextlib.closing(open_driver(kind, str(link), RadarSettings(**settings)))


@pytest.mark.parametrize(("invert", "expected_hz"), [(False, 290), (True, -290)])
def test_a_tone_keeps_its_speed_and_direction(kind, tmp_path, invert, expected_hz):
    link, path = tmp_path / "port", saved(tmp_path, 0.5 * tone(290, 10))
    with emulated(kind, path, link, speed=20), opened(kind, link, invert=invert) as driver:
        chunks = read_until(driver, seconds_of(2))
    peak_hz, mirror_db = peak_and_mirror(samples(chunks))
    assert peak_hz == pytest.approx(expected_hz, abs=1)
    assert mirror_db < -60
    assert sum(isinstance(chunk, Band) for chunk in chunks) == 1
    counters = driver.counters
    assert (counters.lost_frames, counters.junk_bytes, counters.clipped_samples) == (0, 0, 0)


def test_a_simulated_walk_is_a_walk(kind, tmp_path):
    link, path = tmp_path / "port", saved(tmp_path, simulated_walk())
    with emulated(kind, path, link, speed=20), opened(kind, link) as driver:
        chunks = read_until(driver, seconds_of(len(simulated_walk()) / RATE_HZ - 1))
    assert main_activity(chunks) == "walk"


def test_a_missing_port_then_plug_unplug_and_replug(kind, tmp_path):
    link, path = tmp_path / "port", saved(tmp_path, 0.5 * tone(290, 2))
    with opened(kind, link) as driver:
        assert not len(samples(read_until(driver, gaps_s)))
        assert "does not exist" in driver.problem
        for plugs in (1, 2):
            with emulated(kind, path, link, speed=5, loop=True):
                read_until(driver, seconds_of(0.5))
                assert driver.problem is None
            read_until(driver, lambda chunks: driver.problem and gaps_s(chunks))
            assert driver.counters.reconnects == plugs
