"""Joins motions end to end in a room, with no jump in any joint's place or speed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from radarhar.simulator.body import Actor, Person
from radarhar.simulator.gait import Gait
from radarhar.simulator.motion import (
    FRAME_HZ,
    PELVIS,
    Impact,
    Motion,
    Rng,
    ease,
    frames,
    heading,
    turned,
)
from radarhar.stream import Floats

JOIN_S_PER_M = 1.6  # slow enough that a join never looks like a sudden movement
COAST_S = 0.8


@dataclass(frozen=True)
class Floor:
    """Where people go. The radar stands over the origin and looks along y, with x to its right."""

    width_m: float = 3.0
    near_m: float = 1.5
    far_m: float = 5.0

    @classmethod
    def random(cls, rng: Rng) -> "Floor":
        far_m = rng.uniform(3, 6) if rng.random() < 0.75 else rng.uniform(6, 12)
        return cls(rng.uniform(0.8, 4.5), rng.uniform(0.9, 1.8), far_m)

    def spot(self, rng: Rng) -> Floats:
        y = rng.uniform(self.near_m, self.far_m)
        return np.array([rng.uniform(-1, 1) * min(self.width_m / 2, y), y])


class Stage:
    def __init__(
        self, person: Person, floor: Floor, rng: Rng, *, start_m: Floats | None = None
    ) -> None:
        """The person starts facing the radar from `start_m`, or else anywhere and any way."""
        self.person, self.floor, self.rng = person, floor, rng
        self.seconds = 0.0
        self._motions: list[Motion] = []
        standing = Actor(person, rng).motion().position_m[:1]
        facing = rng.uniform(-np.pi, np.pi) if start_m is None else -np.pi / 2
        start_m = floor.spot(rng) if start_m is None else start_m
        self._last = (turned(standing, facing) + [*start_m, 0]).repeat(2, axis=0)

    @property
    def place_m(self) -> Floats:
        return np.asarray(self._last[-1, PELVIS, :2])

    def act(self, episode: Callable[..., None], *arguments: Any) -> None:
        actor = Actor(self.person, self.rng)
        episode(actor, *arguments)
        self.play(actor.motion())

    def go(self, gait: Gait, *waypoints_m: Floats, stop: bool = True) -> None:
        facing = float(heading(self._last[-1]))
        here = np.array([*self.place_m, 0])
        ways = turned(np.pad(waypoints_m, [(0, 0), (0, 1)])[None] - here, -facing)[0, :, :2]
        standing = turned(self._last[-1:] - here, -facing)[0]
        self.play(gait.along(ways, standing, self.rng, stop=stop))

    def play(self, motion: Motion) -> None:
        """Append a motion, moved and turned to go on from where the body is."""
        before, last = self._last
        position = motion.position_m - motion.position_m[0, PELVIS] * [1, 1, 0]
        position = turned(position, float(heading(last) - heading(position[0])))
        position += last[PELVIS] * [1, 1, 0]
        offset = last + (last - before) - position[0]
        slip = (last - before) - (position[1] - position[0])
        join = frames(0.5 + JOIN_S_PER_M * np.linalg.norm(offset, axis=1).max())
        held = np.arange(max(len(position), join)).clip(0, len(position) - 1)
        position, activity = position[held], motion.activity[held]
        count = np.arange(len(position), dtype=float)[:, None, None]
        momentum = slip[PELVIS] * [1, 1, 0]  # carries the whole body on, where a limb swings back
        position += momentum * ((1 - ease(count / frames(COAST_S))).cumsum(axis=0) - 1)
        position += (slip - momentum) * count * (1 - ease(count / frames(0.5)))
        position += offset * (1 - ease(count / join))
        if np.abs(offset).max() > 0.1:
            activity[:join][activity[:join] == "still"] = "other"
        impacts = [Impact(self.seconds + impact.time_s, impact.kind) for impact in motion.impacts]
        self._motions.append(Motion(position, activity, impacts))
        self._last = position[-2:]
        self.seconds += len(position) / FRAME_HZ

    def motion(self, seconds: float | None = None) -> Motion:
        """All that was played, or its first seconds."""
        end = round((self.seconds if seconds is None else seconds) * FRAME_HZ)
        return Motion(
            np.concatenate([motion.position_m for motion in self._motions])[:end],
            np.concatenate([motion.activity for motion in self._motions])[:end],
            [i for motion in self._motions for i in motion.impacts if i.time_s * FRAME_HZ < end],
        )
