"""What the service knows: the pipeline's events and users' commands in, state and notices out.

It does no I/O, and its clock is the stream's.
"""

import dataclasses
import logging

import msgspec

from radarhar.errors import SettingsError
from radarhar.events import Bin, Event
from radarhar.service.alarms import Alarms, OpenAlarms
from radarhar.service.areas import Areas, Drawn
from radarhar.service.config import Config
from radarhar.service.messages import Action, Command, EventType, Notices, State
from radarhar.service.tuning import Tuning
from radarhar.stream import BIN_S
from radarhar.tracker import Tracker
from radarhar.tracker.activity import NO_MOVEMENT

AT_REST = (*NO_MOVEMENT, "stand", "sit", "lie")
# Real life brings a few changes of activity in quick succession; only flicker keeps them up.
CHANGES_AT_ONCE, CHANGES_PER_S = 5.0, 1.0
QUIET_STEP_S = 900  # time without movement is saved this coarsely, to spare the card

log = logging.getLogger(__name__)


class Memory(msgspec.Struct, frozen=True, kw_only=True):
    """What outlasts a restart. A pause does not: in doubt, the alarm is armed."""

    alarms: OpenAlarms = OpenAlarms()
    tuning: Tuning = Tuning()
    quiet_s: float = 0.0
    drawn: Drawn | None = None


class Sensor:
    def __init__(self, config: Config, tracker: Tracker, memory: Memory) -> None:
        self.notices = Notices(config.name, simulated=config.simulated)
        self.alarms = Alarms(tracker, self.notices, memory.alarms)
        self._config, self._tracker = config, tracker
        drawn = memory.drawn
        self._drawn = drawn if drawn and drawn.in_place_of == Areas.of(config) else None
        if self._drawn:
            log.info("Areas drawn on the page are in force: %s", self._drawn.areas)
        self._moved_s: float | None = None
        self._tune(memory.tuning.after_restart(config.tracker_settings))
        self._now_s = 0.0
        self._activity: str | None = None
        self._present: bool | None = None
        self._changes_left = CHANGES_AT_ONCE
        self._problem: str | None = None
        self._starting, self._blind = True, False
        self._paused_until_s: float | None = None
        self._quiet_s = memory.quiet_s
        self._inactive = self._quiet_too_long

    @property
    def state(self) -> State:
        return State(
            activity=self._activity,
            present=self._present,
            alarm=self.alarms.raised,
            problem=self._problem,
            starting=self._starting,
            inactive=self._inactive if self._config.inactivity_h else None,
            paused=self._paused_until_s is not None,
            confirm_delay_s=self._tracker.settings.confirm_delay_s,
            sensitivity=self._tuning.sensitivity,
        )

    @property
    def memory(self) -> Memory:
        quiet_s = self._quiet_s // QUIET_STEP_S * QUIET_STEP_S
        if self._inactive or not self._config.inactivity_h:
            quiet_s = self._config.inactivity_h * 3600
        return Memory(
            alarms=self.alarms.open, tuning=self._tuning, quiet_s=quiet_s, drawn=self._drawn
        )

    @property
    def areas(self) -> Areas:
        return self._drawn.areas if self._drawn else Areas.of(self._config)

    def since_movement_s(self) -> int | None:
        """None until this run has seen any."""
        return None if self._moved_s is None else round(self._now_s - self._moved_s)

    def draw(self, areas: Areas) -> None:
        self._drawn = Drawn(areas=areas, in_place_of=Areas.of(self._config))
        self._tune(self._tuning)

    def advance(self, now_s: float) -> None:
        self._now_s = now_s
        self.alarms.advance(now_s)
        if self._paused_until_s is not None and now_s >= self._paused_until_s:
            self._pause("OFF")

    def see(self, *, blindness: str | None, doubt: str | None = None) -> None:
        """Say why the signal is useless, or else why what is made of it may be wrong."""
        problem = blindness or doubt
        if problem and problem != self._problem:
            self.notices.add(EventType.PROBLEM, reason=problem)
        elif self._problem and not problem:
            self.notices.add(EventType.PROBLEM_CLEARED)
        self._problem, self._blind, self._starting = problem, bool(blindness), False
        if blindness:
            self._activity = self._present = None

    def take(self, event: Event) -> None:
        if not isinstance(event, Bin):
            self.alarms.take(event, paused=self._paused_until_s is not None, blind=self._blind)
        elif self._blind or event.activity is None:
            self._activity = self._present = None
        else:
            self._follow_activity(event)
            self._follow_quiet(event)

    def obey(self, command: Command) -> None:
        try:
            match command.action:
                case Action.ACKNOWLEDGE:
                    self.alarms.acknowledge(command.value, by=command.by)
                case Action.TEST if command.value.upper() == "PRESS":
                    self.alarms.test(self._now_s)
                case Action.PAUSE if command.value.upper() in ("ON", "OFF"):
                    self._pause(command.value.upper())
                case Action.CONFIRM_DELAY:
                    configured = self._config.tracker_settings
                    self._tune(self._tuning.with_delay(command.value, configured))
                case Action.SENSITIVITY:
                    self._tune(self._tuning.with_sensitivity(command.value))
                case _:
                    raise SettingsError(f"{command.action} does not take {command.value!r}")
        except SettingsError as error:
            log.warning("Command ignored: %s", error)

    def _follow_activity(self, seen: Bin) -> None:
        self._changes_left = min(CHANGES_AT_ONCE, self._changes_left + CHANGES_PER_S * BIN_S)
        if (seen.activity, seen.present) == (self._activity, self._present):
            return
        if self._changes_left >= 1:
            self._changes_left -= 1
            self._activity, self._present = seen.activity, seen.present
            confidence = round(seen.confidence or 0, 2)
            self.notices.add(EventType.ACTIVITY, activity=seen.activity, confidence=confidence)

    def _follow_quiet(self, seen: Bin) -> None:
        self._quiet_s = self._quiet_s + BIN_S if seen.activity in AT_REST else 0.0
        if not self._quiet_s:
            self._moved_s = self._now_s
        if self._inactive != self._quiet_too_long:
            self._inactive = not self._inactive
            if self._inactive:
                reason = f"nobody has moved for {self._config.inactivity_h:g} h"
                self.notices.add(EventType.INACTIVITY, reason=reason)
            else:
                self.notices.add(EventType.INACTIVITY_CLEARED)

    @property
    def _quiet_too_long(self) -> bool:
        return 0 < self._config.inactivity_h * 3600 <= self._quiet_s

    def _pause(self, switch: str) -> None:
        if (switch == "ON") != (self._paused_until_s is not None):
            self.notices.add(EventType.PAUSED if switch == "ON" else EventType.RESUMED)
        until_s = self._now_s + self._config.pause_min * 60
        self._paused_until_s = until_s if switch == "ON" else None

    def _tune(self, tuning: Tuning) -> None:
        settings = tuning.apply(self._config.tracker_settings, self._tracker.usual_threshold)
        self._tracker.settings = dataclasses.replace(settings, beds=self.areas.beds)
        self._tuning = tuning
