"""Signals, emulated boards and measurements that the tests of the CW radars share."""

import contextlib
import functools
import threading
import time
from collections import Counter

import numpy as np

import signals
from radarhar.emulator import Playback, emulate
from radarhar.events import Bin
from radarhar.pipeline import Pipeline
from radarhar.recordings import open_recording
from radarhar.recordings.iq import write_wav
from radarhar.simulator.body import Actor, Person
from radarhar.simulator.doppler import Site
from radarhar.simulator.gait import Gait
from radarhar.simulator.stage import Floor, Stage
from radarhar.stream import HZ_PER_MPS, RATE_HZ, Gap

PATIENCE_S = 90


def tone(frequency_hz, seconds, rate_hz=RATE_HZ):
    return signals.tone(seconds, frequency_hz / HZ_PER_MPS, rate_hz)


def _walk(*places_m, rest_s):
    rng = np.random.default_rng(1)
    stage = Stage(Person(), Floor(), rng, start_m=np.array([0, 5.5]))
    stage.act(Actor.rest, rest_s)
    stage.go(Gait.parametric("walk", stage.person, rng), *(np.array([0, y]) for y in places_m))
    stage.act(Actor.rest, rest_s)
    iq = Site().render(stage.motion(), rng)
    return 0.9 * iq / np.abs(iq).max()


@functools.cache
def simulated_walk():
    """Up the room, down and up again."""
    return _walk(2.2, 5.5, 2.2, rest_s=1)


@functools.cache
def simulated_approach():
    return _walk(2.0, rest_s=2)


def saved(folder, iq):
    write_wav(folder / "signal.wav", iq, simulated=True)
    return folder / "signal.wav"


@contextlib.contextmanager
def serving(serve, link, **settings):
    """Runs `serve(playback)` in a thread, from when its link exists."""
    playback = Playback(link=link, **settings)
    thread = threading.Thread(target=serve, args=(playback,))
    thread.start()
    try:
        while not link.exists() and thread.is_alive():
            time.sleep(0.01)
        yield thread
    finally:
        playback.stop.set()
        thread.join()


def emulated(kind, path, link, **settings):
    return serving(functools.partial(emulate, kind, open_recording(path)), link, **settings)


def read_until(driver, condition):
    """The chunks read until `condition(chunks)` holds."""
    chunks, deadline_s = [], time.monotonic() + PATIENCE_S
    while not condition(chunks):
        assert time.monotonic() < deadline_s, f"gave up waiting; problem: {driver.problem}"
        chunks += driver.read()
    return chunks


def samples(chunks):
    arrays = [chunk for chunk in chunks if isinstance(chunk, np.ndarray)]
    return np.concatenate([np.zeros((0, 2), np.int32), *arrays])


def gaps_s(chunks):
    return [chunk.seconds for chunk in chunks if isinstance(chunk, Gap)]


def seconds_of(count_s):
    return lambda chunks: len(samples(chunks)) >= count_s * RATE_HZ


def peak_and_mirror(iq):
    """The strongest frequency in Hz, and the level of its mirror image in dB."""
    signal = iq[100:] @ [1, 1j]
    power = np.abs(np.fft.fft((signal - signal.mean()) * np.blackman(len(signal)))) ** 2
    peak = power.argmax()
    return np.fft.fftfreq(len(power), 1 / RATE_HZ)[peak], 10 * np.log10(power[-peak] / power[peak])


def main_activity(chunks):
    bins = (event for event in Pipeline().run(chunks) if isinstance(event, Bin))
    return Counter(one.activity for one in bins if one.activity).most_common(1)[0][0]
