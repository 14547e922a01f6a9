"""A real Home Assistant, with the shipped blueprint and a stand-in for the phone."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support import wait_for
from support.processes import Process
from support.scripted import Room

pytestmark = [pytest.mark.system, pytest.mark.timeout(600)]

CHECKOUT = Path(__file__).parents[2]
PYTHON = CHECKOUT / ".venv/home-assistant/venv/bin/python"
FALL, PROBLEM = "binary_sensor.test_fall", "binary_sensor.test_problem"
AT_REST = {
    FALL: "off",
    PROBLEM: "off",
    "binary_sensor.test_presence": "off",
    "binary_sensor.test_storage": "off",
    "binary_sensor.test_inactivity": "unknown",
    "sensor.test_activity": "empty",
    "sensor.test_problem_reason": "OK",
    "sensor.test_lost_frames": "0",
    "sensor.test_radar_reconnects": "0",
    "sensor.test_dropped_events": "0",
    "switch.test_pause": "off",
    "number.test_confirmation_delay": "1",
    "number.test_sensitivity": "0",
    "button.test_acknowledge": "unknown",
    "button.test_test_alarm": "unknown",
}


class HomeAssistant:
    def __init__(self, folder, port):
        assert PYTHON.exists(), "run .ci/setup.d/home-assistant.sh"
        self._folder, self._port = folder, port
        (folder / "blueprints/automation").mkdir(parents=True)
        shutil.copy(
            CHECKOUT / "deploy/home-assistant/fall_alert.yaml", folder / "blueprints/automation"
        )
        inputs = {"fall": FALL, "problem": PROBLEM, "acknowledge": "button.test_acknowledge"}
        inputs |= {"notify": "notify.phone", "repeat_min": 1, "grace_min": 1}
        inputs |= {"inactivity": ["binary_sensor.test_inactivity"]}
        automation = {"use_blueprint": {"path": "fall_alert.yaml", "input": inputs}}
        (folder / "configuration.yaml").write_text(yaml.dump({"automation": [automation]}))

    def start(self, boot_delay_s=0):
        program = [PYTHON, CHECKOUT / "tests/support/home_assistant_main.py"]
        self.process = Process(
            self._folder, self._port, boot_delay_s, program=program, stdin=subprocess.PIPE
        )
        wait_for(lambda: self.said("started"), lambda: self.process.output, 180)

    def stop(self):
        self.process.popen.stdin.close()
        assert self.process.wait() == 0, self.process.output
        assert self.said("warning") == []

    def said(self, key):
        lines = self.process.output.splitlines()
        return [
            said for line in lines if line.startswith("{") and key in (said := json.loads(line))
        ]

    def states(self):
        latest = {said["entity"]: said["state"] for said in self.said("entity")}
        return {entity: state for entity, state in latest.items() if state and ".test_" in entity}

    def wait(self, entity, value, key="state"):
        wait_for(
            lambda: self.states().get(entity, {}).get(key) == value,
            lambda: f"{entity} {value}: {self.states().get(entity)} {self.said('warning')}",
        )

    def notified(self, words, times=1):
        def found():
            notes = [said["notification"] for said in self.said("notification")]
            return [note for note in notes if words in note["title"] + note["message"]][times - 1 :]

        return wait_for(found, lambda: f"{words!r} on the phone: {self.said('warning')}", 150)[-1]

    def send(self, **order):
        print(json.dumps(order), file=self.process.popen.stdin, flush=True)

    def call(self, service, entity, **data):
        self.send(service=service, data={"entity_id": entity, **data})


@pytest.fixture
def room(tmp_path, broker):
    with Room(tmp_path) as room:
        room.start(broker.url, "--confirm-delay-s", 1)
        yield room


@pytest.fixture
def home(tmp_path, broker, room):
    home = HomeAssistant(tmp_path / "home", broker.port)
    try:
        home.start()
        home.wait("sensor.test_activity", "empty")
        yield home
    finally:
        home.process.kill()


def test_every_entity_works_and_the_device_can_be_removed(home, room, broker, radarhar):
    for entity, value in AT_REST.items():
        home.wait(entity, value)
    assert set(home.states()) == {*AT_REST, "event.test_event", "sensor.test_frame_rate"}
    wait_for(lambda: home.states()["sensor.test_frame_rate"]["state"].isdigit(), "a frame rate")

    home.call("switch.turn_on", "switch.test_pause")
    home.wait("switch.test_pause", "on")
    home.call("switch.turn_off", "switch.test_pause")
    home.wait("event.test_event", "resumed", "event_type")
    home.call("number.set_value", "number.test_sensitivity", value=-2)
    home.wait("number.test_sensitivity", "-2.0")
    home.call("number.set_value", "number.test_confirmation_delay", value=2)
    home.wait("number.test_confirmation_delay", "2")

    home.call("button.press", "button.test_test_alarm")
    home.notified("TEST")
    room.show("fall")  # a real fall during a test
    note = home.notified("Someone has fallen")
    assert note["title"] == "Simulated: Fall in test"
    home.wait("event.test_event", "fall_confirmed", "event_type")
    home.send(event="mobile_app_notification_action", data=note["data"]["actions"][0])
    home.wait(FALL, "off")
    home.notified("was acknowledged")

    room.service.stop()
    home.wait(FALL, "unavailable")
    assert radarhar("remove", "--name", "test", "--broker", broker.url).wait() == 0
    wait_for(lambda: not home.states(), lambda: f"no entity: {home.states()}")
    home.stop()


def test_a_fall_during_a_restart_is_repeated_and_a_blind_or_dead_sensor_is_too(home, room, broker):
    home.stop()
    room.show("fall")
    broker.subscribe().wait("fall", "ON")
    home.start(boot_delay_s=6)  # the alarm arrives before any automation listens
    home.notified("Someone has fallen")

    room.board.unplug()
    home.notified("cannot see")
    home.notified("Someone has fallen", times=2)
    room.service.kill()
    home.wait(PROBLEM, "unavailable")
    assert home.states()[FALL]["state"] == "on"
    home.notified("is offline")

    room.start(broker.url)
    home.wait(PROBLEM, "on")
    home.call("button.press", "button.test_acknowledge")
    home.wait(FALL, "off")
    home.stop()
