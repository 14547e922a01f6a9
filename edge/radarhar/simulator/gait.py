"""Walking and running: one stride, looped along a path for as long as needed."""

from dataclasses import dataclass

import numpy as np

from radarhar.simulator.body import POSE, Person, joints
from radarhar.simulator.motion import (
    FRAME_HZ,
    PELVIS,
    Motion,
    Rng,
    ease,
    frames,
    labelled,
    sampled,
    smoothed,
    turned,
    wander,
)
from radarhar.stream import Floats

STRIDE_POSES = 40
BRISK_MPS = 1.7  # people break into a run soon after this


@dataclass(frozen=True)
class Gait:
    activity: str
    stride_m: Floats  # [STRIDE_POSES, joints, xyz] of two steps, less the steady travel along x
    period_s: float
    speed_mps: float

    @classmethod
    def parametric(cls, activity: str, person: Person, rng: Rng) -> "Gait":
        u = rng.uniform
        running = activity == "run"
        speed = u(1.7, 3.4) if running else min(u(0.6, 1.45) * person.pace**1.3, BRISK_MPS)
        period = u(0.62, 0.8) if running else u(0.95, 1.2) / speed**0.25
        swing = (
            u(24, 36) if running else np.degrees(np.arcsin(speed * period / 2.3 / person.height_m))
        )
        phase = np.arange(STRIDE_POSES) * 2 * np.pi / STRIDE_POSES
        knee, arm = (u(65, 100), u(20, 45)) if running else (25 + 1.4 * swing, u(0.1, 1.1) * swing)
        angles = {"spine": u(0, 10) + np.cos(2 * phase), "twist": -0.25 * arm * np.cos(phase)}
        angles["side"] = u(0.5, 3) * np.sin(phase)
        for side, own in (("l", phase), ("r", phase + np.pi)):
            lifted = ((1 + np.cos(own + 1.85)) / 2) ** 2.5
            angles[f"hip_{side}"] = swing * np.cos(own + 0.15) + 0.33 * knee * lifted + 4
            angles[f"knee_{side}"] = 8 + knee * lifted
            angles[f"arm_{side}"] = -arm * np.cos(own) - 15 * running
            angles[f"elbow_{side}"] = (85 if running else 20) - 0.4 * arm * np.cos(own)
        stride = joints(person, np.stack([angles.get(name, 0 * phase) for name in POSE], axis=1))
        stride -= stride[:, PELVIS, None] * [1, 1, 0]
        bounce = (u(0.025, 0.05) if running else -0.02 * speed) * np.cos(2 * phase)
        stride[..., 2] += (bounce + stride[:, PELVIS, 2].mean() - stride[:, PELVIS, 2])[:, None]
        stride[..., 0] += (u(0.05, 0.16) * speed * period / 4 / np.pi * np.sin(2 * phase))[:, None]
        return cls(activity, stride, period, speed)

    def along(
        self, waypoints_m: Floats, standing_m: Floats, rng: Rng, *, stop: bool = True
    ) -> Motion:
        """From standing at the origin, facing along x, roughly through the waypoints."""
        place, bearing = np.zeros(2), 0.0
        bearings, efforts = [np.zeros(4)], [np.zeros(4)]
        ramp_s = rng.uniform(0.35, 0.9) + 0.1 * self.speed_mps
        for leg, waypoint in enumerate(waypoints_m, 1):
            way = waypoint - place
            turn = (np.arctan2(way[1], way[0]) - bearing + np.pi) % (2 * np.pi) - np.pi
            turn_s = 0.5 + abs(turn) * rng.uniform(0.2, 0.5)
            slowed = min(abs(turn) / np.pi * rng.uniform(0.7, 1), 0.85)
            gained_s = 0.7 * turn_s * max(0, 1 - 2 * slowed)  # a gentle turn gets them nearer
            straight_s = max(0.8, float(np.hypot(*way)) / self.speed_mps - gained_s)
            straight_s += ramp_s / 2 * ((leg == 1) + (stop and leg == len(waypoints_m)))
            time_s = np.arange(frames(turn_s * 0.7 + straight_s)) / FRAME_HZ
            bearings.append(bearing + turn * ease(time_s / turn_s))
            efforts.append(1 - slowed * (1 - ease((time_s - 0.6 * turn_s) / ramp_s)))
            step = efforts[-1] * np.exp(1j * bearings[-1]) * self.speed_mps / FRAME_HZ
            place = place + [step.sum().real, step.sum().imag]
            bearing += turn
        course, effort = np.concatenate(bearings), smoothed(np.concatenate(efforts), 12)
        time_s = np.arange(len(effort)) / FRAME_HZ
        presence = ease(time_s / ramp_s) * (ease((time_s[-1] - time_s) / ramp_s) if stop else 1)
        effort = effort * presence * (1 + 0.05 * wander(rng, len(effort), 1.2)[:, 0])

        cadence = (0.75 + 0.25 * effort) / self.period_s
        phase = (rng.random() + cadence.cumsum() / FRAME_HZ) % 1
        pose = sampled(np.tile(self.stride_m, (3, 1, 1)), (1 + phase) * STRIDE_POSES)
        mean = self.stride_m.mean(axis=0)
        size = (effort + 0.25 * (presence - effort)) / (cadence * self.period_s)
        pose = (
            standing_m
            + presence[:, None, None] * (mean - standing_m)
            + size[:, None, None] * (pose - mean)
        )
        pose += 0.006 * wander(rng, len(pose), 0.25, 45).reshape(pose.shape) * size[:, None, None]
        travel = (effort * np.exp(1j * course)).cumsum() * self.speed_mps / FRAME_HZ
        position = (
            turned(pose, course) + np.stack([travel.real, travel.imag, 0 * effort], axis=1)[:, None]
        )
        activity = labelled(self.activity, len(position))
        activity[presence < 0.04] = "still"
        return Motion(position, activity)
