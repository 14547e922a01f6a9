"""Motion capture as the simulator's body: gaits to loop, and episodes labelled frame by frame.

An index gives one label a clip. Where each movement starts and ends is found from the joints.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from radarhar.errors import RecordingError
from radarhar.recordings.dataset import read_index
from radarhar.recordings.spectrogram import NPZ_ERRORS
from radarhar.simulator.body import Person
from radarhar.simulator.bvh import MAX_VALUE, read_bvh
from radarhar.simulator.gait import BRISK_MPS, STRIDE_POSES, Gait
from radarhar.simulator.motion import (
    FRAME_HZ,
    HEAD,
    JOINTS,
    L_ANKLE,
    NECK,
    PELVIS,
    R_ANKLE,
    Labels,
    Motion,
    Rng,
    ease,
    frames,
    heading,
    labelled,
    mirrored,
    sampled,
    smoothed,
    turned,
)
from radarhar.stream import Flags, Floats

EPISODES = ("sit", "squat", "bend", "jump", "lie", "other", "stumble")
REFERENCE_HEIGHT_M = 1.7
MIN_RATE_HZ = 5
_LEG_AND_TRUNK = 0.79  # of the height, as in the parametric body
_MOVING_MPS = 0.12
_FEET_TOGETHER_M = 0.1


@dataclass
class Library:
    """The clips of some subjects, all scaled to the reference height."""

    gaits: dict[str, list[Gait]] = field(default_factory=lambda: defaultdict(list))
    episodes: dict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def merged(cls, libraries: "list[Library]") -> "Library":
        whole = cls()
        for library in libraries:
            for name, gaits in library.gaits.items():
                whole.gaits[name] += gaits
            for name, clips in library.episodes.items():
                whole.episodes[name] += clips
        return whole

    def gait(self, activity: str, person: Person, rng: Rng) -> Gait:
        gait = self.gaits[activity][rng.integers(len(self.gaits[activity]))]
        size = person.height_m / REFERENCE_HEIGHT_M
        natural_mps = gait.speed_mps * size
        if activity == "walk":
            pace = min(rng.uniform(0.7, 1.1) * person.pace, BRISK_MPS / natural_mps)
        else:  # indoors, people jog more than they sprint
            pace = rng.uniform(min(1, max(0.6, 1.8 / natural_mps)), 1.05)
        mean = gait.stride_m.mean(axis=0)
        stride = size * (mean + (gait.stride_m - mean) * pace**0.7)
        return Gait(activity, stride, gait.period_s / pace**0.3, natural_mps * pace)

    def episode(self, kind: str, person: Person, rng: Rng, stay_s: float = 0.0) -> Motion:
        """One clip at the person's size and pace, with a stay at its lowest point."""
        position = self.episodes[kind][rng.integers(len(self.episodes[kind]))]
        if len(position) > (longest := frames(10)) and kind == "other":
            position = position[(start := rng.integers(len(position) - longest)) : start + longest]
        if rng.random() < 0.5:
            position = mirrored(position)
        pace = rng.uniform(0.85, 1.1) * (1 if kind == "jump" else person.pace**0.8)
        places = np.arange(0, len(position) - 1, pace)
        if stay_s and kind in ("sit", "squat", "lie"):
            lowest = int(position[:, PELVIS, 2].argmin() / pace)
            count = np.arange(len(places) + frames(stay_s), dtype=float)
            halt = ease((count - lowest + 5) / 10) - ease(
                (count - lowest - frames(stay_s) + 5) / 10
            )
            places = (np.cumsum(1 - halt) - 1) * pace
        position = sampled(position, places)
        return Motion(position * person.height_m / REFERENCE_HEIGHT_M, _label(kind, position))


def load_libraries(folder: Path) -> dict[str, Library]:
    """Each subject's clips, from a dataset folder of .npz or .bvh files."""
    libraries: dict[str, Library] = defaultdict(Library)
    for entry in read_index(folder):
        library = libraries[entry.subject or entry.path.stem]
        if entry.activity in ("walk", "run"):
            if gaits := list(_gaits(entry.activity, _load(entry.path))):
                library.gaits[entry.activity] += gaits
        elif entry.activity in EPISODES:
            library.episodes[entry.activity].append(_round_trip(_load(entry.path)))
    if not any(library.gaits or library.episodes for library in libraries.values()):
        raise RecordingError(f"{folder}: no usable clip of walk, run, {', '.join(EPISODES)}")
    return dict(libraries)


