"""The parametric body: joint angles in, joint positions out. It needs no data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from radarhar.simulator.motion import (
    FRAME_HZ,
    L_ANKLE,
    R_ANKLE,
    Impact,
    Motion,
    Rng,
    ease,
    frames,
    labelled,
    smoothed,
    turned,
    wander,
)
from radarhar.stream import Floats

# The body faces along x, with y to its left. `ahead`, `aside` and `lift` move the feet, in
# metres. The rest are degrees, and a positive one bends or swings forwards.
PLACEMENT = ("ahead", "aside", "lift", "yaw", "pitch", "roll")
TRUNK = ("spine", "side", "twist", "nod")
LEGS = ("hip_l", "hip_r", "knee_l", "knee_r")
ARMS = ("arm_l", "arm_r", "spread_l", "spread_r", "elbow_l", "elbow_r")
POSE = PLACEMENT + TRUNK + LEGS + ARMS
UPRIGHT = dict.fromkeys(POSE[4:], 0.0) | {"lift": 0, "elbow_l": 15, "elbow_r": 15}

Targets: TypeAlias = dict[str, float]
Course: TypeAlias = Callable[[Floats], Floats]  # how much of a move is done, by its share of time

_LEGS = [POSE.index(name) for name in LEGS]
_FLESH_M = np.array([0.1, 0.08, 0.11, *[0.06, 0.04, 0.03] * 2, *[0.09, 0.06, 0.07] * 2])
_JITTER_DEG = np.array([0, 0, 0, 1.5, 0.4, 0.5, 2, 1.5, 3, 4, *[1.2] * 4, *[6] * 6])


@dataclass(frozen=True, kw_only=True)
class Person:
    height_m: float = 1.7
    pace: float = 1.0  # a frail person's is about 0.6
    stoop_deg: float = 0.0

    @classmethod
    def random(cls, rng: Rng) -> "Person":
        frail = rng.random() < 0.3
        return cls(
            height_m=rng.uniform(1.48, 1.95),
            pace=rng.uniform(0.5, 0.8) if frail else rng.uniform(0.8, 1.25),
            stoop_deg=rng.uniform(5, 22) if frail else rng.uniform(0, 5),
        )


def joints(person: Person, pose: Floats) -> Floats:
    """Poses [frames, POSE] as positions [frames, joints, xyz], resting on the floor."""
    angle = dict(zip(POSE, np.radians(pose.T), strict=True))

    def bone(length: float, forward: Floats, outward: Floats | float = 0.0) -> Floats:
        """Hanging down, then swung. Lengths are shares of the height."""
        ways = (
            np.sin(forward) * np.cos(outward),
            np.sin(outward),
            -np.cos(forward) * np.cos(outward),
        )
        return np.stack(np.broadcast_arrays(*ways), axis=1) * length * person.height_m

    spine = angle["spine"] + np.radians(person.stoop_deg)
    neck = bone(0.3, np.pi - spine, angle["side"])
    head = neck + bone(0.11, np.pi - spine - angle["nod"], angle["side"])
    across = bone(0.11, np.pi / 2 - 0 * spine, np.pi / 2 + angle["twist"])
    arms, legs = [], []
    for side, sign in (("l", 1), ("r", -1)):
        arm, spread, hip = (
            angle[f"arm_{side}"],
            sign * angle[f"spread_{side}"],
            angle[f"hip_{side}"],
        )
        shoulder = 0.93 * neck + sign * across
        elbow = shoulder + bone(0.18, arm, spread)
        arms += [shoulder, elbow, elbow + bone(0.19, arm + angle[f"elbow_{side}"], spread / 2)]
        socket = bone(0.055, 0 * hip, sign * np.pi / 2)
        knee = socket + bone(0.245, hip)
        legs += [socket, knee, knee + bone(0.246, hip - angle[f"knee_{side}"])]
    body = np.stack([head, neck, 0 * neck, *arms, *legs], axis=1)
    body = turned(turned(body, angle["pitch"], (2, 0)), angle["roll"], (2, 1))
    body = turned(body, angle["yaw"])
    feet = body[:, [L_ANKLE, R_ANKLE]].mean(axis=1)
    feet[:, 2] = -0.015 * np.logaddexp.reduce((_FLESH_M - body[..., 2]) / 0.015, axis=1)
    return np.asarray(body + (pose[:, :3] - feet)[:, None])


class Actor:
    """Builds a motion from overlapping moves, each towards some target angles.

    `hip=40` sets both hips, give or take a little; `hip_l=40` sets one.
    """

    def __init__(self, person: Person, rng: Rng) -> None:
        self.person, self.rng = person, rng
        self._first = np.array([UPRIGHT.get(name, 0) for name in POSE], float)
        self._pose = self._first.copy()
        self._moves: list[tuple[float, float, Course, Floats]] = []
        self._labels: list[tuple[float, str]] = [(0, "still")]
        self._impacts: list[Impact] = []
        self._now_s = self._end_s = 0.0

    def __getitem__(self, name: str) -> float:
        return float(self._pose[POSE.index(name)])

    def move(self, activity: str, seconds: float, **targets: float) -> None:
        """A willed move, at the person's pace. The next one starts before it has ended."""
        seconds *= self.rng.uniform(0.8, 1.25) / self.person.pace
        self._add(activity, seconds, ease, targets)
        self._now_s += seconds * self.rng.uniform(0.5, 0.75)

    def drop(self, activity: str, seconds: float, **targets: float) -> None:
        """A move under gravity: ever faster, until something stops it."""
        power = self.rng.uniform(1.8, 2.8)
        self._add(activity, seconds, lambda progress: progress**power, targets)
        self._now_s += seconds

    def tumble(self, seconds: float, end: Targets, by_way_of: Targets | None = None) -> None:
        """A fall, up to its impact. It curves past the pose on the way without slowing, and
        flesh, hands and knees take a moment to stop it.
        """
        seconds *= 1 + self.rng.exponential(0.1)  # legs and hands may brake it
        power, landing = self.rng.uniform(1.6, 2.6), self.rng.uniform(0.08, 0.35)
        time = np.linspace(0, 1 + landing, 64)
        speed = time ** (power - 1) * (1 - ease((time - 1 + landing) / (2 * landing)))

        def fallen(progress: Floats) -> Floats:
            return np.interp(progress * time[-1], time, speed.cumsum() / speed.sum())

        whole_s = seconds * time[-1]
        if by_way_of:
            self._add("fall", whole_s, lambda at: 1 - (1 - fallen(at)) ** 2, by_way_of)
        self._add("fall", whole_s, lambda at: fallen(at) ** (2 if by_way_of else 1), end)
        self._now_s += seconds * (1 + landing / 2)

    def impact(self, kind: str) -> None:
        self._impacts.append(Impact(self._now_s, kind))

    def rest(self, seconds: float, activity: str = "still") -> None:
        self._now_s = max(self._now_s, self._end_s - 0.12)
        self._labels.append((self._now_s, activity))
        self._now_s += seconds

    def motion(self) -> Motion:
        self.rest(0.15, self._labels[-1][1])
        time_s = np.arange(frames(self._now_s)) / FRAME_HZ
        change = np.zeros((len(time_s) + 1, len(POSE)))  # per frame, so a move touches only its own
        for start_s, seconds, course, delta in self._moves:
            span = slice(int(start_s * FRAME_HZ), int((start_s + seconds) * FRAME_HZ) + 2)
            progress = ((time_s[span, None] - start_s) / seconds).clip(0, 1)
            out_of_step = np.exp(self.rng.normal(0, 0.15, len(POSE)))
            out_of_step[_LEGS] = 1  # or the feet would leave the floor
            done = course(progress**out_of_step)
            change[:-1][span] += np.diff(done, axis=0, prepend=0) * delta
        pose = self._first + change[:-1].cumsum(axis=0)
        effort = smoothed(np.abs(change[:-1, 3:]).mean(axis=1) * FRAME_HZ / 20, 8).clip(0.015, 1)
        pose += wander(self.rng, len(pose), 0.35, len(POSE)) * _JITTER_DEG * effort[:, None]
        activity = labelled("still", len(pose))
        for start_s, name in self._labels:
            activity[round(start_s * FRAME_HZ) :] = name
        return Motion(smoothed(joints(self.person, pose), 1), activity, self._impacts)

    def _add(self, activity: str, seconds: float, course: Course, targets: Targets) -> None:
        target = self._pose.copy()
        for name, value in targets.items():
            if name in POSE:
                target[POSE.index(name)] = value
            else:
                uneven = 2 if f"{name}_l" in LEGS else 10
                for side in "lr":
                    target[POSE.index(f"{name}_{side}")] = self.rng.normal(value, uneven)
        self._moves.append((self._now_s, seconds, course, target - self._pose))
        if self._labels[-1][1] != activity:  # the first tenth of a move cannot be seen
            self._labels.append((self._now_s + 0.12 * seconds, activity))
        self._pose = target
        self._end_s = max(self._end_s, self._now_s + seconds)
