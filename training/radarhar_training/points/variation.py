"""Quick variations on a track's features, made anew at each draw.

No recording that may be trained on has a fall or anyone lying. A network would learn from that
that real points never mean either, so real people are lowered to the floor, and onto seats.
"""

from collections.abc import Sequence

import numpy as np

from radarhar.frontend.points import cloud
from radarhar.frontend.points.cloud import ACROSS, AGE, ALONG, COUNTS_PER_M, HEIGHT, KIND, SPEED
from radarhar.simulator.motion import Rng, ease
from radarhar.stream import BIN_S, Flags, Floats
from radarhar_training.examples import Example, one_of

HEIGHT_ERROR_M = 0.08
FELLED_SHARE, LAID_SHARE, SEATED_SHARE = 0.18, 0.05, 0.1
SHADOWED_SHARE, TILTED_SHARE = 0.2, 0.12
LEAST_BINS = 25


def varied(example: Example, labels: Sequence[str], rng: Rng) -> Example:
    rows, allowed = example.features.astype(np.float32), example.allowed
    points = rows[:, : cloud.POINTS]
    if len(example) >= LEAST_BINS and {"fall", "lie", "sit", "stand"} <= set(labels):
        rows, allowed = _restaged(rows, allowed, labels, rng)
        points = rows[:, : cloud.POINTS]
    if rng.random() < SHADOWED_SHARE * (1 + (points[..., KIND] == 1).any()):
        _shadow(points, rng)
    if rng.random() < TILTED_SHARE:
        range_m = rows[:, cloud.POINTS, cloud.RANGE, None] / cloud.COUNTS_PER_RANGE_M
        points[..., HEIGHT] += (range_m.clip(0, 6) - 2) * rng.uniform(-0.1, 0.03) * COUNTS_PER_M
    if rng.random() < 0.5:
        points[..., ACROSS] *= -1
        rows[:, cloud.POINTS, cloud.SPEED_ACROSS] *= -1
    there = points[..., KIND] > 0
    heights = points[..., HEIGHT] * rng.uniform(0.9, 1.15)
    points[..., HEIGHT] = there * (heights + rng.normal(0, HEIGHT_ERROR_M) * COUNTS_PER_M)
    points[..., :HEIGHT] *= rng.uniform(0.8, 1.25)
    points[..., cloud.LEVEL] *= rng.uniform(0.3, 1.5) * (rng.random() < 0.85)
    rows[:, cloud.POINTS, cloud.RANGE] *= np.exp(rng.normal(0, 0.25))
    return Example(np.rint(rows).clip(-127, 127).astype(np.int8), allowed)


def _shadow(points: Floats, rng: Rng) -> None:
    """Some boards see mostly the head, and the rest by way of the floor: lower, and behind."""
    heights, there = points[..., HEIGHT], points[..., KIND] > 0
    lot = (heights * 0.618 + points[..., SPEED] * 0.27) % 1  # a point keeps its lot as it ages
    behind = there & (lot < rng.uniform(0.15, 0.55))
    top = np.sort(heights, axis=1)[:, -4, None]
    raised = heights + rng.uniform(0, 0.8) * (top - heights)
    heights[:] = np.where(behind, heights * rng.uniform(0.35, 0.9), raised)
    shift = behind * rng.uniform(0.2, 0.6) * (1 + lot * 4 % 1) * COUNTS_PER_M
    points[..., ALONG] += there * (shift - 0.6 * shift.mean())


def _restaged(
    rows: Floats, allowed: Flags, labels: Sequence[str], rng: Rng
) -> tuple[Floats, Flags]:
    def throughout(*names: str) -> bool:
        """Surely one of these, and nothing else."""
        return not allowed[:, ~one_of(labels, *names)].any()

    draw, allowed = rng.random(), allowed.copy()
    if draw < FELLED_SHARE and throughout("stand", "walk", "other"):
        return _felled(rows, allowed, labels, rng)
    if draw < FELLED_SHARE + LAID_SHARE and throughout("stand"):
        _lower(rows, np.ones(rows[:, : cloud.POINTS, 0].shape), rng)
        allowed[:] = one_of(labels, "lie")
    elif draw > 1 - SEATED_SHARE and throughout("stand"):
        heights = rows[:, : cloud.POINTS, HEIGHT]
        heights *= (
            rng.uniform(0.7, 0.95) * COUNTS_PER_M / max(float(np.median(heights)), COUNTS_PER_M)
        )
        allowed[:] = one_of(labels, "sit")
    return rows, allowed


def _felled(rows: Floats, allowed: Flags, labels: Sequence[str], rng: Rng) -> tuple[Floats, Flags]:
    points = rows[:, : cloud.POINTS]
    time_s = (np.arange(len(rows)) + 0.5) * BIN_S
    impact_s, seconds = rng.uniform(1.4, time_s[-1] - 2), rng.uniform(0.3, 1.6)
    taken_s = time_s[:, None] - (2 ** (points[..., AGE] / cloud.COUNTS_PER_OCTAVE) - 1) * BIN_S
    progress = ((taken_s - impact_s) / seconds + 1).clip(0, 1)
    _lower(rows, progress**2, rng)
    calm = 1 - 0.7 * ease(taken_s - impact_s)
    rush = np.sin(np.pi * progress) * rng.normal(rng.uniform(-0.8, 0.8), 0.5, progress.shape)
    points[..., SPEED] *= calm
    points[..., SPEED] += rush * cloud.COUNTS_PER_ROOT_MPS * (points[..., KIND] == 2)
    after_s = time_s - impact_s
    moved = np.exp(-(((after_s + seconds / 3) / 0.5) ** 2))[:, None] * rng.normal(0, 0.6, 2)
    velocity = rows[:, cloud.POINTS, cloud.SPEED_ACROSS : cloud.FRESH]
    velocity *= 1 - 0.7 * ease(after_s)[:, None]
    velocity += moved * cloud.COUNTS_PER_MPS
    walked = allowed[:, labels.index("walk")].any()
    allowed[after_s > -seconds - 0.2] = ~one_of(labels, "empty")
    allowed[after_s > 0] = one_of(labels, "fall")
    allowed[after_s > 0.8] = one_of(labels, "fall", "lie")
    allowed[after_s > 1.8] = one_of(labels, "lie")
    kept = after_s < rng.uniform(1.2, 3 if walked else 8)
    return rows[kept], allowed[kept]


def _lower(rows: Floats, progress: Floats, rng: Rng) -> None:
    """Tip a cloud over, keeping some of its scatter in height, which is partly the board's."""
    points = rows[:, : cloud.POINTS]
    heights = points[..., HEIGHT]
    above = heights - np.median(heights)
    way, length = rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1.2)
    has_x = points[..., ACROSS].any()
    points[..., ACROSS] += progress * above * length * np.cos(way) * has_x
    points[..., ALONG] += progress * above * length * np.sin(way)
    down = rng.uniform(0.05, 0.3) * COUNTS_PER_M + rng.uniform(0.25, 0.55) * above
    heights += progress * (down - heights)