def _load(path: Path) -> Floats:
    """A clip at the simulator's rate and the reference height, on the floor, facing along x."""
    if path.suffix.lower() == ".bvh":
        position, rate_hz = read_bvh(path)
    else:
        try:
            with np.load(path) as clip:
                order = [list(clip["joints"]).index(joint) for joint in JOINTS]
                position, rate_hz = (
                    clip["position_m"][:, order].astype(float),
                    float(clip["rate_hz"]),
                )
        except NPZ_ERRORS as error:
            raise RecordingError(f"{path}: not a motion capture clip: {error}") from None
    if not rate_hz >= MIN_RATE_HZ:
        raise RecordingError(f"{path}: {rate_hz:g} frames a second, under {MIN_RATE_HZ}")
    if len(position) < 0.3 * rate_hz or not (np.abs(position) < MAX_VALUE).all():
        raise RecordingError(f"{path}: under 0.3 s of motion, or joints that are not numbers")
    position = smoothed(position, 0.025 * rate_hz)
    position = sampled(position, np.arange(0, len(position) - 1, rate_hz / FRAME_HZ))
    chain = position[:, [NECK, PELVIS, L_ANKLE - 1, L_ANKLE]]
    length = np.linalg.norm(np.diff(chain, axis=1), axis=2).sum(axis=1).mean()
    if length * MAX_VALUE <= np.abs(position).max():
        raise RecordingError(f"{path}: the skeleton has no size")
    position = position * (1.04 * _LEG_AND_TRUNK * REFERENCE_HEIGHT_M / length)
    position[..., 2] += 0.07 - np.quantile(position[:, [L_ANKLE, R_ANKLE], 2].min(axis=1), 0.1)
    return turned(position, -float(heading(position[0])))


def _gaits(activity: str, position: Floats) -> Iterator[Gait]:
    """Each step of a clip, with its mirror image, makes a stride."""
    course = np.unwrap(heading(position))
    apart = turned(position[:, [L_ANKLE]] - position[:, [R_ANKLE]], -smoothed(course, 10))[:, 0, 0]
    apart[[0, -1]] *= np.where(np.abs(apart[[0, -1]]) < _FEET_TOGETHER_M, -1, 1)
    crossings = np.flatnonzero(np.diff(apart > 0))  # a clip may be cut just as the feet pass
    for start, end in itertools.islice(itertools.pairwise(crossings), 4):
        step_s = (end - start) / FRAME_HZ
        travel = position[end, PELVIS, :2] - position[start, PELVIS, :2]
        speed = float(np.hypot(*travel)) / step_s
        bearing = np.arctan2(travel[1], travel[0])
        slow, fast = (0.25, 1.9) if activity == "walk" else (1.2, 4.5)
        if not (
            0.24 < step_s < 1.4 and slow < speed < fast and np.cos(bearing - course[start]) > 0.85
        ):
            continue
        progress = np.linspace(0, 1, STRIDE_POSES // 2 + 1)
        step = sampled(position, start + progress * (end - start)) - position[start, PELVIS] * [
            1,
            1,
            0,
        ]
        step = turned(step, -bearing)
        step[..., 0] -= progress[:, None] * speed * step_s
        step += (mirrored(step[0]) - step[-1]) * progress[:, None, None]
        stride = np.concatenate([step[:-1], mirrored(step[:-1])])
        stride = smoothed(np.tile(stride, (3, 1, 1)), 0.7)[STRIDE_POSES:-STRIDE_POSES]
        yield Gait(activity, stride, 2 * step_s, speed)


def _round_trip(position: Floats) -> Floats:
    """A clip that starts or ends down gets its own reverse, so as to start and end standing."""
    down = position[:, PELVIS, 2] < 0.42 * REFERENCE_HEIGHT_M
    if down[0]:
        position = np.concatenate([position[::-1], position])
        down = np.concatenate([down[::-1], down])
    if down[-1]:
        position = np.concatenate([position, position[::-1]])
    up = np.flatnonzero(position[:, PELVIS, 2] > position[:, PELVIS, 2].max() - 0.3)
    return smoothed(position[up[0] : up[-1] + 1], 0.8)


def _widened(flags: Flags, seconds: float) -> Flags:
    return np.asarray(smoothed(np.pad(flags * 1.0, 1), seconds * FRAME_HZ / 2)[1:-1] > 0.03)


def _label(kind: str, position: Floats) -> Labels:
    velocity = np.gradient(smoothed(position, 3), axis=0) * FRAME_HZ
    activity = labelled("still", len(position))
    activity[_widened(np.linalg.norm(velocity, axis=2).max(axis=1) > 2 * _MOVING_MPS, 0.2)] = (
        "other"
    )
    travel = np.linalg.norm(smoothed(velocity[:, PELVIS, :2], 15), axis=1)
    height, rise = position[:, PELVIS, 2], velocity[:, PELVIS, 2]
    if kind in ("sit", "other", "stumble"):
        activity[_widened((travel > 0.5) & (height > 0.8), 0.2)] = "walk"
    if kind in ("sit", "squat", "lie"):
        for name, sign in (("stand_up", 1), ("sit_down" if kind == "sit" else "squat", -1)):
            moving = np.pad(sign * rise > 0.06, 1)
            for start, end in np.flatnonzero(np.diff(moving)).reshape(-1, 2):
                if abs(height[end - 1] - height[start]) > 0.18:
                    before, after = (12, 3) if sign > 0 else (3, 12)  # the trunk leans and returns
                    lean = kind == "sit"
                    activity[max(0, start - before * lean) : end + after * lean] = name
    elif kind == "bend":
        head = position[:, HEAD, 2]
        activity[_widened(head < head.max() - 0.15, 0.3)] = "bend"
    elif kind == "jump":
        activity[_widened(np.abs(rise) > 0.6, 0.5)] = "jump"
    return activity
