"""Follows up to three people from above, and keeps each one's latest points.

It is quick to follow anything, even a fan or a cat: the model says which tracks are people.
"""

import math
from collections import deque

import numpy as np

from radarhar.frontend.points.clutter import WEIGHT, WIDTH
from radarhar.stream import BIN_S, BINS_PER_S, Floats, Place, X, Y, Z

SLOTS = 3
POINTS = 32  # kept of each person, however long it takes a sparse radar to give them
AGE = WIDTH  # a kept point's last column, in bins

GATE_M = 1.15  # reaches both ends of someone who has fallen
PULL_M = 0.5  # the width of the kernel that weighs points near a track
APART_M, MERGE_M = 1.3, 0.45  # the nearest that a new track starts, and that two are kept
BODY_M = 0.5
START_BINS, START_WEIGHT, START_POINTS = 4, 2.5, 96
GHOST_SHARE = 0.5  # an echo behind someone who moves must be this strong beside them to count
TRAVEL_M = 0.7  # going this far from where one stood ends a rest
PATIENCE = 10  # a track outlives its points by this many times as long as it had rested
LIFE_S = (2.0, 3600.0)
LOW_M, LOW_LIFE_S = 0.55, 600.0  # someone on the floor may give no points at all
ALIVE_S = 600.0  # with no movement for this long, a track no longer shields its place from the map
RECENT_POINTS = 12  # enough for a steady height


