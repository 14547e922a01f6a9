"""A status LED, a buzzer or relay, and an acknowledge button. They need no network."""

import contextlib
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import gpiozero

from radarhar.errors import SettingsError
from radarhar.service.config import Config
from radarhar.service.messages import Action, Command, Notice, State

BOUNCE_S = 0.05
# The LED's period and the share of it that it is lit. The loop itself does the blinking, so an
# LED that stays lit or dark means a dead sensor.
ALARM, PROBLEM, PAUSED, WATCHING = (0.25, 0.5), (1.0, 0.5), (4.0, 0.9), (4.0, 0.1)


def led_is_lit(state: State, now_s: float) -> bool:
    calm = PAUSED if state.paused else WATCHING
    period_s, share = ALARM if state.alarm else PROBLEM if state.problem else calm
    return now_s % period_s < period_s * share


class GpioOutput:
    def __init__(self, config: Config, obey: Callable[[Command], None]) -> None:
        self._config, self._devices = config, contextlib.ExitStack()
        self._led = self._open(gpiozero.LED, "led_pin")
        self._buzzer = self._open(
            gpiozero.Buzzer, "buzzer_pin", active_high=not config.buzzer_active_low
        )
        if button := self._open(gpiozero.Button, "button_pin", bounce_time=BOUNCE_S):
            button.when_pressed = lambda: obey(Command(Action.ACKNOWLEDGE, by="button"))

    def update(self, state: State, notices: Sequence[Notice]) -> None:
        if self._led:
            self._led.value = led_is_lit(state, time.monotonic())
        if self._buzzer:
            self._buzzer.value = state.alarm is not None

    def close(self) -> None:
        self._devices.close()

    def _open(self, kind: Any, key: str, **options: object) -> Any:
        if (pin := getattr(self._config, key)) is None:
            return None
        try:
            with warnings.catch_warnings(action="ignore"):  # one for each back end that it tries
                return self._devices.enter_context(kind(pin, **options))
        except Exception as error:  # each back end has errors of its own
            self.close()
            raise SettingsError(
                f"{key} {pin} cannot be used: {error} It needs a Raspberry Pi, python3-lgpio, "
                "and a user in the group 'gpio'"
            ) from None
