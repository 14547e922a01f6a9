"""What the model is shown of one track in one bin: its 32 latest points, and a row about it."""

import math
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
    """All the tracks' points go through each step together, as the calls are the cost."""
    rows = np.zeros((len(tracks), *SHAPE))
    rows[:, POINTS, SEEN] = COUNTS_PER_WHOLE
    if not any(tracks):
        return rows.astype(np.int8)
    points = np.full((len(tracks), POINTS, following.AGE + 1), np.nan)
    turns = np.zeros((len(tracks), 2, 2))
    for slot, track in enumerate(tracks):
        if track:
            range_m, cloud = max(track.range_m, 1e-3), track.cloud
            ahead, aside = track.y_m / range_m, track.x_m / range_m
            level_db = np.add.reduce(cloud[:, SNR]) / len(cloud)
            centre = (track.x_m, track.y_m, -track.lift_m, 0, level_db, 0, 0, -1)
            np.subtract(cloud, centre, out=points[slot, : len(cloud)])
            turns[slot] = (ahead, aside), (-aside, ahead)
            rows[slot, POINTS, :SEEN] = _summary(track, tracks, ahead, aside)
    _points(rows[:, :POINTS], points, turns)
    np.copyto(rows, 0, where=np.isnan(rows))
    return np.minimum(np.maximum(np.rint(rows), -127), 127).astype(np.int8)


def _summary(
    track: Track, tracks: Sequence[Track | None], ahead: float, aside: float
) -> list[float]:
    rivals = [0.0, 0.0]
    for other in tracks:
        if other and other is not track:
            rivals[other.range_m >= track.range_m] += other.strength
    vx, vy = track.velocity_mps
    return [
        track.range_m * COUNTS_PER_RANGE_M,
        (vx * ahead - vy * aside) * COUNTS_PER_MPS,
        (vx * aside + vy * ahead) * COUNTS_PER_MPS,
        *(math.log2(n + 1) * COUNTS_PER_OCTAVE / 2 for n in (track.fresh, track.strength, *rivals)),
    ]


def _points(rows: Floats, points: Floats, turns: Floats) -> None:
    """`points` count from each track's centre and mean level, and their ages from 1."""
    speed = points[..., DOPPLER]
    rows[..., :HEIGHT] = points[..., :Z] @ (turns * COUNTS_PER_M)
    rows[..., HEIGHT] = points[..., Z] * COUNTS_PER_M
    rows[..., SPEED] = np.copysign(np.sqrt(np.abs(speed)), speed) * COUNTS_PER_ROOT_MPS
    rows[..., LEVEL] = points[..., SNR] * COUNTS_PER_DB
    rows[..., FAMILIAR] = points[..., clutter.FAMILIAR] * COUNTS_PER_WHOLE
    rows[..., AGE] = np.log2(points[..., following.AGE]) * COUNTS_PER_OCTAVE
    rows[..., KIND] = 2.0 - np.isnan(speed) - np.isnan(points[..., Z])
