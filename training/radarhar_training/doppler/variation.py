"""Quick changes to a Doppler example, made anew each time that it is drawn.

Real and simulated examples get the same ones. They wear away the texture by which a network
would know a radar, a person or the simulator, and keep the outline of the movement.
"""

import functools
from collections.abc import Sequence

import numpy as np

from radarhar.frontend.doppler import COLUMNS, DB_PER_COUNT, FRAMES_PER_BIN, TOP_COLUMN
from radarhar.simulator.motion import Rng
from radarhar.stream import BINS_PER_S, RATE_HZ, Floats, Ints
from radarhar_training.doppler.signals import features_of
from radarhar_training.examples import Example

PACE, PACE_WANDER = 0.15, 0.2  # as logarithms: of the whole, and from second to second
FADING_DB, TILT_DB = 4.0, 2.5  # standard deviations, over time and over speed
NOISE_TOP_DB = 7  # noise alone seldom stands higher over the background
ECHO_DB, NOISE_MEAN_DB = 9, 2.5
SCATTER_PATHS = 12
CHANCES = {
    "warp": 0.6,
    "scatter": 0.3,
    "angle": 0.6,
    "smear": 0.35,
    "mirror": 0.25,
    "fade": 0.7,
    "band": 0.06,
}
_OFFSETS = np.arange(COLUMNS) - TOP_COLUMN
_FRAMES_PER_S = FRAMES_PER_BIN * BINS_PER_S


def varied(example: Example, labels: Sequence[str], rng: Rng) -> Example:
    chosen = {name for name, chance in CHANCES.items() if rng.random() < chance}
    rows = _retimed(len(example) * FRAMES_PER_BIN, rng, warp="warp" in chosen)
    level_db = example.features.reshape(-1, COLUMNS)[rows] * np.float32(DB_PER_COUNT)
    for name, change in _CHANGES.items():
        if name in chosen:
            level_db = change(level_db, rng)
    features = (level_db / DB_PER_COUNT + 0.5).clip(0, 127).astype(np.int8)
    bins = rows[FRAMES_PER_BIN // 2 :: FRAMES_PER_BIN] // FRAMES_PER_BIN
    return Example(features.reshape(-1, FRAMES_PER_BIN, COLUMNS), example.allowed[bins])


def _curve(count: int, period: float, rng: Rng) -> Floats:
    """Straight lines between random values of unit size, one every period."""
    knots = rng.standard_normal(int(count / period) + 3)
    places = np.arange(count) / period + rng.random()
    return np.interp(places, np.arange(len(knots)), knots).astype(np.float32)


def _retimed(count: int, rng: Rng, *, warp: bool) -> Ints:
    """Which frames to take, in whole bins: another pace, and a late start."""
    pace = rng.uniform(-PACE, PACE) + PACE_WANDER * warp * _curve(2 * count, _FRAMES_PER_S, rng)
    places = np.exp(pace).cumsum() + rng.uniform(-1, FRAMES_PER_BIN - 1)
    bins = max(1, int(places.searchsorted(count)) // FRAMES_PER_BIN)
    return places[: bins * FRAMES_PER_BIN].astype(int).clip(0, count - 1)


def _scattered(level_db: Floats, rng: Rng) -> Floats:
    """A cluttered room fills in the speeds below an echo's own, and makes its line broad."""
    ratios = np.linspace(rng.uniform(-0.9, 0.3), rng.uniform(1, 1.35), SCATTER_PATHS)
    seen_at = (np.rint(_OFFSETS[:, None] * ratios).astype(int) + TOP_COLUMN).clip(0, COLUMNS - 1)
    paths, strength = np.eye(COLUMNS), 10 ** rng.uniform(-1.6, 0) / SCATTER_PATHS
    np.add.at(paths, (np.arange(COLUMNS)[:, None], seen_at), strength)
    blur = np.exp(-0.5 * ((_OFFSETS - _OFFSETS[:, None]) / rng.uniform(0.5, 2.2)) ** 2)
    spread = (paths @ (blur / blur.sum(axis=1, keepdims=True))).astype(np.float32)
    power = (10 ** (level_db / 10) * (level_db > ECHO_DB)) @ spread
    if rng.random() < 0.5:  # and in time
        kept, fresh = rng.uniform(0.2, 0.5), power.copy()
        power[1:] += kept * fresh[:-1]
        power[2:] += kept**2 * fresh[:-2]
        power *= 1 - 0.8 * kept
    speckle_db = np.minimum(power, 1) * (_some_noise_db(len(power), rng) - NOISE_MEAN_DB)
    return np.maximum(10 * np.log10(power + 1) + speckle_db, np.minimum(level_db, ECHO_DB))


def _at_an_angle(level_db: Floats, rng: Rng) -> Floats:
    places = (_OFFSETS / rng.uniform(0.8, 1.15) + TOP_COLUMN).clip(0, COLUMNS - 1.001)
    below, share = places.astype(int), (places % 1).astype(np.float32)
    blend = level_db[:, below] * (1 - share) + level_db[:, below + 1] * share
    return np.asarray(blend * np.float32(rng.uniform(0.85, 1.15)))


def _smeared(level_db: Floats, rng: Rng) -> Floats:
    """An echo spills into the next frames and speeds, as with a coarser radar."""
    for lines in (level_db, level_db.T):
        spilt = lines - np.float32(rng.uniform(4, 14))
        np.maximum(lines[1:], spilt[:-1], out=lines[1:])
        np.maximum(lines[:-1], spilt[1:], out=lines[:-1])
    return level_db


def _mirrored(level_db: Floats, rng: Rng) -> Floats:
    return np.maximum(level_db, level_db[:, ::-1] - np.float32(rng.uniform(6, 20)))


def _faded(level_db: Floats, rng: Rng) -> Floats:
    """Stronger and weaker by turns, as through a beam's edge. Noise fills what fades away."""
    gain_db = FADING_DB * _curve(len(level_db), rng.uniform(0.7, 3) * _FRAMES_PER_S, rng)[:, None]
    gain_db = gain_db + TILT_DB * _curve(COLUMNS, 8, rng)
    noise_db = _some_noise_db(len(level_db), rng)
    echo = ((level_db - NOISE_TOP_DB / 2) / NOISE_TOP_DB).clip(0, 1)
    return np.maximum(level_db + gain_db * echo, np.minimum(level_db, noise_db))


def _narrowed(level_db: Floats, rng: Rng) -> Floats:
    return np.asarray(level_db * (np.abs(_OFFSETS) <= rng.integers(19, TOP_COLUMN)))


def _some_noise_db(frames: int, rng: Rng) -> Floats:
    return _noise_db().take(np.arange(frames) + rng.integers(1 << 16), 0, mode="wrap")


@functools.cache
def _noise_db() -> Floats:
    noise = np.random.default_rng(0).normal(0, 0.01, (60 * RATE_HZ, 2))
    return features_of(noise).values.reshape(-1, COLUMNS) * np.float32(DB_PER_COUNT)


_CHANGES = {
    "scatter": _scattered,
    "angle": _at_an_angle,
    "smear": _smeared,
    "mirror": _mirrored,
    "fade": _faded,
    "band": _narrowed,
}