class Track:
    def __init__(self, points: Floats) -> None:
        self.x_m, self.y_m = (float(mean) for mean in points[:, :Z].mean(axis=0))
        self.velocity_mps = (0.0, 0.0)
        self.cloud: Floats = np.zeros((0, WIDTH + 1))  # newest first
        self.fresh = 0  # points in the latest bin
        self.strength = float(points[:, WEIGHT].sum()) / START_BINS  # weight a bin, of late
        self.height_m = self.top_m = self.spread_m = 0.0
        self.lift_m = 0.0  # what the check of the mounting adds to those
        self.unseen_bins = 0
        self.motionless_bins = math.inf
        self._rest_m, self._rested_bins = (self.x_m, self.y_m), 0
        self._keep(points)

    @property
    def speed_mps(self) -> float:
        return math.hypot(*self.velocity_mps)

    @property
    def range_m(self) -> float:
        return math.hypot(self.x_m, self.y_m)

    @property
    def life_s(self) -> float:
        """How long it waits for more points: someone who walked away is gone, but not a sleeper."""
        rested_s = (self._rested_bins - self.unseen_bins) * BIN_S
        down = self.height_m < LOW_M and len(self.cloud) == POINTS
        return min(max(PATIENCE * rested_s, LIFE_S[0], LOW_LIFE_S * down), LIFE_S[1])

    @property
    def place(self) -> Place:
        heights_m = self.height_m + self.lift_m, self.top_m + self.lift_m
        return Place(self.x_m, self.y_m, *heights_m, self.unseen_bins * BIN_S)

    def coast(self) -> None:
        self.x_m += self.velocity_mps[0] * BIN_S
        self.y_m += self.velocity_mps[1] * BIN_S
        self.cloud[:, AGE] += 1
        self.fresh = 0
        self.unseen_bins += 1
        self.motionless_bins += 1
        self._rested_bins += 1

    def take(self, points: Floats, pull: Floats) -> None:
        """An alpha-beta filter, which trusts a bin as far as it has points."""
        total = float(np.add.reduce(pull))
        self.strength += (total - self.strength) / BINS_PER_S
        trust, dx, dy = total / (total + 1), 0.0, 0.0
        if total:
            x_m, y_m = (pull @ points[:, :Z] / total).tolist()
            dx, dy = trust * (x_m - self.x_m), trust * (y_m - self.y_m)
            self._keep(points)
        self.x_m, self.y_m = self.x_m + 0.85 * dx, self.y_m + 0.85 * dy
        kept, gain = 0.7 + 0.28 * trust, 0.4 / BIN_S
        vx, vy = self.velocity_mps
        self.velocity_mps = (kept * vx + gain * dx, kept * vy + gain * dy)
        if math.dist((self.x_m, self.y_m), self._rest_m) > TRAVEL_M:
            self._rest_m, self._rested_bins = (self.x_m, self.y_m), 0

    def _keep(self, points: Floats) -> None:
        self.fresh, self.unseen_bins = len(points), 0
        moving = points[:, WEIGHT] == 1
        if np.count_nonzero(moving) >= 2:
            self.motionless_bins = 0
        if len(points) > POINTS:  # an even sample, of the moving ones where there are enough
            pool = points.compress(moving, 0) if np.count_nonzero(moving) >= POINTS // 2 else points
            points = pool[np.arange(min(POINTS, len(pool))) * len(pool) // min(POINTS, len(pool))]
        older = self.cloud[: POINTS - len(points)]
        self.cloud = np.zeros((len(points) + len(older), WIDTH + 1))
        self.cloud[: len(points), :WIDTH], self.cloud[len(points) :] = points, older
        heights = sorted(self.cloud[: max(len(points), RECENT_POINTS), Z].tolist())
        self.height_m, self.top_m = heights[len(heights) // 2], heights[len(heights) * 9 // 10]
        self.spread_m = heights[len(heights) * 3 // 4] - heights[len(heights) // 4]


class Follower:
    def __init__(self) -> None:
        self._slots: list[Track | None] = [None] * SLOTS
        self._strays = deque[Floats](maxlen=START_BINS)

    @property
    def tracks(self) -> list[Track]:
        return [track for track in self._slots if track]

    @property
    def leader(self) -> Track | None:
        return max(self.tracks, key=lambda track: track.strength, default=None)

    def people_m(self) -> list[tuple[float, float]]:
        return [(t.x_m, t.y_m) for t in self.tracks if t.motionless_bins * BIN_S < ALIVE_S]

    def update(self, points: Floats) -> list[Track | None]:
        """Take a bin's points. A track keeps its slot for life."""
        if tracks := self.tracks:
            for track in tracks:
                track.coast()
            centres = np.array([(track.x_m, track.y_m) for track in tracks])
            apart = np.hypot(points[:, X] - centres[:, X, None], points[:, Y] - centres[:, Y, None])
            nearest, least = apart.argmin(axis=0), apart.min(axis=0)
            nearest[least >= GATE_M] = -1
            pull = points[:, WEIGHT] * np.exp(-0.5 * (least / PULL_M) ** 2)
            for number, track in enumerate(tracks):
                own = nearest == number
                track.take(points.compress(own, 0), pull[own])
            points = points.compress(least > APART_M, 0)
            self._slots = [t if t and not self._has_ended(t) else None for t in self._slots]
        self._strays.append(points[:: 1 + len(points) * START_BINS // START_POINTS])
        if len(points):
            self._start()
        return self._slots.copy()

    def _has_ended(self, track: Track) -> bool:
        if track.unseen_bins * BIN_S > track.life_s:
            return True
        return any(
            math.dist((track.x_m, track.y_m), (other.x_m, other.y_m)) < MERGE_M
            and other.strength > track.strength
            and not (track.height_m < LOW_M and other.height_m > LOW_M + 0.3)  # a passer-by
            for other in self.tracks
        )

    def _start(self) -> None:
        strays = np.concatenate(self._strays)
        if strays[:, WEIGHT].sum() < START_WEIGHT:
            return
        place = strays[:, X] + 1j * strays[:, Y]
        together = np.abs(place[:, None] - place) < BODY_M
        weights = together @ strays[:, WEIGHT]
        best = weights.argmax()
        rate = weights[best] / len(self._strays)
        ahead = [track.strength for track in self.tracks if track.range_m < abs(place[best])]
        if weights[best] < START_WEIGHT or rate < GHOST_SHARE * max(ahead, default=0):
            return
        worth = [_worth(track) for track in self._slots]
        if min(worth) < rate / 2:
            self._slots[worth.index(min(worth))] = Track(strays[together[best]][::-1])
            self._strays.clear()
            self._strays.extend([strays[:0]] * (START_BINS // 2))


def _worth(track: Track | None) -> float:
    """What a newcomer must beat to take this slot. Someone who went down keeps theirs."""
    if track is None:
        return -1
    down = track.height_m < LOW_M and track.motionless_bins * BIN_S < ALIVE_S
    return track.strength + 100 * (down and len(track.cloud) == POINTS)
