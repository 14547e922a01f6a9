"""The cards here are ALSA's own file plug-in, read through the real PortAudio."""

import contextlib
import sys

import numpy as np
import pytest
import soxr

from radarhar.drivers import Counters, open_driver
from radarhar.drivers.soundcard import PcmDecoder
from radarhar.errors import RadarError
from radarhar.settings import RadarSettings
from radarhar.stream import RATE_HZ
from support.cw_boards import (
    gaps_s,
    main_activity,
    peak_and_mirror,
    read_until,
    samples,
    seconds_of,
    simulated_walk,
    tone,
)

CARD_HZ = 44_100  # what PortAudio picks where a card takes any rate


def pcm(iq):
    return np.rint(iq * 32767).astype("<i2").tobytes()


@pytest.fixture
def plug(tmp_path, monkeypatch):
    """Makes the named cards, and a default, all that ALSA knows. Each plays the signal."""
    config = tmp_path / "alsa.conf"
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(config))

    def plug(signal, *names):
        (tmp_path / "card.raw").write_bytes(pcm(signal))
        card = f'type file slave.pcm {{ type null }} file "/dev/null" infile "{tmp_path}/card.raw"'
        lines = [f"pcm.{name} {{ {card} }}" for name in ("default", *names)]
        (tmp_path / "new.conf").write_text("\n".join(lines))
        (tmp_path / "new.conf").replace(config)

    return plug


def opened(name):
    return contextlib.closing(open_driver("soundcard", name, RadarSettings()))


def test_a_split_at_any_byte_changes_nothing():
    data = pcm(0.5 * tone(200, 0.5, 48_000))
    results = []
    for at in range(1000, 1005):
        decoder = PcmDecoder(RadarSettings(), Counters(), 48_000, 2)
        results.append(samples(decoder.feed(data[:at]) + decoder.feed(data[at:])))
    assert len(results[0])
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_mono_module_shows_a_simulated_walk():
    mono = soxr.resample(simulated_walk()[:, :1], RATE_HZ, 8000).clip(-1, 1)
    assert main_activity(PcmDecoder(RadarSettings(), Counters(), 8000, 1).feed(pcm(mono))) == "walk"


def test_an_hb100_gives_the_same_speed_as_a_24_ghz_radar():
    decoder = PcmDecoder(RadarSettings(carrier_ghz=10.525), Counters(), 8000, 1)
    iq = samples(decoder.feed(pcm(0.5 * tone(70.2, 4, 8000)[:, :1])))  # 1 m/s
    assert abs(peak_and_mirror(iq)[0]) == pytest.approx(161, abs=2)


def test_clipping_is_counted():
    decoder = PcmDecoder(RadarSettings(), Counters(), 8000, 2)
    decoder.feed(np.array([-32768, 32767, 0, 30000], "<i2").tobytes())
    assert (decoder.counters.clipped_samples, decoder.counters.samples) == (2, 4)


def test_without_portaudio_the_error_names_the_package(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    with pytest.raises(RadarError, match="libportaudio2"):
        open_driver("soundcard", "USB", RadarSettings())


@pytest.mark.system
def test_a_card_plugged_in_late_is_found_and_the_default_input_never_used(plug):
    signal = 0.5 * tone(-290, 20, CARD_HZ)
    plug(signal)
    with opened("Radar") as driver:
        assert not len(samples(read_until(driver, gaps_s)))
        assert "no sound card matches 'Radar'" in driver.problem
        plug(signal, "usb_radar")
        chunks = read_until(driver, seconds_of(3))
        assert driver.problem is None
    peak_hz, mirror_db = peak_and_mirror(samples(chunks))
    assert peak_hz == pytest.approx(-290, abs=1)
    assert mirror_db < -60


@pytest.mark.system
def test_an_ambiguous_name_lists_the_cards(plug):
    plug(tone(100, 1), "usb_one", "usb_two")
    with opened("usb") as driver:
        driver.read()
        assert "usb_one; usb_two" in driver.problem


@pytest.mark.system
def test_a_card_that_dries_up_is_a_problem_and_is_opened_again(plug, monkeypatch):
    plug(0.5 * tone(100, 20, CARD_HZ), "radar")
    with opened("radar") as driver:
        read_until(driver, seconds_of(1))
        with monkeypatch.context() as patch:
            patch.setattr("sounddevice.RawInputStream.read_available", 0)
            read_until(driver, lambda chunks: gaps_s(chunks) and driver.counters.reconnects)
            assert "unplugged" in driver.problem
        read_until(driver, seconds_of(1))
        assert driver.problem is None
