"""Renders a scene as the point cloud of a TI mmWave board.

It draws detections, not chirps. The ranges of its parameters cover the boards that we have
recordings of: few or many points, with or without clutter, and Doppler that may wrap.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from radarhar.settings import RadarSettings
from radarhar.simulator import point_room, room
from radarhar.simulator.echo import Mounting, Scatterers, body_scatterers
from radarhar.simulator.motion import FRAME_HZ, Motion, Rng, wander
from radarhar.simulator.point_board import Board, Echoes
from radarhar.simulator.stage import Floor
from radarhar.stream import Chunk, Ints

BODY_POWER = 0.9  # the sum of a typical body's squared amplitudes
FLESH_M = 0.05


@dataclass(frozen=True, kw_only=True)
class PointSite:
    """One board in one room. The default is a good board in a bare room."""

    floor: Floor = Floor()
    mounting: Mounting = Mounting(height_m=1.8, tilt_deg=10, beam_across_deg=120, beam_up_deg=100)
    board: Board = field(default_factory=Board)
    height_error_m: float = 0.0  # of the installer's tape
    tilt_error_deg: float = 0.0
    reach_m: float = math.inf  # people beyond this have left the room
    furniture: int = 0  # static echoes
    mirrors: int = 0  # walls, or the floor, that give ghosts
    fan: bool = False
    pet: bool = False

    @classmethod
    def random(cls, rng: Rng, floor: Floor | None = None) -> "PointSite":
        height_m = rng.uniform(0.8, 1.6) if rng.random() < 0.6 else rng.uniform(1.6, 2.5)
        aim_deg = np.degrees(np.arctan2(height_m - 1, 3)) + rng.uniform(-8, 5)
        return cls(
            floor=floor or Floor.random(rng),
            mounting=Mounting(
                height_m=height_m,
                tilt_deg=max(0, aim_deg),
                beam_across_deg=rng.uniform(100, 170),
                beam_up_deg=rng.uniform(60, 150),
            ),
            board=Board.random(rng),
            height_error_m=float(np.clip(rng.normal(0, 0.12), -0.3, 0.3)),
            tilt_error_deg=rng.normal(0, 1.5),
            furniture=int(rng.integers(4, 30)),
            mirrors=int(rng.integers(0, 4)),
            fan=rng.random() < 0.15,
            pet=rng.random() < 0.1,
        )

    @property
    def settings(self) -> RadarSettings:
        """The mounting as its installer would give it."""
        return RadarSettings(
            height_m=round(self.mounting.height_m + self.height_error_m, 2),
            tilt_deg=round(self.mounting.tilt_deg + self.tilt_error_deg, 1),
        )

    def render(self, motions: Sequence[Motion], rng: Rng) -> list[Chunk]:
        """The simulated stream of these people together, for as long as the first one's motion."""
        count = len(motions[0].activity)
        frames = int(count / FRAME_HZ / self.board.frame_s)
        at = (np.arange(frames) * self.board.frame_s * FRAME_HZ).astype(int)
        bodies = [
            body_scatterers(motion.position_m[:count], self.mounting, rng)
            for motion in motions
            if motion.position_m.size
        ]
        if self.pet:
            bodies.append(room.pet(count, self.floor, rng))
        echoes = [self._detect(body, at, rng) for body in bodies]
        stir = np.bincount(Echoes.joined(echoes).frame, minlength=frames) > 0
        for _ in range(self.mirrors):
            surface = point_room.mirror(self.floor, rng)
            echoes += [surface(direct) for direct in echoes[: len(bodies)]]
        echoes.append(point_room.false_detections(frames, self.floor, self.board, rng))
        fixed = point_room.furniture(self.furniture * self.board.static, stir, self.floor, rng)
        if self.fan:  # it is one scatterer, so its angles are as steady as furniture's
            fixed = Echoes.joined([fixed, point_room.fan(frames, self.floor, rng)])
        return self.board.report(Echoes.joined(echoes), fixed, self.mounting, frames, rng)

    def _detect(self, body: Scatterers, at: Ints, rng: Rng) -> Echoes:
        board, parts = self.board, body.amplitude.shape[1]
        range_m, gain = self.mounting.view(body.position_m)
        speed_mps = (np.gradient(range_m, axis=0) * FRAME_HZ)[at]
        place_m = body.position_m[at]
        glints = np.exp(board.patchiness * wander(rng, len(range_m), rng.uniform(2, 20), parts)[at])
        shine = (body.amplitude[at] * glints) ** board.contrast
        shine *= np.exp(rng.uniform(0, 1.5) * place_m[..., 2])  # beams and furniture hide legs
        shine *= (gain[at] * range_m[at] ** 2) ** 0.7
        shine /= shine.sum(axis=1, keepdims=True)
        size = min(1.0, float(np.mean(body.amplitude**2)) * parts / BODY_POWER * 4)
        amount = board.points * size * gain[at].mean(axis=1, keepdims=True).clip(0, 2) ** 0.3
        moving = 1 - np.exp(-((speed_mps / board.speed_step_mps) ** 2))
        breath = np.exp(board.fading * (wander(rng, len(range_m), rng.uniform(1, 8))[at] - 0.5))
        shine *= place_m[..., 1] < self.reach_m
        counts = rng.poisson(amount * shine * (moving + (1 - moving) * board.at_rest * breath))
        frame, part = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
        skew_m = rng.normal(0, FLESH_M, (parts, 3))[part] + rng.normal(
            0, FLESH_M / 2, (len(part), 3)
        )
        skew_m[:, 2] += FLESH_M
        snr_db = 15 + 4 * np.log10(shine[frame, part] * parts) + 5 * np.log10(gain[at][frame, part])
        return Echoes(frame, place_m[frame, part] + skew_m, speed_mps[frame, part], snr_db)
