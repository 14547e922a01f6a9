"""Examples from the simulator, with labels eased where the radar could not have known."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from radarhar.frontend.doppler import BIN_SAMPLES, FRAMES_PER_BIN
from radarhar.recordings.spectrogram import analog_gain
from radarhar.simulator import scenes
from radarhar.simulator.body import Person
from radarhar.simulator.doppler import Site
from radarhar.simulator.mocap import Library
from radarhar.simulator.motion import FRAME_HZ, Motion, Rng
from radarhar.simulator.receiver import Receiver
from radarhar.simulator.stage import Floor
from radarhar.stream import BINS_PER_S, RATE_HZ, Complexes, Flags, Floats, Ints
from radarhar_training.doppler.signals import blurred, features_of
from radarhar_training.examples import Example, one_of

ACTIVITIES = (
    "walk",
    "run",
    "squat",
    "stand_up",
    "jump",
    "sit_down",
    "bend",
    "fall",
    "other",
    "still",
)
SECONDS = 60
SCENES = {"drill": 0.66, "everyday": 0.21, "corridor": 0.05, "exercises": 0.05, "empty": 0.03}
BLURRED_SHARE, INVERTED_SHARE = 0.4, 0.15
RESTARTS, PAUSE_BINS = (0, 0, 2, 5), 5
FAINT_DB = 13  # an echo's strongest column over the noise; under this, `still` is fair
FALL_CORE_S = (-0.7, 0.4)  # around the impact; the rest of a fall may pass for something else


def _scene(library: Library, rng: Rng) -> tuple[Site, Motion, int]:
    """A radar, what happens before it, and how often its stream restarts."""
    site, restarts = Site.random(rng), rng.choice(RESTARTS)
    match rng.choice(list(SCENES), p=list(SCENES.values())):
        case "corridor":  # where a cheap mono module is most often tried
            floor = Floor(1, rng.uniform(0.7, 2), rng.uniform(5, 11))
            receiver = Receiver.random(rng, mono_share=0.6)
            site = dataclasses.replace(
                site, floor=floor, receiver=receiver, echo_db=rng.uniform(14, 38)
            )
            mix = {"walk": 2, "run": 3}
            return site, scenes.life(rng, SECONDS, floor, library=library, mix=mix), 9
        case "exercises":
            source = library if rng.random() < scenes.MOCAP_SHARE else Library()
            site, motion = (
                Site.random(rng, Floor()),
                scenes.paper_group(rng, Person.random(rng), source),
            )
        case "empty":
            motion = scenes.nobody(SECONDS)
        case "everyday":
            motion = scenes.life(
                rng, SECONDS, site.floor, library=library, mix=scenes.EVERYDAY, stay_s=6
            )
        case _:
            motion = scenes.life(rng, SECONDS, site.floor, library=library)
    return site, motion, restarts


def simulated(library: Library, labels: Sequence[str], rng: Rng) -> Example:
    site, motion, restarts = _scene(library, rng)
    person = site.person_echo(motion, rng)
    signal: Complexes = person + site.room_echo(motion, rng)
    if rng.random() < BLURRED_SHARE:
        signal = blurred(signal, rng)
    if rng.random() < INVERTED_SHARE:
        signal = signal.conj()
    iq = site.receiver.sample(signal, rng)
    allowed = _allowed(motion, labels, _strength_db(person, site) < FAINT_DB)
    return _in_pieces(iq, allowed, np.unique(rng.integers(1, len(allowed), restarts)))


def _in_pieces(iq: Floats, allowed: Flags, cuts: Ints) -> Example:
    """A stream may start in mid-stride, before the front end knows the background."""
    features, labels = [], []
    for samples, some in zip(
        np.split(iq, cuts * BIN_SAMPLES), np.split(allowed, cuts), strict=True
    ):
        pause = [(0, PAUSE_BINS), (0, 0)]
        features.append(np.pad(features_of(samples).values, [*pause, (0, 0)]))
        labels.append(np.pad(some, pause, constant_values=True))
    return Example(np.concatenate(features)[:-PAUSE_BINS], np.concatenate(labels)[:-PAUSE_BINS])


def _strength_db(echo: Complexes, site: Site) -> Floats:
    size = BIN_SAMPLES // FRAMES_PER_BIN
    frames, window = echo.reshape(-1, size), np.hanning(size).astype(np.float32)
    spectra = np.fft.fft((frames - frames.mean(axis=1, keepdims=True)) * window)
    frequency_hz = np.fft.fftfreq(size, 1 / RATE_HZ)
    gain = analog_gain(frequency_hz) ** (2 * site.receiver.filter_stages)
    power = (
        np.abs(spectra) ** 2 * gain / site.receiver.noise_power(frequency_hz) / (window**2).sum()
    )
    return np.asarray(
        10 * np.log10(power.reshape(-1, FRAMES_PER_BIN, size).mean(axis=1).max(axis=1) + 1e-9)
    )


def _allowed(motion: Motion, labels: Sequence[str], faint: Flags) -> Flags:
    by_frame = np.where(motion.activity == "empty", "still", motion.activity)[:, None] == np.array(
        labels
    )
    allowed: Flags = by_frame.reshape(len(faint), FRAME_HZ // BINS_PER_S, -1).any(axis=1)
    falling = allowed[:, labels.index("fall")].copy()
    time_s = (np.arange(len(faint)) + 0.5) / BINS_PER_S
    core = np.zeros(len(faint), bool)
    for impact in motion.impacts:
        after_s = time_s - impact.time_s
        if impact.kind != "slump":  # to a CW radar, a slump is sitting or lying down
            core |= (after_s > FALL_CORE_S[0]) & (after_s < FALL_CORE_S[1])
            falling |= (after_s > 0) & (after_s < 1.2)
    allowed[falling & ~core] |= one_of(
        labels, "fall", "other", "walk", "sit_down", "squat", "still"
    )
    allowed[faint] |= one_of(labels, "still")
    allowed[~faint & allowed[:, labels.index("still")]] |= one_of(labels, "other")
    return allowed
