"""How a Doppler network is taught. See `radarhar_training.examples.Teaching`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from radarhar.frontend.doppler import COLUMNS, FRAMES_PER_BIN, TOP_COLUMN, DopplerFrontEnd
from radarhar.simulator.motion import Rng
from radarhar_training.doppler.recorded import recorded
from radarhar_training.doppler.simulated import ACTIVITIES, simulated
from radarhar_training.examples import Example, one_of

__all__ = ["FRONT_END", "labels", "recorded", "refined", "simulated", "stem", "varied"]

FRONT_END = DopplerFrontEnd.settings
STEEP_SHARE, STEEP_FALL_SHARE = 0.15, 0.45
NOISE_COUNTS = 8
_OFFSETS = np.arange(COLUMNS) - TOP_COLUMN


def labels(activities: set[str], *, simulated: bool) -> list[str]:
    """`still` stands for `empty` too: the radar sees no difference, and the tracker decides."""
    return sorted((activities | {"still"} | set(ACTIVITIES if simulated else ())) - {"empty"})


def refined(example: Example, labels: Sequence[str], rng: Rng) -> Example:
    """A radar high in a corner sees only a part of each speed, and little of the floor.

    A fall is then neither fast nor loud, and has to be known by its shape.
    """
    sure = example.allowed & (example.allowed.sum(axis=1, keepdims=True) == 1)
    falling, running = ((sure & one_of(labels, name)).any(axis=1) for name in ("fall", "run"))
    chance = STEEP_FALL_SHARE if falling.any() else STEEP_SHARE
    if running.any() or rng.random() > chance:
        return varied(example, labels, rng)
    features = example.features
    if falling.any() and rng.random() < 0.6:
        since_bins = np.arange(len(features)) - falling.argmax() - rng.uniform(0, 3)
        down = np.clip(since_bins / 2, 0, 1) * np.clip((30 - since_bins) / 10, 0, 1)
        gain = (1 - rng.uniform(0.15, 0.55) * down)[:, None, None]
        features = np.minimum(features, NOISE_COUNTS + (features - NOISE_COUNTS) * gain).astype(
            np.int8
        )
    return varied(Example(features, example.allowed), labels, rng, rng.uniform(0.5, 0.85))


def varied(
    example: Example, labels: Sequence[str], rng: Rng, speed: float | None = None
) -> Example:
    """Another pace, another angle to the radar, a narrower band, a late start."""
    frames = example.features.reshape(-1, COLUMNS)
    pace = np.exp(rng.uniform(-0.15, 0.15)) if rng.random() < 0.7 else 1
    count = max(1, int((len(frames) - FRAMES_PER_BIN) / pace / FRAMES_PER_BIN))
    start = rng.integers(FRAMES_PER_BIN)
    rows = (start + np.arange(count * FRAMES_PER_BIN) * pace).astype(int).clip(0, len(frames) - 1)
    frames = frames[rows]
    if speed or rng.random() < 0.6:
        places = _OFFSETS / (speed or rng.uniform(0.8, 1.15))
        if speed:  # the outer speeds, which are noise, fold back to fill the freed columns
            folded = np.sign(places) * (TOP_COLUMN - (np.abs(places) - TOP_COLUMN) % 14)
            places = np.where(np.abs(places) > TOP_COLUMN, folded, places)
        places = (places + TOP_COLUMN).clip(0, COLUMNS - 1.001)
        below, share = places.astype(int), (places % 1).astype(np.float32)
        contrast = np.float32(rng.uniform(0.85, 1.15))
        blend = frames[:, below] * ((1 - share) * contrast) + frames[:, below + 1] * (
            share * contrast
        )
        frames = np.minimum(blend + 0.5, 127).astype(np.int8)
    if rng.random() < 0.06:
        frames[:, np.abs(_OFFSETS) > rng.integers(19, TOP_COLUMN)] = 0
    bins = rows[FRAMES_PER_BIN // 2 :: FRAMES_PER_BIN] // FRAMES_PER_BIN
    return Example(frames.reshape(count, FRAMES_PER_BIN, COLUMNS), example.allowed[bins])


def stem() -> Any:
    from radarhar_training.doppler.stem import DopplerStem

    return DopplerStem()
