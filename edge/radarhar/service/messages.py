"""What the service tells its outputs, and what they may ask of it."""

import itertools
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Protocol

import msgspec


class EventType(StrEnum):
    ACTIVITY = "activity"
    FALL_SUSPECTED = "fall_suspected"
    FALL_CLEARED = "fall_cleared"
    FALL_CONFIRMED = "fall_confirmed"
    FALL_ACKNOWLEDGED = "fall_acknowledged"
    FALL_IGNORED = "fall_ignored"
    PROBLEM = "problem"
    PROBLEM_CLEARED = "problem_cleared"
    INACTIVITY = "inactivity"
    INACTIVITY_CLEARED = "inactivity_cleared"
    PAUSED = "paused"
    RESUMED = "resumed"


class Notice(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One message on the `event` topic. docs/event.schema.json describes it."""

    id: str
    time: str
    event_type: EventType
    name: str
    simulated: bool
    activity: str | None = None
    confidence: float | None = None
    alarm_id: str | None = None
    test: bool | None = None
    by: str | None = None
    reason: str | None = None


class Alarm(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    time: str  # when it reached its present stage
    test: bool = False
    simulated: bool = False


class Notices:
    """Gives events their id and time, and collects them until they are taken."""

    def __init__(self, name: str, *, simulated: bool) -> None:
        self.simulated = simulated
        self._name = name
        self._run = secrets.token_hex(6)  # so ids never repeat, whatever the clock or the disk do
        self._count = itertools.count(1)
        self.waiting: list[Notice] = []

    def new_id(self) -> str:
        return f"{self._run}-{next(self._count)}"

    def add(self, event_type: EventType, **details: Any) -> None:
        details = {"id": self.new_id(), "simulated": self.simulated, **details}
        notice = Notice(time=timestamp(), event_type=event_type, name=self._name, **details)
        self.waiting.append(notice)

    def take(self) -> list[Notice]:
        taken, self.waiting = self.waiting, []
        return taken


def timestamp() -> str:
    """The service's only use of the wall clock. It is a label: nothing is timed or sorted by it."""
    return datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True, kw_only=True)
class State:
    """All that is true now. None is unknown."""

    activity: str | None
    present: bool | None
    alarm: Alarm | None  # confirmed, and not yet acknowledged
    problem: str | None  # why the sensor cannot see
    starting: bool  # too early to say whether there is a problem
    inactive: bool | None
    paused: bool
    confirm_delay_s: float
    sensitivity: int


class Action(StrEnum):
    """Each value is also the topic that asks for it."""

    ACKNOWLEDGE = "acknowledge"
    TEST = "test"
    PAUSE = "pause/set"
    CONFIRM_DELAY = "confirm_delay_s/set"
    SENSITIVITY = "sensitivity/set"


@dataclass(frozen=True)
class Command:
    action: Action
    value: str = "PRESS"
    by: str = "mqtt"


class Output(Protocol):
    def update(self, state: State, notices: Sequence[Notice]) -> None:
        """Called many times a second, from the processing loop, so it must never wait."""

    def close(self) -> None: ...
