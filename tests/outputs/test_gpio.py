"""The pins are gpiozero's mock ones, and no broker is running."""

import dataclasses

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from radarhar.errors import SettingsError
from radarhar.outputs.gpio import GpioOutput, led_is_lit
from radarhar.service.config import Config
from radarhar.service.loop import Service
from radarhar.service.messages import Alarm
from radarhar.service.sensor import Memory, Sensor
from radarhar.tracker import Tracker, TrackerSettings
from support import free_port, wait_for
from support.scripted import Room, ScriptedModel


@pytest.fixture
def pins(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    yield Device.pin_factory
    Device.pin_factory.reset()


@pytest.mark.parametrize("active_low", [False, True])
def test_a_fall_sounds_the_buzzer_until_the_button_is_pressed(tmp_path, pins, active_low):
    config = Config(
        name="test",
        port=str(tmp_path / "radar"),
        broker=f"mqtt://127.0.0.1:{free_port()}",
        state_dir=tmp_path,
        led_pin=17,
        buzzer_pin=27,
        buzzer_active_low=active_low,
        button_pin=22,
        tracker_settings=TrackerSettings(confirm_delay_s=1),
    )
    with (
        Room(tmp_path, 4) as room,
        Service(config, model=ScriptedModel(tmp_path / "scene")) as service,
    ):

        def until(pin, level):
            wait_for(lambda: service.turn() or pins.pin(pin).state == level, f"pin {pin}")

        assert pins.pin(27).state == active_low
        room.show("fall")
        until(27, not active_low)
        until(17, True)
        until(17, False)
        pins.pin(22).drive_low()
        until(27, active_low)


def test_each_state_blinks_in_its_own_way_and_none_is_steady():
    calm = Sensor(Config(name="test"), Tracker(TrackerSettings()), Memory()).state
    changes = [{}, {"paused": True}, {"problem": "blind"}, {"alarm": Alarm(id="a", time="")}]
    patterns = {
        tuple(led_is_lit(dataclasses.replace(calm, **change), tick / 25) for tick in range(100))
        for change in changes
    }
    assert [set(pattern) for pattern in patterns] == [{False, True}] * 4


def test_a_computer_without_pins_gets_a_message_that_names_the_key(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", None)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "absent")
    with pytest.raises(SettingsError, match="buzzer_pin 27 cannot be used"):
        GpioOutput(Config(name="test", buzzer_pin=27), print)
