"""What travels from a radar or a recording to the model, and the clock that it keeps."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

BINS_PER_S = 5
BIN_S = 1 / BINS_PER_S

# Every I/Q source is brought to the scale of a 24.125 GHz radar sampled at 2,500 Hz.
RATE_HZ = 2500
CARRIER_GHZ = 24.125
HZ_PER_MPS = 2 * CARRIER_GHZ * 1e9 / 299_792_458
FULL_SCALE = 2**23 - 1

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Complexes: TypeAlias = NDArray[np.complexfloating[Any, Any]]
Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Gap:
    """Time that passed with no data. It moves the stream's clock on."""

    seconds: float


@dataclass(frozen=True)
class Band:
    """Opens the stream of a source too slow to carry every speed."""

    top_speed_mps: float


# I/Q is an integer array [samples, 2] within FULL_SCALE. A positive frequency is towards the radar.
Chunk: TypeAlias = Ints | Gap | Band


@dataclass(frozen=True)
class Features:
    """A front end's output: one row of `values` per bin, and whether the radar saw that bin."""

    values: NDArray[Any]
    seen: Flags
