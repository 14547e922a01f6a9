"""What the model is shown of one track in one bin: its 32 latest points, and a row about it."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from radarhar.frontend.points import clutter, following
from radarhar.frontend.points.following import Track
from radarhar.stream import DOPPLER, SNR, Floats, Z

# A point. ACROSS and ALONG are from the track's centre, along being away from the radar.
# KIND is 0 for no point, 1 for one with no measured speed, and 2 for one with.
ACROSS, ALONG, HEIGHT, SPEED, LEVEL, FAMILIAR, AGE, KIND = range(8)
# The last row. It is all zeros where the radar gave no data.
RANGE, SPEED_ACROSS, SPEED_ALONG, FRESH, STRENGTH, RIVAL_AHEAD, RIVAL_BEHIND, SEEN = range(8)
POINTS, COLUMNS = following.POINTS, 8
SHAPE = (POINTS + 1, COLUMNS)

COUNTS_PER_M = 40
COUNTS_PER_MPS = 30  # of a track. A point's speed is a square root, to show slow ones finely
COUNTS_PER_ROOT_MPS = 50
COUNTS_PER_DB = 4  # from the cloud's mean, as each firmware has its own scale
COUNTS_PER_OCTAVE = 20  # of ages and amounts
COUNTS_PER_RANGE_M = 12
COUNTS_PER_WHOLE = 64

Rows: TypeAlias = NDArray[np.int8]


def encode(tracks: Sequence[Track | None]) -> Rows:
    rows = np.zeros((len(tracks), *SHAPE))
    rows[:, POINTS, SEEN] = COUNTS_PER_WHOLE
    for own, track in zip(rows, tracks, strict=True):
        if track:
            range_m = max(track.range_m, 1e-3)
            turn = np.array([[track.y_m, track.x_m], [-track.x_m, track.y_m]]) / range_m
            _points(own[: len(track.cloud)], track, turn)
            rivals = [other for other in tracks if other and other is not track]
            own[POINTS, RANGE] = range_m * COUNTS_PER_RANGE_M
            own[POINTS, SPEED_ACROSS:FRESH] = track.velocity_mps @ turn * COUNTS_PER_MPS
            amounts = (
                track.fresh,
                track.strength,
                sum(other.strength for other in rivals if other.range_m < range_m),
                sum(other.strength for other in rivals if other.range_m >= range_m),
            )
            own[POINTS, FRESH:SEEN] = np.log2(np.add(amounts, 1)) * (COUNTS_PER_OCTAVE / 2)
    return np.rint(rows).clip(-127, 127).astype(np.int8)


def _points(rows: Floats, track: Track, turn: Floats) -> None:
    points = track.cloud
    rows[:, :HEIGHT] = (points[:, :Z] - (track.x_m, track.y_m)) @ (turn * COUNTS_PER_M)
    rows[:, HEIGHT] = (points[:, Z] + track.lift_m) * COUNTS_PER_M
    speed, level = points[:, DOPPLER], points[:, SNR]
    rows[:, SPEED] = np.copysign(np.sqrt(np.abs(speed)), speed) * COUNTS_PER_ROOT_MPS
    rows[:, LEVEL] = (level - level.sum() / len(level)) * COUNTS_PER_DB
    rows[:, FAMILIAR] = points[:, clutter.FAMILIAR] * COUNTS_PER_WHOLE
    rows[:, AGE] = np.log2(1 + points[:, following.AGE]) * COUNTS_PER_OCTAVE
    rows[:, KIND] = 2 - np.isnan(speed)
    rows[np.isnan(rows)] = 0
