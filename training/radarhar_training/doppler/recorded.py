"""Examples from real recordings: a clip's one label is placed on its movement, and each copy
goes through another simulated receiver.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from radarhar.errors import RecordingError
from radarhar.frontend.doppler import DB_PER_COUNT, SPEEDS_MPS
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry
from radarhar.recordings.spectrogram import Spectrogram
from radarhar.simulator import room
from radarhar.simulator.motion import Rng
from radarhar.simulator.receiver import Receiver
from radarhar.stream import BINS_PER_S, FULL_SCALE, Band, Chunk, Flags, Floats, Ints
from radarhar.tracker.activity import NO_MOVEMENT
from radarhar_training.doppler.signals import analysed, features_of, played
from radarhar_training.examples import UNKNOWN, Example, one_of

PLAIN_SHARE = 0.5  # of the copies keep the recording's own radar
MONO_SHARE = 0.25  # of the others
CORE_DB, MOVING_DB, QUIET_DB = 10, 9, 5  # under a clip's peak; and over the background, twice
BODY_MPS = 2.0
CONTINUOUS = ("walk", "run")


def recorded(entry: Entry, labels: Sequence[str], copies: int, rng: Rng) -> list[Example]:
    recording = open_recording(entry.path, entry.settings)
    if recording.sensor != "doppler":
        raise RecordingError(f"{entry.path}: {recording.sensor} data cannot train a Doppler model")
    chunks = list(recording.chunks())
    original = analysed(chunks)
    if not original.seen.any():
        raise RecordingError(f"{entry.path}: it holds no signal")
    allowed = _allowed(entry, original.values, labels)
    allowed[~original.seen] = True
    spectrogram = Spectrogram.load(entry.path) if entry.path.suffix.lower() == ".npz" else None
    examples = [Example(original.values, allowed)]
    for _ in range(copies - 1):
        if spectrogram:
            features = _replayed(spectrogram, entry, rng)
        else:
            features = analysed(_degraded(chunks, rng)).values
        count = min(len(features), len(allowed))
        examples.append(Example(features[:count], allowed[:count]))
    return examples


def _replayed(spectrogram: Spectrogram, entry: Entry, rng: Rng) -> Ints:
    plain = rng.random() < PLAIN_SHARE
    power = 10 ** (spectrogram.power_db / 10)
    gain = 10 ** ((rng.uniform(-10, 5) if plain else rng.uniform(-9, 8)) / 10)
    power = np.where(power > 3, 3 + (power - 3) * gain, power)
    scale = -1.0 if entry.settings.invert else 1.0
    if not plain and entry.activity in (*CONTINUOUS, "fall"):  # these may go any way
        scale = rng.choice([-1, 1]) * rng.uniform(0.7, 1.05)
    order = slice(None, None, int(np.sign(scale)))
    varied = Spectrogram(
        10 * np.log10(power[:, order]),
        spectrogram.time_s,
        (spectrogram.velocity_mps * scale)[order],
    )
    signal = played(varied, rng)
    if plain:
        return features_of(
            np.stack([signal.real, signal.imag], axis=1) / np.abs(signal).max()
        ).values
    receiver = Receiver.random(rng, mono_share=MONO_SHARE)
    receiver = dataclasses.replace(receiver, filter_stages=receiver.filter_stages // 2)
    signal = (signal + room.interference(len(signal), rng)) * np.float32(rng.uniform(1, 3))
    return features_of(receiver.sample(signal, rng)).values


def _degraded(chunks: list[Chunk], rng: Rng) -> list[Chunk]:
    """Raw I/Q perhaps folded to mono, perhaps with more noise."""
    mono, noise = rng.random() < MONO_SHARE, rng.random() > PLAIN_SHARE
    samples = [chunk for chunk in chunks if isinstance(chunk, np.ndarray) and len(chunk) > 1]
    level = np.median([np.median(np.abs(np.diff(chunk, axis=0))) for chunk in samples])
    level *= 10 ** rng.uniform(-1.5, 0) * noise
    degraded: list[Chunk] = []
    for chunk in chunks:
        if isinstance(chunk, Band) and noise:
            continue  # the noise fills the band
        if isinstance(chunk, np.ndarray):
            iq = chunk[:, [0, 0]] if mono else chunk
            chunk = (
                (iq + level * rng.standard_normal(iq.shape))
                .clip(-FULL_SCALE, FULL_SCALE)
                .astype(np.int32)
            )
        degraded.append(chunk)
    return degraded


def _allowed(entry: Entry, features: Ints, labels: Sequence[str]) -> Flags:
    power = (10 ** (features.astype(np.float32) * DB_PER_COUNT / 10)).mean(axis=1)
    strength_db = 10 * np.log10(power[:, np.abs(SPEEDS_MPS) < BODY_MPS].mean(axis=1))
    allowed = np.tile(~one_of(labels, "fall"), (len(features), 1))
    if spans := entry.spans():
        time_s = (np.arange(len(features)) + 0.5) / BINS_PER_S
        for span in spans:
            inside = (time_s >= span.start_s) & (time_s < span.end_s)
            if span.activity and inside.any():
                own = _labelled(span.activity, power[inside], strength_db[inside], labels)
                if span.activity not in (*NO_MOVEMENT, "fall"):  # a span says when, unlike a clip
                    own |= one_of(labels, span.activity)
                    own[strength_db[inside] > QUIET_DB] = one_of(labels, span.activity)
                allowed[inside] = own
    elif entry.activity:
        allowed = _labelled(entry.activity, power, strength_db, labels)
    return allowed


def _labelled(activity: str, power: Floats, strength_db: Floats, labels: Sequence[str]) -> Flags:
    """The activity where the movement is plain, `still` where there is none, either between."""
    if activity == UNKNOWN:
        return np.ones((len(power), len(labels)), bool)
    still = one_of(labels, "still")
    allowed = np.tile(still, (len(power), 1))
    if activity == "still":
        allowed[strength_db > 2 * MOVING_DB] |= one_of(labels, "other")
    if activity in NO_MOVEMENT:
        return allowed
    if activity == "fall":
        fastest = int(
            (power * np.minimum(np.abs(SPEEDS_MPS), 3) ** 4)[:, np.abs(SPEEDS_MPS) < 3.5]
            .sum(axis=1)
            .argmax()
        )
        core = np.abs(np.arange(len(power)) - fastest) <= 2
        near = np.abs(np.arange(len(power)) - fastest) <= 8
        allowed[near] |= one_of(labels, "fall")
        allowed[~near & (strength_db > 2 * MOVING_DB)] |= one_of(labels, "other")
    else:
        depth_db = 2.5 * CORE_DB if activity in CONTINUOUS else CORE_DB
        core = strength_db > max(
            strength_db.max() - depth_db, min(MOVING_DB, strength_db.max() - 2)
        )
        allowed[strength_db > min(QUIET_DB, strength_db.max() - 3)] |= one_of(labels, activity)
    allowed[core] = one_of(labels, activity)
    return allowed
