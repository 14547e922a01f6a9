"""The point-cloud front end: frames in, each followed person's latest points out."""

from typing import ClassVar

import numpy as np

from radarhar.frontend.points import cloud
from radarhar.frontend.points.clutter import WIDTH, Clutter
from radarhar.frontend.points.following import SLOTS, Follower
from radarhar.frontend.points.mounting import HeightCheck, Room
from radarhar.settings import RadarSettings
from radarhar.stream import BINS_PER_S, Chunk, Features, Floats, Frame, Gap, Place

TICKS_PER_S = 1_000_000  # a whole-number clock, so that a frame's bin never depends on rounding
BIN_TICKS = TICKS_PER_S // BINS_PER_S
BRIDGE_TICKS = TICKS_PER_S // 2  # lost frames for this long do not count as blindness
MAX_BIN_POINTS = 4000  # the busiest firmware gives 800 a frame

_Bin = tuple[cloud.Rows, list[Place | None], bool, bool]
_NO_POINTS = np.zeros((0, WIDTH))


class PointFrontEnd:
    """Gives int8 [bins, 3 people, 33 rows, 8]. `cloud` describes the rows."""

    sensor: ClassVar[str] = "points"
    # A model file repeats these. Raise the version when the features' meaning changes.
    settings: ClassVar[dict[str, float]] = {
        "version": 1,
        "points": cloud.POINTS,
        "columns": cloud.COLUMNS,
    }

    def __init__(self, radar: RadarSettings) -> None:
        self._room = Room(radar)
        self.height = HeightCheck(self._room.height_m)
        self.points: Floats = _NO_POINTS  # the last bin's, in the room's axes, without clutter
        self._clutter, self._follower = Clutter(), Follower()
        self._slice_ticks = round(radar.slice_s * TICKS_PER_S)
        self._frames: list[tuple[int, Floats]] = []
        self._board_tracks: Floats | None = None
        self._now = self._bin_start = self._seen_until = 0

    @property
    def problem(self) -> str | None:
        return self._room.problem or self.height.problem

    def process(self, chunk: Chunk) -> Features:
        """The bins that this chunk completes."""
        if not isinstance(chunk, Frame | Gap):
            raise TypeError("a point-cloud pipeline takes Frame and Gap, not I/Q")
        ticks = round(chunk.seconds * TICKS_PER_S)
        if isinstance(chunk, Frame):
            self._frames.append((self._now, chunk.points))
            self._board_tracks = chunk.tracks
            self._seen_until = self._now + ticks + BRIDGE_TICKS
        self._now += ticks
        bins = []
        while self._now >= self._bin_start + BIN_TICKS:
            bins.append(self._close_bin())
        return _features(bins) if bins else _NOTHING

    def finish(self) -> Features:
        """The last, partial bin of a recording, if at least half of it is there."""
        held = self._now - self._bin_start
        return _features([self._close_bin()]) if held >= BIN_TICKS // 2 else _NOTHING

    def _close_bin(self) -> _Bin:
        frames, self._frames = self._frames, []
        seen = self._bin_start < self._seen_until
        self._bin_start += BIN_TICKS
        if not seen:
            self.points = _NO_POINTS
            return np.zeros((SLOTS, *cloud.SHAPE), np.int8), [None] * SLOTS, False, False
        if frames:
            newest = [points for at, points in frames if frames[-1][0] - at < self._slice_ticks]
            sensed, room = self._room.place(np.concatenate(newest)[:MAX_BIN_POINTS])
            self.points = self._clutter.remove(sensed, room, self._follower.people_m())
        else:
            self.points = _NO_POINTS
        tracks = self._follower.update(self.points)
        if leader := self._follower.leader:
            self.height.watch(leader)
        for track in self._follower.tracks:
            track.lift_m = self.height.lift_m(track)
        places = [track.place if track else None for track in tracks]
        return cloud.encode(tracks), places, True, not leader and self._board_holds_someone()

    def _board_holds_someone(self) -> bool:
        """People tracking remembers a sleeper who gave no points since this stream began."""
        return self._board_tracks is not None and len(self._room.place(self._board_tracks)[0]) > 0


def _features(bins: list[_Bin]) -> Features:
    rows, places, seen, held = zip(*bins, strict=True)
    return Features(np.array(rows), np.array(seen), places, held)


_NOTHING = Features(np.zeros((0, SLOTS, *cloud.SHAPE), np.int8), np.zeros(0, bool))
