"""The real firmware on an emulated ATmega328P: voltages in, and the real driver reading it."""

import contextlib
import subprocess
import threading

import numpy as np
import pytest
import soxr

from radarhar.drivers import RESTART_GAP_S, open_driver
from radarhar.drivers.sampler import FRAME_S, SamplerDecoder
from radarhar.drivers.sampler_protocol import Identity
from radarhar.emulator.terminal import Terminal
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
from support.flash import CHECKOUT, FLASH, mock, refusal, succeed

pytestmark = pytest.mark.system
SIGNAL_HZ = 20_000


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firmware")
    succeed("make", "-C", CHECKOUT / "firmware", "harness", f"BUILD={folder}")
    return folder


def on_pins(folder, signal):
    (folder / "signal").write_bytes(np.rint(2500 + 2300 * signal).astype("<u2").tobytes())
    return folder / "signal"


@pytest.fixture
def walk(tmp_path):
    return on_pins(tmp_path, soxr.resample(simulated_walk(), RATE_HZ, SIGNAL_HZ))


def listen(build, signal, seconds, *options):
    command = [build / "chip", "-t", str(seconds), *options, build / "sampler.bin", signal]
    decoder = SamplerDecoder(RadarSettings())
    return decoder.feed(subprocess.check_output(command, timeout=120)), decoder


@contextlib.contextmanager
def blank_arduino(build, signal, link):
    """It holds only a bootloader. Its port stays open, as a USB bridge's does."""
    with Terminal(link, threading.Event()) as terminal, link.open("rb"):
        command = [build / "chip", "-b", build / "optiboot.bin", signal]
        with subprocess.Popen(command, stdin=terminal.fd, stdout=terminal.fd) as chip:
            try:
                yield
            finally:
                chip.kill()


def test_a_simulated_walk_comes_through_with_no_sample_lost(build, walk):
    chunks, decoder = listen(build, walk, 10)
    counters = decoder.counters
    assert counters.frames == int(10 / FRAME_S) - 1  # the last is still on the wire
    assert (counters.lost_frames, counters.bad_frames, counters.junk_bytes) == (0, 0, 0)
    assert (counters.overruns, gaps_s(chunks)) == (0, [])
    assert decoder.identity == Identity(firmware=1)
    assert main_activity(chunks) == "walk"


@pytest.mark.parametrize("frequency_hz", [40, 300, -300, 600, -900])
def test_the_mirror_image_is_under_60_db(build, tmp_path, frequency_hz):
    chunks, _ = listen(build, on_pins(tmp_path, tone(frequency_hz, 1, SIGNAL_HZ)), 2)
    peak_hz, mirror_db = peak_and_mirror(samples(chunks))
    print(f"mirror image at {frequency_hz} Hz: {mirror_db:.1f} dB")
    assert peak_hz == pytest.approx(frequency_hz, abs=1)
    assert mirror_db < -60


def test_a_slow_link_loses_whole_frames_and_the_board_counts_them(build, walk):
    _, decoder = listen(build, walk, 3, "-f", "slow-uart")
    assert decoder.counters.overruns == decoder.counters.lost_frames > 20
    assert decoder.counters.bad_frames == 0


@pytest.mark.parametrize("fault", ["stop-timer", "hang"])
def test_the_watchdog_restarts_a_stalled_chip(build, walk, fault):
    chunks, decoder = listen(build, walk, 3, "-f", fault)
    assert gaps_s(chunks) == [RESTART_GAP_S]
    assert decoder.counters.frames * FRAME_S == pytest.approx(3 - 0.25, abs=0.1)


def test_flashed_through_its_bootloader_it_takes_a_signal_to_mqtt(
    build, walk, tmp_path, broker, radarhar
):
    port = tmp_path / "arduino"
    with blank_arduino(build, walk, port):
        assert "Flashed and verified" in succeed(FLASH, "firmware", "--port", port)
        with contextlib.closing(open_driver("sampler", str(port), RadarSettings())) as driver:
            read_until(driver, seconds_of(1))
            assert "another program" in refusal(FLASH, "firmware", "--port", port)
        heard = broker.subscribe()
        radarhar("run", "--name", "test", "--port", port, "--broker", broker.url, "--simulated")
        heard.wait_seen("activity", "walk")
        assert heard.last("presence") == "ON"


def test_the_old_bootloaders_baud_rate_is_tried_and_a_failure_named(tmp_path):
    mocks = mock(tmp_path / "bin/avrdude", f'echo "$*" >>{tmp_path}/calls; exit 1')
    with Terminal(tmp_path / "port", threading.Event()):
        message = refusal(FLASH, "firmware", "--port", tmp_path / "port", mocks=mocks)
    assert "could not flash" in message
    first, second = (tmp_path / "calls").read_text().splitlines()
    assert "-b 115200" in first
    assert "-b 57600" in second
    assert "plugged in" in refusal(FLASH, "firmware", "--port", tmp_path / "port")
