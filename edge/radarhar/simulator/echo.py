"""The CW echo of moving bodies: point scatterers, each with its own range, glint and fading."""

from dataclasses import dataclass

import numpy as np

from radarhar.simulator.motion import FRAME_HZ, JOINTS, Rng, wander
from radarhar.stream import HZ_PER_MPS, RATE_HZ, Complexes, Floats

REFERENCE_RANGE_M = 3.0  # a body here, on the beam's axis, echoes with a power of about 1
_PER_FRAME = RATE_HZ // FRAME_HZ
_BLOCK_FRAMES = 50
_U = np.arange(_PER_FRAME) / _PER_FRAME
_SPLINE = np.array([(1 - _U) ** 3, 4 + _U**2 * (3 * _U - 6), 1 + 3 * _U * (1 + _U - _U**2), _U**3])
_SPLINE = (_SPLINE / 6).astype(np.float32)
# Each part: its two ends, its scatterers, and its share of the power on each side of the body.
_PARTS = (
    ("neck", "head", 1, 0.03),
    ("{}_hip", "{}_shoulder", 3, 0.14),
    ("pelvis", "neck", 2, 0.14),
    ("{}_shoulder", "{}_elbow", 2, 0.03),
    ("{}_elbow", "{}_wrist", 3, 0.02),
    ("{}_hip", "{}_knee", 4, 0.07),
    ("{}_knee", "{}_ankle", 5, 0.04),
)


@dataclass(frozen=True, kw_only=True)
class Mounting:
    """The radar stands over the origin and looks along y. Beam widths are at half power."""

    height_m: float = 1.0
    tilt_deg: float = 0.0
    beam_across_deg: float = 80.0
    beam_up_deg: float = 60.0

    @classmethod
    def random(cls, rng: Rng) -> "Mounting":
        height_m = rng.uniform(0.5, 1.5) if rng.random() < 0.55 else rng.uniform(1.5, 2.6)
        aim_deg = np.degrees(np.arctan2(height_m - 1, 3))
        return cls(
            height_m=height_m,
            tilt_deg=max(0, aim_deg + rng.uniform(-10, 8)),
            beam_across_deg=rng.uniform(50, 120),
            beam_up_deg=rng.uniform(28, 85),
        )

    def view(self, position_m: Floats) -> tuple[Floats, Floats]:
        """The range of each point, and its echo's amplitude by beam and distance."""
        x, y, z = position_m[..., 0], position_m[..., 1], position_m[..., 2] - self.height_m
        range_m = np.sqrt(x * x + y * y + z * z)
        across = np.arctan2(x, y) / np.radians(self.beam_across_deg)
        up = (np.arcsin(z / range_m) + np.radians(self.tilt_deg)) / np.radians(self.beam_up_deg)
        beam = np.exp(-4 * np.log(2) * (across**2 + up**2)) + 0.02
        return range_m, beam * (REFERENCE_RANGE_M / np.maximum(range_m, 0.8)) ** 2


@dataclass(frozen=True)
class Scatterers:
    position_m: Floats  # [frames, scatterers, xyz]
    amplitude: Floats  # [frames, scatterers]


def body_scatterers(joints_m: Floats, mounting: Mounting, rng: Rng) -> Scatterers:
    """Points along the bones. A limb glints as it passes broadside to the radar."""
    starts, ends, along, power = [], [], [], []
    limbs = 10 ** rng.uniform(-1.1, 0.85)  # clothes, build and carrier all change the balance
    for start, end, count, share in _PARTS:
        for side in "lr":
            starts += [JOINTS.index(start.format(side))] * count
            ends += [JOINTS.index(end.format(side))] * count
            along += list((np.arange(count) + rng.random(count)) / count * 1.08)
            power += [share / count * (limbs if count > 1 and share < 0.1 else 1)] * count
    joints_m = joints_m.astype(np.float32)
    bone = joints_m[:, ends] - joints_m[:, starts]
    position = joints_m[:, starts] + bone * np.array(along, np.float32)[:, None]
    sight = position - np.array([0, 0, mounting.height_m], np.float32)
    squared = np.einsum("fsk,fsk->fs", bone, bone) * np.einsum("fsk,fsk->fs", sight, sight)
    end_on = np.einsum("fsk,fsk->fs", bone, sight) ** 2 / squared
    glint = (
        0.3 + 0.4 * (1 - end_on) + rng.uniform(0, 1.6) * np.exp(-end_on / rng.uniform(0.02, 0.12))
    )

    # Fading, and the flutter of cloth and of the bright spot, go with distance moved.
    moved = np.linalg.norm(np.diff(position, axis=0, prepend=position[:1]), axis=2).cumsum(axis=0)
    waves = rng.uniform(8, 45, (2, len(power))), rng.uniform(0, 2 * np.pi, (2, len(power)))
    fading, flutter = np.sin((moved[:, None] * waves[0] + waves[1]).astype(np.float32)).swapaxes(
        0, 1
    )
    position[..., 1] += flutter * rng.uniform(0.0005, 0.009)
    time_s = np.arange(len(position)) / FRAME_HZ
    position[..., 1] += rng.uniform(0.0005, 0.003) * np.sin(time_s * rng.uniform(1.2, 2.2))[:, None]
    level = np.sqrt(np.array(power) / sum(power)) * np.exp(
        rng.normal(0, 0.35, len(power)) + 0.5 * fading
    )
    return Scatterers(position, glint * level * np.exp(0.2 * wander(rng, len(position), 1.5)))


def echo(range_m: Floats, amplitude: Floats) -> Complexes:
    """The summed I/Q of scatterers [frames, scatterers], given each one's one-way range."""
    count = len(range_m)
    phase = np.pad(
        -2 * np.pi * HZ_PER_MPS * range_m.astype(float),
        [(1, 2), (0, 0)],
        "reflect",
        reflect_type="odd",
    )
    knots = np.lib.stride_tricks.sliding_window_view(phase, 4, axis=0)
    knots = (knots - (knots[..., 1:2] // (2 * np.pi)) * (2 * np.pi)).astype(np.float32)
    ends = np.stack([amplitude, np.vstack([amplitude[1:], amplitude[-1:]])], axis=1).astype(
        np.float32
    )
    signal = np.empty((count, _PER_FRAME), np.complex64)
    for start in range(0, count, _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        angle = (knots[block].reshape(-1, 4) @ _SPLINE).reshape(*knots[block].shape[:2], -1)
        for part, wave in ((signal.real, np.cos), (signal.imag, np.sin)):
            summed = ends[block] @ wave(angle)
            part[block] = summed[:, 0] + (summed[:, 1] - summed[:, 0]) * _U
    return signal.ravel()
