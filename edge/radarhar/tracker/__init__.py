"""Turns a model's probabilities into steady activity, presence and fall stages.

Pure logic: it reads no clock but the stream's, and does no I/O.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from radarhar.errors import SettingsError
from radarhar.events import Bin, Event
from radarhar.settings import Box, bad_boxes, out_of_range
from radarhar.stream import BINS_PER_S, Place
from radarhar.tracker.activity import NO_MOVEMENT, POSTURES, SteadyActivity
from radarhar.tracker.falls import FallStages
from radarhar.tracker.people import People, Scene

# A CW radar of an unknown kind gives a real fall little confidence. The model cards say more.
FALL_THRESHOLDS = {"doppler": 0.3, "points": 0.7}


@dataclass(frozen=True, kw_only=True)
class TrackerSettings:
    presence_hold_s: float = 30.0  # a CW radar cannot see a person at rest
    confirm_delay_s: float = 10.0
    fall_threshold: float | None = None  # lower finds more, true and false; None: the sensor's own
    floor_delay_s: float = 60.0  # on the floor this long raises the alarm with no fall seen
    beds: tuple[Box, ...] = ()  # and sofas: lying down in these areas is no fall

    def __post_init__(self) -> None:
        limits = {
            "presence_hold_s": (0, 86_400),
            "confirm_delay_s": (0, 600),
            "fall_threshold": (0.05, 0.99),
            "floor_delay_s": (5, 3600),
        }
        if problems := out_of_range(self, limits) + bad_boxes("beds", self.beds):
            raise SettingsError("; ".join(problems))


class Tracker:
    def __init__(self, settings: TrackerSettings, sensor: str = "doppler") -> None:
        self.usual_threshold = FALL_THRESHOLDS[sensor]
        self.settings = settings  # may be replaced while it runs
        self.falls = FallStages()
        self._steady, self._people = SteadyActivity(), People()
        self._at_rest = "still"  # what someone is doing who is present but not seen
        self._waiting: Mapping[str, float] | None = None
        self._bins = 0
        self._present_until_s = -1.0

    @property
    def fall_threshold(self) -> float:
        return self.settings.fall_threshold or self.usual_threshold

    def update_people(
        self,
        verdicts: Sequence[Mapping[str, float]],
        places: Sequence[Place | None],
        now_s: float,
        *,
        held: bool = False,
    ) -> list[Event]:
        """`update`, for a radar that gives each person's probabilities and place.

        `held` is the board's own word that someone is there, which counts for presence alone.
        """
        if held:
            self._present_until_s = max(self._present_until_s, now_s)
        settings, down = self.settings, self.falls.person_is_down
        scene = self._people.update(
            verdicts, places, settings.beds, threshold=self.fall_threshold, someone_is_down=down
        )
        if "still" not in scene.probabilities and (down or self._at_rest == "still"):
            self._at_rest = "lie" if down else "other"
        events = self.update(scene.probabilities, now_s, scene)
        if scene.floor_s >= settings.floor_delay_s - 1e-6:
            events += self.falls.found_on_floor()
        return events

    def update(
        self, probabilities: Mapping[str, float] | None, now_s: float, scene: Scene | None = None
    ) -> list[Event]:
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
            threshold=self.fall_threshold,
            confirm_delay_s=self.settings.confirm_delay_s,
            landed=not scene or scene.landed,
            risen=bool(scene and scene.risen),
            on_floor=bool(scene and scene.floor_s),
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
            activity = self._at_rest if present else "empty"
        elif self._at_rest != "still":
            self._at_rest = POSTURES.get(activity, activity)
        return [Bin(time_s, activity, confidence, present)]

    def _next_time_s(self) -> float:
        self._bins += 1
        return (self._bins - 1) / BINS_PER_S
