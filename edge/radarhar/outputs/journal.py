"""Logs alarms and problems. What someone does all day stays out of the log, and off the card."""

import logging
from collections.abc import Sequence

from radarhar.service.messages import EventType, Notice, State

WARNINGS = (EventType.FALL_CONFIRMED, EventType.PROBLEM, EventType.INACTIVITY)

log = logging.getLogger(__name__)


def describe(notice: Notice) -> str:
    title = notice.event_type.replace("_", " ").capitalize()
    detail = notice.reason or notice.alarm_id or notice.activity
    marks = [" (test)" if notice.test else "", " (simulated)" if notice.simulated else ""]
    return "".join([title, f": {detail}" if detail else "", *marks])


class Journal:
    def update(self, state: State, notices: Sequence[Notice]) -> None:
        for notice in notices:
            if notice.event_type is not EventType.ACTIVITY:
                level = logging.WARNING if notice.event_type in WARNINGS else logging.INFO
                log.log(level, "%s", describe(notice))

    def close(self) -> None:
        log.info("Stopped")
