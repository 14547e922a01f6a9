"""Notices, within three seconds, that the sensor cannot see, and says why."""

import dataclasses
import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from radarhar.drivers import Counters
from radarhar.frontend.doppler import FLAT_RANGE
from radarhar.stream import RATE_HZ, Chunk, Frame, Gap, Ints

CHECK_S = 0.25
WINDOW_S = 2.0
RECOVERY_S = 1.0  # of good signal, so that a marginal fault does not flicker
LOST_SHARE = 0.2  # of the frames; by then most 0.2 s bins have a hole
LOST_POINT_FRAMES_SHARE = 0.45  # real recordings that lose a third still read well
GAP_SHARE = 0.5  # of the time, whatever the cause
CLIPPED_SHARE = 0.3  # of the samples; someone passing close to the radar clips fewer
SLOW_PACE = 0.75  # seconds of signal a second; a board's clock is within a few percent
SLOW_S = 1.5  # a shorter stall is made up from the port's buffer
# A live converter has noise, so a whole second of it never equals an earlier second.
REPEAT_SAMPLES, KEPT_SAMPLES = RATE_HZ, 3 * RATE_HZ // 2
FROZEN_POINTS, FROZEN_POINTS_S = 3, 2.0  # one or two coarse points may well repeat; more do not


@dataclass(frozen=True)
class _Reading:
    now_s: float
    stream_s: float
    busy_s: float
    gap_s: float
    counters: Counters


class Blindness:
    def __init__(self, counters: Counters) -> None:
        self.reason: str | None = None
        self._counters = counters
        self._readings = deque[_Reading]()
        self._iq: list[Ints] = []
        self._points = b""
        self._busy_s = self._gap_s = self._same_points_s = 0.0
        self._faulty_s = self._on_pace_s = -math.inf

    def hear(self, chunk: Chunk) -> None:
        if isinstance(chunk, np.ndarray):
            self._iq.append(chunk)
        elif isinstance(chunk, Gap):
            self._gap_s += chunk.seconds
        elif isinstance(chunk, Frame):
            before, self._points = self._points, chunk.points.tobytes()
            same = len(chunk.points) >= FROZEN_POINTS and self._points == before
            self._same_points_s = self._same_points_s + chunk.seconds if same else 0.0

    def update(self, *, now_s: float, stream_s: float, busy_s: float, silence: str | None) -> None:
        """`busy_s` was spent processing since the last call; `silence` is the driver's problem."""
        self._busy_s += busy_s
        if silence:
            self.reason = silence
            self._faulty_s = -math.inf  # the driver has waited already
            self._readings.clear()
            self._iq.clear()
        elif not self._readings or now_s - self._readings[-1].now_s >= CHECK_S:
            counters = dataclasses.replace(self._counters)
            if fault := self._fault(_Reading(now_s, stream_s, self._busy_s, self._gap_s, counters)):
                self.reason, self._faulty_s = fault, now_s
            elif now_s - self._faulty_s >= RECOVERY_S:
                self.reason = None

    def _fault(self, new: _Reading) -> str | None:
        if not self._readings:
            self._on_pace_s = new.now_s
        self._readings.append(new)
        while len(self._readings) > 1 and new.now_s - self._readings[1].now_s >= WINDOW_S:
            self._readings.popleft()
        old = self._readings[0]
        frozen, slow = self._frozen(), self._slow(old, new)
        if new.now_s - old.now_s < WINDOW_S / 2:
            return None  # too little to judge by

        def gained(name: str) -> int:
            return getattr(new.counters, name) - getattr(old.counters, name)

        if gained("clipped_samples") > CLIPPED_SHARE * gained("samples"):
            return "the signal is saturated: lower the gain, or clear the space before the radar"
        if frozen or self._same_points_s >= FROZEN_POINTS_S:
            return "the signal is frozen: check the radar module's power and wires"
        share = LOST_SHARE if self._iq else LOST_POINT_FRAMES_SHARE
        lost = gained("lost_frames") > share * (gained("frames") + gained("lost_frames"))
        if lost or new.gap_s - old.gap_s > GAP_SHARE * (new.stream_s - old.stream_s):
            return "many frames are lost: check the cable and the power supply"
        if slow:
            return "processing is falling behind: the computer is too busy, or the board too slow"
        return None

    def _slow(self, old: _Reading, new: _Reading) -> bool:
        signal_s = new.stream_s - old.stream_s
        if signal_s >= SLOW_PACE * (new.now_s - old.now_s):
            self._on_pace_s = new.now_s
        return new.now_s - self._on_pace_s >= SLOW_S or new.busy_s - old.busy_s > signal_s

    def _frozen(self) -> bool:
        if not self._iq:
            return False
        iq = np.concatenate(self._iq)[-KEPT_SAMPLES:]
        self._iq = [iq]
        if len(iq) < KEPT_SAMPLES:
            return False
        repeats = iq[-REPEAT_SAMPLES:].tobytes() in iq[:-1].tobytes()
        return repeats or all(np.ptp(channel) <= FLAT_RANGE for channel in iq.T)
