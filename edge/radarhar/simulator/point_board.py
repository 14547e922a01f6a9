"""What a TI board makes of its echoes: angles that err, stepped ranges and speeds, lost frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarhar.simulator.echo import Mounting
from radarhar.simulator.motion import Rng, turned
from radarhar.stream import DOPPLER, Chunk, Flags, Floats, Frame, Gap, Ints, X


@dataclass(frozen=True)
class Echoes:
    frame: Ints
    place_m: Floats  # [echoes, xyz], in the room's axes
    speed_mps: Floats
    snr_db: Floats

    def __getitem__(self, which: Ints) -> "Echoes":
        return Echoes(*(values[which] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Echoes"]) -> "Echoes":
        none = cls(np.zeros(0, int), np.zeros((0, 3)), np.zeros(0), np.zeros(0))
        columns = zip(*(vars(part).values() for part in (none, *parts)), strict=True)
        return cls(*map(np.concatenate, columns))


def _between(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@dataclass(frozen=True, kw_only=True)
class Board:
    frame_s: float = 0.1
    points: float = 16.0  # a frame, from a moving body at 3 m
    at_rest: float = 0.4  # the share of those that a still body gives
    fading: float = 0.3  # how much that share comes and goes
    contrast: float = 1.0  # higher favours the brightest parts of the body
    patchiness: float = 0.4
    static: bool = False  # it sends points with no speed, furniture among them
    leaks: bool = False  # and those again, one Doppler step either side
    across_deg: float = 2.0  # the errors of its angles
    up_deg: float = 2.5
    wild_share: float = 0.02  # points at the right range and a wrong angle
    range_step_m: float = 0.05
    speed_step_mps: float = 0.07
    top_speed_mps: float = 4.5  # faster ones wrap round
    lost_share: float = 0.0
    has_x: bool = True
    has_doppler: bool = True

    @classmethod
    def random(cls, rng: Rng) -> "Board":
        """Out-of-box firmware with or without clutter removal, or people tracking."""
        kind = rng.choice(["static", "moving", "tracking"], p=[0.38, 0.12, 0.5])
        fine = kind == "tracking"
        wraps = not fine and rng.random() < 0.65
        blind = fine and rng.random() < 0.35
        at_rest = {"static": (0.2, 0.8), "moving": (0.003, 0.1), "tracking": (0.08, 0.7)}[str(kind)]
        return cls(
            frame_s=rng.choice([0.1, 0.055, 0.033], p=[0.6, 0.3, 0.1]) if not blind else 0.1,
            points=_between(rng, 6, 60) if fine else _between(rng, 4, 30),
            at_rest=_between(rng, *at_rest) if not blind else rng.uniform(0.4, 1),
            fading=rng.uniform(0, 1.6 if fine and not blind else 0.5),
            contrast=rng.uniform(0.5, 2.2),
            patchiness=rng.uniform(0.1, 1.1),
            static=kind == "static",
            leaks=kind == "static" and wraps and rng.random() < 0.5,
            across_deg=_between(rng, 1, 4 if fine else 7),
            up_deg=_between(rng, 1, 5) if fine else _between(rng, 2.5, 10),
            wild_share=rng.uniform(0, 0.05 if fine else 0.25),
            range_step_m=rng.uniform(0.04, 0.09),
            speed_step_mps=0.07 if fine else 0.12 if wraps else rng.uniform(0.12, 0.36),
            top_speed_mps=0.97 if wraps else rng.uniform(2.2, 5),
            lost_share=rng.uniform(0, 0.4) * (rng.random() < 0.5 and not fine),
            has_x=not (blind and rng.random() < 0.7),
            has_doppler=not blind and rng.random() > 0.03,
        )

    def report(
        self, live: Echoes, fixed: Echoes, mounting: Mounting, frames: int, rng: Rng
    ) -> list[Chunk]:
        """The stream. Furniture's echoes are steady, so they are spared the angles' errors."""
        echoes = Echoes.joined([live, fixed])
        erring = np.arange(len(echoes.frame)) < len(live.frame)
        steps = np.rint(
            echoes.speed_mps / self.speed_step_mps + erring * rng.normal(0, 0.17, len(erring))
        )
        if not self.static:
            steps = np.where(steps == 0, rng.choice([-1, 1], len(steps)), steps)
        top = round(self.top_speed_mps / self.speed_step_mps)
        wrapped = (steps + top) % (2 * top) - top
        place_m = self._sensed(echoes.place_m, mounting, erring, wrapped != steps, rng)
        snr_db = np.rint(echoes.snr_db + rng.normal(0, 2.5, len(steps)) * erring)
        points = np.column_stack([place_m, wrapped * self.speed_step_mps, snr_db])
        frame = echoes.frame
        if self.leaks:
            still = (steps == 0) & (snr_db > 11)
            shift = np.outer(np.linalg.norm(place_m[still], axis=1), [0, 0, 0.05, 0, 0])
            shift[:, DOPPLER] = self.speed_step_mps
            points = np.concatenate([points, points[still] + shift, points[still] - shift])
            frame = np.concatenate([frame, frame[still], frame[still]])
        points[:, [X] * (not self.has_x) + [DOPPLER] * (not self.has_doppler)] = np.nan
        order = np.argsort(frame, kind="stable")
        cuts = np.searchsorted(frame[order], np.arange(1, frames))
        lost = rng.random(frames) < self.lost_share
        lost[1:] &= ~lost[:-1]
        return [
            Gap(self.frame_s) if gone else Frame(own, self.frame_s)
            for own, gone in zip(np.split(points[order], cuts), lost, strict=False)
        ]

    def _sensed(
        self, place_m: Floats, mounting: Mounting, erring: Flags, wrapped: Flags, rng: Rng
    ) -> Floats:
        """A wrapped speed also spoils the angles, as the antennas take turns."""
        own = place_m - [0, 0, mounting.height_m]
        x, y, z = turned(own[None], np.radians(mounting.tilt_deg), (1, 2))[0].T
        range_m = np.sqrt(x * x + y * y + z * z)
        wild = rng.random(len(x)) < self.wild_share + wrapped * rng.uniform(0, 0.8)
        errors = rng.standard_t(rng.uniform(2.5, 6), (2, len(x))) * np.radians(
            [[self.across_deg], [self.up_deg]]
        )
        errors = erring * (0.6 * errors + wild * rng.normal(0, 0.45, (2, len(x))))
        across = np.arctan2(x, y) + errors[0]
        up = np.arcsin(z / np.maximum(range_m, 1e-3)) + errors[1]
        range_m = np.rint(range_m / self.range_step_m) * self.range_step_m
        ways = [np.cos(up) * np.sin(across), np.cos(up) * np.cos(across), np.sin(up)]
        return np.column_stack(ways) * range_m[:, None]
