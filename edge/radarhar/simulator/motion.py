"""A body's joints over time, with what it is doing at each instant."""

import itertools
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from radarhar.recordings.dataset import Span
from radarhar.stream import Floats

FRAME_HZ = 50
JOINTS = (
    *("head", "neck", "pelvis"),
    *("l_shoulder", "l_elbow", "l_wrist", "r_shoulder", "r_elbow", "r_wrist"),
    *("l_hip", "l_knee", "l_ankle", "r_hip", "r_knee", "r_ankle"),
)
HEAD, NECK, PELVIS = 0, 1, 2
L_SHOULDER, R_SHOULDER, L_HIP, L_ANKLE, R_HIP, R_ANKLE = 3, 6, 9, 11, 12, 14
_OTHER_SIDE = [0, 1, 2, 6, 7, 8, 3, 4, 5, 12, 13, 14, 9, 10, 11]

Rng: TypeAlias = np.random.Generator
Labels: TypeAlias = NDArray[np.str_]


@dataclass(frozen=True)
class Impact:
    time_s: float
    kind: str


@dataclass(frozen=True)
class Motion:
    position_m: Floats  # [frames, joints, xyz], with z up from the floor
    activity: Labels  # [frames], in the names of a CW radar's activities
    impacts: list[Impact] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return len(self.activity) / FRAME_HZ

    def spans(self) -> list[Span]:
        changes = np.flatnonzero(self.activity[1:] != self.activity[:-1]) + 1
        return [
            Span(start / FRAME_HZ, end / FRAME_HZ, str(self.activity[start]))
            for start, end in itertools.pairwise([0, *changes.tolist(), len(self.activity)])
        ]


def frames(seconds: float) -> int:
    return max(2, round(seconds * FRAME_HZ))


def labelled(activity: str, count: int) -> Labels:
    return np.full(count, activity, "U16")


def ease(progress: Floats) -> Floats:
    """From 0 to 1 with the least jerk, as people move."""
    u = progress.clip(0, 1)
    return u**3 * (10 + u * (6 * u - 15))


def smoothed(values: Floats, sigma_frames: float) -> Floats:
    """A Gaussian filter along the first axis that keeps the slope at both ends."""
    reach = int(3 * sigma_frames) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma_frames) ** 2)
    padding = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, padding, "reflect", reflect_type="odd")
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(kernel), axis=0)
    return np.asarray(windows @ (kernel / kernel.sum()))


def sampled(values: Floats, places: Floats) -> Floats:
    """Cubic interpolation along the first axis, so that speeds stay continuous."""
    below = np.floor(places).astype(int)
    u = (places - below).reshape(-1, *[1] * (values.ndim - 1))
    a, b, c, d = (values[(below + step).clip(0, len(values) - 1)] for step in (-1, 0, 1, 2))
    return np.asarray(
        b + u / 2 * (c - a + u * (2 * a - 5 * b + 4 * c - d + u * (3 * (b - c) + d - a)))
    )


def wander(rng: Rng, count: int, period_s: float, width: int = 1) -> Floats:
    """Smooth noise [frames, width] of about unit size, which changes course every period."""
    places = np.arange(count) / (period_s * FRAME_HZ) + 1 + rng.random()
    return sampled(rng.standard_normal((int(places[-1]) + 3, width)), places)


def turned(position_m: Floats, angle: Floats | float, plane: tuple[int, int] = (0, 1)) -> Floats:
    """[frames, joints, xyz] rotated by one angle, or one a frame; by default about z."""
    first, second = plane
    cos, sin = np.reshape(np.cos(angle), (-1, 1)), np.reshape(np.sin(angle), (-1, 1))
    result = position_m.copy()
    result[..., first] = cos * position_m[..., first] - sin * position_m[..., second]
    result[..., second] = sin * position_m[..., first] + cos * position_m[..., second]
    return result


def heading(position_m: Floats) -> Floats:
    """Where the hips and shoulders face, as an angle from the x axis."""
    left = position_m[..., [L_HIP, L_SHOULDER], :] - position_m[..., [R_HIP, R_SHOULDER], :]
    left = left.sum(axis=-2)
    return np.asarray(np.arctan2(-left[..., 0], left[..., 1]))


def mirrored(position_m: Floats) -> Floats:
    """Left for right, for a body that faces along x."""
    return np.asarray(position_m[..., _OTHER_SIDE, :] * [1, -1, 1])
