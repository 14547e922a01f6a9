"""An alarm's life: suspected, then cleared or confirmed, then acknowledged."""

import logging

import msgspec

from radarhar.events import Fall, Stage
from radarhar.service.messages import Alarm, EventType, Notices, timestamp
from radarhar.tracker import Tracker

TEST_ALARM_S = 300.0  # a forgotten test must not keep `fall` ON, where it would hide a real one

log = logging.getLogger(__name__)


class OpenAlarms(msgspec.Struct, frozen=True, kw_only=True):
    suspected: Alarm | None = None
    resumed: bool = False  # the suspected fall has been through a restart already
    raised: Alarm | None = None


class Alarms:
    def __init__(self, tracker: Tracker, notices: Notices, saved: OpenAlarms) -> None:
        self._tracker, self._notices = tracker, notices
        self.raised: Alarm | None = None
        self._suspected, self._resumed = saved.suspected, saved.resumed
        self._suspected_s = self._raised_s = 0.0
        self.restore(saved.raised)
        if self._suspected and self._resumed:
            self._confirm()  # a device that keeps restarting would never finish the wait
        elif self._suspected:
            self._resumed = True
            tracker.falls.suspect(0.0)

    @property
    def open(self) -> OpenAlarms:
        return OpenAlarms(suspected=self._suspected, resumed=self._resumed, raised=self.raised)

    def restore(self, alarm: Alarm | None) -> None:
        """Take up an alarm that an earlier run raised."""
        if alarm and not self.raised:
            self.raised = alarm
            self._tracker.falls.person_is_down |= not alarm.test

    def take(self, fall: Fall, *, paused: bool, blind: bool) -> None:
        if fall.stage is Stage.SUSPECTED:
            if not paused and not self._suspected:
                self._suspected, self._suspected_s = self._new(), fall.time_s
                self._report(EventType.FALL_SUSPECTED, self._suspected)
        elif fall.stage is Stage.CONFIRMED:
            if self._suspected or not paused:
                self._confirm()
            else:
                self._notices.add(EventType.FALL_IGNORED, reason="the alarm is paused")
                self._tracker.falls.acknowledge()
        elif self._suspected and blind:  # a broken signal can look like walking
            self._tracker.falls.suspect(self._suspected_s)
        elif self._suspected:
            self._report(EventType.FALL_CLEARED, self._suspected)
            self._suspected, self._resumed = None, False

    def acknowledge(self, which: str, *, by: str) -> None:
        """`which` is PRESS, the alarm's id, or the id of one of its events."""
        alarm = self.raised
        if not alarm or not (which.upper() == "PRESS" or f"{which}.".startswith(f"{alarm.id}.")):
            log.info("Nothing to acknowledge: %r is not a raised alarm", which)
            return
        self.raised = None
        self._report(EventType.FALL_ACKNOWLEDGED, alarm, by=by)
        if not alarm.test:
            self._tracker.falls.acknowledge()

    def test(self, now_s: float) -> None:
        if self.raised:
            log.info("No test alarm: alarm %s is still raised", self.raised.id)
            return
        self.raised, self._raised_s = self._new(test=True), now_s
        self._report(EventType.FALL_CONFIRMED, self.raised)

    def advance(self, now_s: float) -> None:
        if self.raised and self.raised.test and now_s - self._raised_s >= TEST_ALARM_S:
            self._report(EventType.FALL_CLEARED, self.raised)
            self.raised = None

    def _new(self, *, test: bool = False) -> Alarm:
        notices = self._notices
        return Alarm(id=notices.new_id(), time=timestamp(), test=test, simulated=notices.simulated)

    def _confirm(self) -> None:
        self.raised = msgspec.structs.replace(self._suspected or self._new(), time=timestamp())
        self._suspected, self._resumed = None, False
        self._report(EventType.FALL_CONFIRMED, self.raised)

    def _report(self, event_type: EventType, alarm: Alarm, by: str | None = None) -> None:
        """The id follows from the alarm's, so a stage that is reached twice reads as a repeat."""
        self._notices.add(
            event_type,
            id=f"{alarm.id}.{event_type.removeprefix('fall_')}",
            alarm_id=alarm.id,
            test=alarm.test,
            simulated=alarm.simulated,
            by=by,
        )
