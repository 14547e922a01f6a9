"""The paper's input: 2 s windows of time slices, each slice the points of a few frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarhar.frontend.points.mounting import RANGE_M
from radarhar.simulator import scenes
from radarhar.simulator.echo import Mounting
from radarhar.simulator.motion import FRAME_HZ, Rng
from radarhar.simulator.point_board import Board
from radarhar.simulator.points import PointSite
from radarhar.simulator.postures import with_postures
from radarhar.stream import DOPPLER, POINT_COLUMNS, Floats, Frame, Z
from radarhar_training.points.radhar import FRAME_S, read_radhar

SLICE_FRAMES, WINDOW_SLICES, STRIDE_SLICES = 5, 12, 2  # RadHAR's 60 frames, with a stride of 10
SLICE_S = SLICE_FRAMES * FRAME_S
POOL = 64  # points kept of each slice
SAME_PLACE_M, STEADY_FRAMES = 0.04, 4
GHOST_M = 1.5  # above or below a radar at chest height
VALIDATE_ONE_IN = 8
DAY_APART_S = 6 * 3600
FIVE_CLASSES = ("walk", "stand", "run", "sit", "fall")
_MIX = {"walk": 2, "run": 2, "sit": 1.5, "stand": 1.5, "fall": 5}


@dataclass(frozen=True)
class Clip:
    """A stretch of one activity."""

    slices: Floats  # [slices, POOL, POINT_COLUMNS], moving points first, padded with NaN
    activity: str
    day: int = 0


@dataclass(frozen=True)
class Split:
    """Models are chosen by `validate`. `test` is only ever scored."""

    name: str
    train: list[Clip]
    validate: list[Clip]
    test: list[Clip]

    @classmethod
    def of(cls, name: str, known: Sequence[Clip], test: Sequence[Clip]) -> "Split":
        ordered = sorted(known, key=lambda clip: clip.activity)
        validate = ordered[VALIDATE_ONE_IN // 2 :: VALIDATE_ONE_IN] or ordered[:1]
        train = [clip for clip in ordered if not any(clip is other for other in validate)]
        return cls(name, train, validate, list(test))

    @property
    def labels(self) -> list[str]:
        return sorted({clip.activity for clip in (*self.train, *self.validate, *self.test)})


def sliced(frames: Sequence[Floats], rng: Rng) -> Floats:
    slices = np.full((len(frames) // SLICE_FRAMES, POOL, len(POINT_COLUMNS)), np.nan, np.float32)
    for number, own in enumerate(slices):
        points = _unsteady(frames[number * SLICE_FRAMES : (number + 1) * SLICE_FRAMES])
        points = rng.permutation(points)
        points = points[np.argsort(points[:, DOPPLER] == 0, kind="stable")[:POOL]]
        own[: len(points)] = points
    return slices


def _unsteady(frames: Sequence[Floats]) -> Floats:
    """A slice without its walls, which repeat. RadHAR's speeds, 0.6 m/s apart, cannot tell them."""
    points = np.concatenate(frames)
    place_m = points[:, :DOPPLER]
    repeats = (np.linalg.norm(place_m[:, None] - place_m, axis=2) < SAME_PLACE_M).sum(axis=1)
    steady = (repeats >= STEADY_FRAMES) & (points[:, DOPPLER] == 0)
    inside = (np.linalg.norm(place_m, axis=1) > RANGE_M[0]) & (np.abs(points[:, Z]) < GHOST_M)
    return points[inside & ~steady]


def radhar_splits(source: Path) -> list[Split]:
    """Its own Train and Test folders, then each day against the others."""
    rng = np.random.default_rng(0)
    takes = [(t.start_s, t.test, t.activity, sliced(t.frames, rng)) for t in read_radhar(source)]
    takes = sorted((t for t in takes if len(t[-1]) >= WINDOW_SLICES), key=lambda take: take[0])
    days = np.cumsum(np.diff([take[0] for take in takes], prepend=takes[0][0]) > DAY_APART_S)
    clips = [Clip(take[3], take[2], int(day)) for take, day in zip(takes, days, strict=True)]
    tested = [take[1] for take in takes]
    train, test = ([c for c, t in zip(clips, tested, strict=True) if t == s] for s in (False, True))
    splits = [Split.of("RadHAR, its Test folder", train, test)]
    for day in range(days[-1] + 1) if days[-1] else ():
        others, own = ([clip for clip in clips if (clip.day == day) == s] for s in (False, True))
        splits.append(Split.of(f"RadHAR, day {day + 1} held out", others, own))
    return splits


def simulated_split(people: int) -> Split:
    """A minute of each of some parametric people. A fifth of them are the test."""
    by_person = [_person(np.random.default_rng([6, number])) for number in range(people)]
    tested = max(1, people // 5)
    known, test = (
        [c for own in some for c in own] for some in (by_person[tested:], by_person[:tested])
    )
    return Split.of("The paper's five classes, simulated", known, test)


def _person(rng: Rng) -> list[Clip]:
    site = PointSite(mounting=Mounting(beam_up_deg=100), board=Board(frame_s=FRAME_S, points=8))
    motion = scenes.life(rng, 60, site.floor, mix=_MIX, stay_s=2)
    frames = [chunk.points for chunk in site.render([motion], rng) if isinstance(chunk, Frame)]
    slices = sliced(frames, rng)
    spans = [(s.start_s, s.end_s, s.activity) for s in with_postures(motion).spans()]
    spans = [span for span in spans if span[2] in FIVE_CLASSES[:-1]]
    spans += [
        (impact.time_s - 1.7, impact.time_s + 1.3, "fall")
        for impact in motion.impacts
        if impact.kind != "slump" and impact.time_s * FRAME_HZ > 100
    ]
    clips = [Clip(slices[round(a / SLICE_S) : round(b / SLICE_S)], name) for a, b, name in spans]
    return [clip for clip in clips if len(clip.slices) >= WINDOW_SLICES]
