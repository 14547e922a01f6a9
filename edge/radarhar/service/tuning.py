"""The settings that can be changed over MQTT, and that persist."""

import dataclasses
import math
from typing import Annotated

import msgspec

from radarhar.errors import SettingsError
from radarhar.tracker import TrackerSettings

SENSITIVITY_STEPS = 3  # either side of 0, which is the configured threshold
ODDS_PER_STEP = 1.6  # three steps take a threshold of 0.7 to 0.36 or 0.91
THRESHOLD_RANGE = (0.05, 0.99)
DELAY_RANGE_S = (0, 600)


class Tuning(msgspec.Struct, frozen=True, kw_only=True):
    sensitivity: Annotated[int, msgspec.Meta(ge=-SENSITIVITY_STEPS, le=SENSITIVITY_STEPS)] = 0
    confirm_delay_s: Annotated[float, msgspec.Meta(ge=0, le=DELAY_RANGE_S[1])] | None = None
    in_place_of_s: float | None = None  # the configured delay

    def after_restart(self, configured: TrackerSettings) -> "Tuning":
        """The later change wins: an edit of the configured delay ends the one set over MQTT."""
        edited = self.in_place_of_s != configured.confirm_delay_s
        return Tuning(sensitivity=self.sensitivity) if edited else self

    def apply(self, configured: TrackerSettings, usual_threshold: float) -> TrackerSettings:
        settings = configured
        if self.confirm_delay_s is not None:
            settings = dataclasses.replace(settings, confirm_delay_s=self.confirm_delay_s)
        if self.sensitivity:
            threshold = settings.fall_threshold or usual_threshold
            odds = threshold / (1 - threshold)
            odds /= ODDS_PER_STEP**self.sensitivity
            low, high = THRESHOLD_RANGE
            threshold = min(max(odds / (1 + odds), low), high)
            settings = dataclasses.replace(settings, fall_threshold=threshold)
        return settings

    def with_delay(self, text: str, configured: TrackerSettings) -> "Tuning":
        return msgspec.structs.replace(
            self,
            confirm_delay_s=_number("confirm_delay_s", text, *DELAY_RANGE_S),
            in_place_of_s=configured.confirm_delay_s,
        )

    def with_sensitivity(self, text: str) -> "Tuning":
        steps = _number("sensitivity", text, -SENSITIVITY_STEPS, SENSITIVITY_STEPS)
        return msgspec.structs.replace(self, sensitivity=round(steps))


def _number(name: str, text: str, low: float, high: float) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        raise SettingsError(f"{name} is {text!r}: it must be a number from {low} to {high}")
    return value
