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
from radarhar.simulator.motion import FRAME_HZ, PELVIS, Motion, Rng, ease
from radarhar.simulator.receiver import Receiver
from radarhar.simulator.stage import Floor
from radarhar.stream import BINS_PER_S, HZ_PER_MPS, RATE_HZ, Complexes, Flags, Floats, Ints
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
SCENES = {"drill": 0.53, "everyday": 0.34, "corridor": 0.07, "exercises": 0.04, "empty": 0.02}
BLURRED_SHARE, INVERTED_SHARE, FLAT_BEAM_SHARE = 0.4, 0.15, 0.3
MORE_PETS, REVERSED_SHARE, WALL_SHARE = 0.1, 0.35, 0.2
RESTARTS, PAUSE_BINS = (0, 0, 2, 5), 5
FAINT_DB = 13  # an echo's strongest column over the noise; under this, `still` is fair
FAST_MPS, FAST_DB = 0.8, 5  # a fall that shows no such speed so far over the noise may be missed
FALL_CORE_S = (-0.7, 0.4)  # around the impact; the rest of a fall may pass for something else
_FRAME = BIN_SAMPLES // FRAMES_PER_BIN
_FREQUENCIES_HZ = np.fft.fftfreq(_FRAME, 1 / RATE_HZ)


def _with_flat_beam(site: Site, rng: Rng) -> Site:
    """A beam that passes over the floor, so that whoever goes down also fades."""
    height_m = rng.uniform(0.9, 2.4)
    mounting = dataclasses.replace(
        site.mounting,
        height_m=height_m,
        tilt_deg=np.degrees(np.arctan2(height_m - rng.uniform(1.1, 1.6), 3)),
        beam_up_deg=rng.uniform(22, 42),
    )
    return dataclasses.replace(site, mounting=mounting, echo_db=site.echo_db + 5)


def _scene(library: Library, rng: Rng) -> tuple[Site, Motion, int]:
    """A radar, what happens before it, and how often its stream restarts."""
    site, restarts = Site.random(rng), rng.choice(RESTARTS)
    if rng.random() < FLAT_BEAM_SHARE:
        site = _with_flat_beam(site, rng)
    if rng.random() < MORE_PETS:
        site = dataclasses.replace(site, pet=True)
    if rng.random() < REVERSED_SHARE:  # the clips are few, and most make sense backwards too
        episodes = {kind: [c[::-1] for c in clips] for kind, clips in library.episodes.items()}
        library = Library(library.gaits, episodes)
    match rng.choice(list(SCENES), p=list(SCENES.values())):
        case "corridor":  # where a cheap mono module is most often tried
            floor = Floor(1, rng.uniform(0.3, 2), rng.uniform(5, 11))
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


def _through_a_wall(motion: Motion, rng: Rng) -> Floats:
    """The echo's gain, sample by sample, where part of the floor lies beyond a doorway.

    Without this, the network takes some walks that fade out for falls.
    """
    bearing = rng.uniform(0, np.pi)
    across_m = motion.position_m[:, PELVIS, :2] @ [np.cos(bearing), np.sin(bearing)]
    beyond_m = across_m - np.quantile(across_m, rng.uniform(0.6, 0.9))
    loss_db = rng.uniform(15, 35) * ease(beyond_m / rng.uniform(0.3, 1.2))
    return (10 ** (-loss_db / 20)).astype(np.float32).repeat(RATE_HZ // FRAME_HZ)


def simulated(library: Library, labels: Sequence[str], rng: Rng) -> Example:
    site, motion, restarts = _scene(library, rng)
    person = site.person_echo(motion, rng)
    if rng.random() < WALL_SHARE and motion.position_m.size:
        person *= _through_a_wall(motion, rng)
    signal: Complexes = person + site.room_echo(motion, rng)
    if rng.random() < BLURRED_SHARE:
        signal = blurred(signal, rng)
    if rng.random() < INVERTED_SHARE:
        signal = signal.conj()
    iq = site.receiver.sample(signal, rng)
    allowed = _allowed(motion, labels, _strength_db(person, site))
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
    """Over the receiver's noise: [bins, frequencies]."""
    frames, window = echo.reshape(-1, _FRAME), np.hanning(_FRAME).astype(np.float32)
    spectra = np.fft.fft((frames - frames.mean(axis=1, keepdims=True)) * window)
    gain = analog_gain(_FREQUENCIES_HZ) ** (2 * site.receiver.filter_stages)
    noise = site.receiver.noise_power(_FREQUENCIES_HZ) * (window**2).sum()
    power = (np.abs(spectra) ** 2).reshape(-1, FRAMES_PER_BIN, _FRAME).mean(axis=1)
    return np.asarray(10 * np.log10(power * gain / noise + 1e-9))


def _allowed(motion: Motion, labels: Sequence[str], strength_db: Floats) -> Flags:
    faint = strength_db.max(axis=1) < FAINT_DB
    fast = strength_db[:, np.abs(_FREQUENCIES_HZ) > FAST_MPS * HZ_PER_MPS].max(axis=1) > FAST_DB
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
            around = (after_s > FALL_CORE_S[0]) & (after_s < FALL_CORE_S[1])
            core |= around & fast[around].any()
            falling |= (after_s > 0) & (after_s < 1.2)
    allowed[falling & ~core] |= one_of(
        labels, "fall", "other", "walk", "sit_down", "squat", "still"
    )
    allowed[faint & ~core] |= one_of(labels, "still")
    allowed[~faint & allowed[:, labels.index("still")]] |= one_of(labels, "other")
    return allowed
