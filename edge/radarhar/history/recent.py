"""The last few minutes, in memory: the raw stream, and each bin as the page draws it."""

import dataclasses
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from radarhar.events import Bin, Event
from radarhar.frontend.points.mounting import Room
from radarhar.settings import RadarSettings
from radarhar.stream import (
    BIN_S,
    BINS_PER_S,
    DOPPLER,
    RATE_HZ,
    Band,
    Chunk,
    Features,
    Frame,
    Gap,
    duration_s,
)

KEPT_S = 300
MAX_RAW_BYTES = 8_000_000  # five minutes of I/Q; a busy point cloud gets less
DRAWN_POINTS = 150  # in a bin
# Bins are dated by the stream's clock, which is steered towards the wall clock.
STEER_PER_S, MAX_STEER = 0.1, 0.05  # a board's clock is within a few percent
BEHIND_S, AHEAD_S = 10.0, 600.0  # beyond these it is set. Only a fast replay runs far ahead


class View(msgspec.Struct, kw_only=True, omit_defaults=True):
    number: int
    time: float  # seconds since 1970
    seen: bool
    spectrum: bytes = b""  # int8 [frames, speeds]
    points: bytes = b""  # int16 [points, x y z speed] in cm and cm/s, in the room's axes
    people: list[tuple[float, float, float]] = []  # x, y and top, in metres
    activity: str | None = None  # once it has been decided


@dataclass(frozen=True)
class Excerpt:
    views: list[View]
    chunks: list[Chunk]
    band: Band | None
    radar: RadarSettings


class Recent:
    """The processing loop writes it. Any thread may call `views`."""

    def __init__(self, sensor: str, radar: RadarSettings) -> None:
        self.radar = radar
        self.now = time.time()
        self.bins = 0
        self._room = Room(dataclasses.replace(radar, ignore=())) if sensor == "points" else None
        self._views = deque[View](maxlen=KEPT_S * BINS_PER_S)
        self._raw = deque[tuple[float, Chunk]]()
        self._band: Band | None = None
        self._frames: list[Frame] = []
        self._decided: list[tuple[View, str | None]] = []
        self._stream_s, self._bytes = 0.0, 0

    def hear(self, chunk: Chunk) -> None:
        if isinstance(chunk, Band):
            self._band = chunk
            return
        if isinstance(chunk, Frame):
            self._frames.append(chunk)
        self._raw.append((self._stream_s, chunk))
        self._stream_s += duration_s(chunk)
        self._bytes += _size(chunk)
        while self._raw and (
            self._bytes > MAX_RAW_BYTES or self._raw[0][0] < self._stream_s - KEPT_S
        ):
            self._bytes -= _size(self._raw.popleft()[1])

    def see(self, features: Features, events: Sequence[Event]) -> None:
        for row, seen in enumerate(features.seen.tolist()):
            view = View(number=self.bins, time=self._tick(), seen=seen)
            if self._room:
                places = filter(None, features.places[row])
                view.points = self._points(self._room)
                view.people = [
                    (round(p.x_m, 2), round(p.y_m, 2), round(p.top_m, 2)) for p in places
                ]
            elif seen:
                view.spectrum = features.values[row].tobytes()
            self._views.append(view)
            self.bins += 1
        for event in events:
            if isinstance(event, Bin):
                back = self.bins - round(event.time_s * BINS_PER_S)
                if 0 < back <= len(self._views):
                    self._decided.append((self._views[-back], event.activity))

    def settle(self, *, blind: bool) -> list[View]:
        """The bins decided since the last call. What a blind sensor decided is not believed."""
        decided, self._decided = self._decided, []
        for view, activity in decided:
            view.activity = None if blind else activity
        return [view for view, _ in decided]

    def views(self, first: int = 0) -> list[View]:
        views = list(self._views)
        return views[max(0, first - views[0].number) :] if views else []

    def excerpt(self, first: int, end: int) -> Excerpt | None:
        """As much of these bins as is still here."""
        raw = list(self._raw)
        oldest_s = raw[0][0] if raw else self._stream_s
        views = [v for v in self.views(first) if v.number < end and v.number * BIN_S >= oldest_s]
        if not views:
            return None
        start_s, end_s = views[0].number * BIN_S, (views[-1].number + 1) * BIN_S
        parts = (_part(chunk, start_s - at_s, end_s - at_s) for at_s, chunk in raw)
        return Excerpt(views, [part for part in parts if part is not None], self._band, self.radar)

    def forget(self) -> None:
        self._views.clear()
        self._raw.clear()
        self._decided, self._bytes = [], 0

    def _tick(self) -> float:
        behind_s = time.time() - self.now
        if not -AHEAD_S < behind_s < BEHIND_S:
            self.now, behind_s = self.now + behind_s, 0.0
        start = self.now
        self.now += BIN_S * (1 + min(max(behind_s * STEER_PER_S, -MAX_STEER), MAX_STEER))
        return round(start, 2)

    def _points(self, room: Room) -> bytes:
        frames, self._frames = self._frames, []
        if not frames:
            return b""
        points = room.place(np.concatenate([frame.points for frame in frames]))[1]
        drawn = points[:: len(points) // DRAWN_POINTS + 1, : DOPPLER + 1]
        return (np.nan_to_num(drawn).clip(-300, 300) * 100).astype("<i2").tobytes()


def _size(chunk: Chunk) -> int:
    array = chunk.points if isinstance(chunk, Frame) else chunk
    return array.nbytes if isinstance(array, np.ndarray) else 0


def _part(chunk: Chunk, from_s: float, to_s: float) -> Chunk | None:
    """What lies between these times, counted from the chunk's start."""
    from_s, to_s = max(from_s, 0), min(to_s, duration_s(chunk))
    if to_s <= from_s:
        return None
    if isinstance(chunk, np.ndarray):
        return chunk[round(from_s * RATE_HZ) : round(to_s * RATE_HZ)]
    return Frame(chunk.points, to_s - from_s) if isinstance(chunk, Frame) else Gap(to_s - from_s)
