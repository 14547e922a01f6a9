"""How a Doppler network is taught. See `radarhar_training.examples.Teaching`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from radarhar.frontend.doppler import COLUMNS, FRAMES_PER_BIN, TOP_COLUMN, DopplerFrontEnd
from radarhar.simulator.motion import Rng
from radarhar_training.doppler.recorded import recorded
from radarhar_training.doppler.simulated import ACTIVITIES, simulated
from radarhar_training.examples import Example

__all__ = ["FRONT_END", "labels", "recorded", "simulated", "stem", "varied"]

FRONT_END = DopplerFrontEnd.settings
_OFFSETS = np.arange(COLUMNS) - TOP_COLUMN


def labels(activities: set[str], *, simulated: bool) -> list[str]:
    """`still` stands for `empty` too: the radar sees no difference, and the tracker decides."""
    return sorted((activities | {"still"} | set(ACTIVITIES if simulated else ())) - {"empty"})


def varied(example: Example, labels: Sequence[str], rng: Rng) -> Example:
    """Another pace, another angle to the radar, a narrower band, a late start."""
    frames = example.features.reshape(-1, COLUMNS)
    pace = np.exp(rng.uniform(-0.15, 0.15)) if rng.random() < 0.7 else 1
    count = max(1, int((len(frames) - FRAMES_PER_BIN) / pace / FRAMES_PER_BIN))
    start = rng.integers(FRAMES_PER_BIN)
    rows = (start + np.arange(count * FRAMES_PER_BIN) * pace).astype(int).clip(0, len(frames) - 1)
    frames = frames[rows]
    if rng.random() < 0.6:
        places = (_OFFSETS / rng.uniform(0.8, 1.15) + TOP_COLUMN).clip(0, COLUMNS - 1.001)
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
