"""What the pipeline reports. Times are seconds on the stream's own clock."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias


@dataclass(frozen=True)
class Bin:
    """The verdict on 0.2 s of signal. All but the time is None where the radar gave no data."""

    time_s: float
    activity: str | None
    confidence: float | None
    present: bool | None


class Stage(StrEnum):
    SUSPECTED = "suspected"
    CLEARED = "cleared"
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class Fall:
    """A fall reached a stage. `number` counts the stream's falls from 1."""

    time_s: float
    stage: Stage
    number: int


Event: TypeAlias = Bin | Fall
