"""Turns a model's probabilities into steady activity, presence and fall stages.

Pure logic: it reads no clock but the stream's, and does no I/O.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from radarhar.errors import SettingsError
from radarhar.events import Bin, Event
from radarhar.stream import BINS_PER_S
from radarhar.tracker.activity import NO_MOVEMENT, SteadyActivity
from radarhar.tracker.falls import FallStages


@dataclass(frozen=True, kw_only=True)
class TrackerSettings:
    presence_hold_s: float = 30.0  # a CW radar cannot see a person at rest
    confirm_delay_s: float = 10.0
    fall_threshold: float = 0.7  # lower finds more falls, and more false ones

    def __post_init__(self) -> None:
        limits = {
            "presence_hold_s": (0, 86_400),
            "confirm_delay_s": (0, 600),
            "fall_threshold": (0.05, 0.99),
        }
        problems = [
            f"{name} is {getattr(self, name):g}: it must be from {low} to {high}"
            for name, (low, high) in limits.items()
            if not low <= getattr(self, name) <= high
        ]
        if problems:
            raise SettingsError("; ".join(problems))


class Tracker:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings  # may be replaced while it runs
        self.falls = FallStages()
        self._steady = SteadyActivity()
        self._waiting: Mapping[str, float] | None = None
        self._bins = 0
        self._present_until_s = -1.0

    def update(self, probabilities: Mapping[str, float] | None, now_s: float) -> list[Event]:
        """Take the next bin: its activities' probabilities, or None if the radar did not see it.

        `now_s` is how far the stream has come, which is later than the bin by the look-ahead.
        A bin is reported once the one after it is in.
        """
        events = self.flush(probabilities)
        self._waiting = probabilities
        if probabilities is None:
            self._steady = SteadyActivity()
            events.append(Bin(self._next_time_s(), None, None, None))
        return events + self.falls.update(
            probabilities,
            now_s,
            threshold=self.settings.fall_threshold,
            confirm_delay_s=self.settings.confirm_delay_s,
        )

    def flush(self, following: Mapping[str, float] | None = None) -> list[Event]:
        """Report the bin that is waiting, if any."""
        waiting, self._waiting = self._waiting, None
        if waiting is None:
            return []
        time_s = self._next_time_s()
        present = time_s < self._present_until_s or self.falls.person_is_down
        activity, confidence = self._steady.choose(waiting, following or waiting, present=present)
        if activity not in NO_MOVEMENT or self.falls.person_is_down:
            self._present_until_s = time_s + self.settings.presence_hold_s
            present = True
        if activity in NO_MOVEMENT:
            activity = "still" if present else "empty"
        return [Bin(time_s, activity, confidence, present)]

    def _next_time_s(self) -> float:
        self._bins += 1
        return (self._bins - 1) / BINS_PER_S
