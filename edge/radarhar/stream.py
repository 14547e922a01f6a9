"""What travels from a radar or a recording to the model, and the clock that it keeps."""

from collections.abc import Sequence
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


@dataclass(frozen=True)
class Frame:
    """A point-cloud radar's frame, at the stream's present time. It moves the clock on."""

    points: Floats  # [points, POINT_COLUMNS], in the sensor's axes. NaN was not measured
    seconds: float  # until the next frame is due
    tracks: Floats | None = None  # people whom the firmware itself follows, in the same columns


# x is right, y ahead and z up. Positive Doppler is away.
POINT_COLUMNS = ("x_m", "y_m", "z_m", "doppler_mps", "snr_db")
X, Y, Z, DOPPLER, SNR = range(len(POINT_COLUMNS))

# I/Q is an integer array [samples, 2] within FULL_SCALE. A positive frequency is towards the radar.
Chunk: TypeAlias = Ints | Frame | Gap | Band


def duration_s(chunk: Chunk) -> float:
    if isinstance(chunk, Frame | Gap):
        return chunk.seconds
    return 0.0 if isinstance(chunk, Band) else len(chunk) / RATE_HZ


@dataclass(frozen=True)
class Place:
    """Where a followed person is, in the room's axes."""

    x_m: float
    y_m: float
    height_m: float  # the middle of their latest points
    top_m: float  # nine in ten of them are lower
    unseen_s: float  # since the radar last had points from them


@dataclass(frozen=True)
class Features:
    """A front end's output: one row of `values` per bin, and whether the radar saw that bin."""

    values: NDArray[Any]
    seen: Flags
    # For a radar that tells people apart: each bin has a row and a place for each of them.
    places: Sequence[Sequence[Place | None]] = ()
    held: Sequence[bool] = ()  # nothing is followed here, but the firmware still holds a track
