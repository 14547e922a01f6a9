"""`radarhar run` between a pseudo-terminal and a real Mosquitto, with a scripted model."""

import itertools
import json
import socket
from pathlib import Path
from unittest import mock

import jsonschema
import numpy as np
import pytest

from radarhar.service.config import load
from radarhar.service.loop import Service
from support import wait_for
from support.scripted import ScriptedModel

SCHEMA = Path(__file__).parents[2] / "docs/event.schema.json"
QUICK = ("--confirm-delay-s", 1)


def watching(room, broker, *flags):
    heard = broker.subscribe()
    room.start(broker.url, *flags)
    heard.wait("activity", "empty")
    return heard


def test_a_walk_and_a_fall_reach_the_topics_of_the_contract(room, broker):
    heard = watching(room, broker, *QUICK)
    room.show("walk")
    heard.wait("activity", "walk")
    room.show("fall")
    confirmed = heard.wait_event("fall_confirmed")
    heard.wait("activity", "still")
    heard.wait("problem", "OFF")
    kept = broker.retained()
    assert [kept[topic] for topic in ("availability", "presence", "fall")] == ["online", "ON", "ON"]
    assert json.loads(kept["alarm"])["id"] == confirmed["alarm_id"]
    assert "lost_frames" in json.loads(kept["health"])
    assert "event" not in kept

    heard.send("acknowledge", confirmed["alarm_id"])
    heard.wait("fall", "OFF")
    heard.wait_event("fall_acknowledged")
    stages = [event["event_type"] for event in heard.events() if "alarm_id" in event]
    assert stages == ["fall_suspected", "fall_confirmed", "fall_acknowledged"]
    for event in heard.events():
        jsonschema.validate(event, json.loads(SCHEMA.read_text()))
        assert event["simulated"]


def test_a_stopped_sensor_leaves_no_empty_room_behind(room, broker):
    watching(room, broker)
    assert room.service.stop() == 0
    kept = broker.retained()
    assert (kept["availability"], kept["problem"]) == ("offline", "ON")
    assert (kept["activity"], kept["presence"]) == ("None", "None")


def test_a_missing_port_is_a_problem_until_it_appears(room, broker):
    room.board.unplug()
    heard = broker.subscribe()
    room.start(broker.url).says(f"cannot open {room.board.link}: it does not exist")
    heard.wait("problem", "ON")
    assert "does not exist" in heard.wait_event("problem")["reason"]
    assert (heard.values("activity"), heard.values("presence")) == (["None"], ["None"])
    assert heard.values("problem") == ["ON"]
    room.board.plug_in()
    heard.wait("problem", "OFF")
    heard.wait("activity", "empty")


def test_a_fall_while_the_broker_is_down_arrives_later_and_outlives_the_process(room, broker):
    broker.kill()
    service = room.start(broker.url, *QUICK)
    service.says(f"the broker {broker.url}: connection refused")
    room.show("fall")
    service.says("Fall confirmed")
    service.kill()
    assert "Traceback" not in service.output

    broker.start()
    heard = broker.subscribe()
    room.move_clock(-86_400)
    room.start(broker.url)
    confirmed = heard.wait_event("fall_confirmed")
    assert heard.values("fall") == ["ON"]
    assert confirmed["alarm_id"] in service.output
    room.show("walk")
    wait_for(lambda: heard.events()[-1].get("activity") == "walk", "a walk")
    before = heard.events()[: heard.events().index(confirmed) + 1]
    assert [event["time"] for event in before] == sorted(event["time"] for event in before)
    assert heard.events()[-1]["time"] < before[0]["time"]  # the order is not the clock's


def test_a_suspected_fall_survives_a_kill_and_a_silent_radar(room, broker):
    heard = watching(room, broker, "--confirm-delay-s", 600)
    room.show("fall")
    suspected = heard.wait_event("fall_suspected")
    room.service.kill()
    heard.wait("availability", "offline")
    room.board.unplug()
    room.start(broker.url, *QUICK)
    assert heard.wait_event("fall_confirmed")["alarm_id"] == suspected["alarm_id"]


def test_the_alarm_and_discovery_come_back_when_the_broker_or_home_assistant_restarts(room, broker):
    heard = watching(room, broker)
    heard.send("test", "PRESS")
    heard.wait("fall", "ON")
    discovery = "homeassistant/device/radarhar_test/config"
    heard.client.publish("homeassistant/status", "online")
    wait_for(lambda: len(heard.values(discovery)) == 2, "discovery again")
    broker.kill()
    broker.start()
    wait_for(lambda: broker.retained().get("availability") == "online", "the sensor")
    assert broker.retained()["fall"] == "ON"
    assert discovery in broker.retained()


def test_retained_and_senseless_commands_change_nothing(room, broker):
    broker.subscribe().send("pause/set", "ON", retain=True)
    heard = watching(room, broker)
    heard.send("test", "PRESS")
    for topic in ("acknowledge", "pause/set", "sensitivity/set", "confirm_delay_s/set"):
        for payload in (b"\xff\xfe\x00", b"", b"nan", b"9" * 1_000_000):
            heard.send(topic, payload)
    heard.send("sensitivity/set", "2")
    heard.wait("sensitivity", "2")
    assert [heard.last(t) for t in ("fall", "pause", "confirm_delay_s")] == ["ON", "OFF", "10"]


def test_settings_persist(room, broker):
    heard = watching(room, broker)
    heard.send("confirm_delay_s/set", "25")
    heard.wait("confirm_delay_s", "25")
    room.service.kill()
    heard.wait("availability", "offline")
    room.start(broker.url)
    heard.wait("availability", "online")
    assert heard.values("confirm_delay_s") == ["10", "25", "25"]


def test_a_damaged_state_file_loses_neither_detection_nor_the_retained_alarm(room, broker):
    heard = watching(room, broker, *QUICK)
    room.show("fall")
    alarm_id = heard.wait_event("fall_confirmed")["alarm_id"]
    room.service.kill()
    heard.wait("availability", "offline")
    (room.folder / "state/test.sqlite").write_bytes(b"not a database" * 1000)
    room.start(broker.url).says("is damaged")
    room.show("walk")
    heard.wait("activity", "walk")
    heard.wait("fall", "ON")
    assert json.loads(heard.last("alarm"))["id"] == alarm_id


@pytest.mark.parametrize(
    ("attribute", "fault", "reason"),
    [
        ("codes", lambda: np.full((32, 2), 512), "do not change"),
        ("codes", itertools.cycle(np.arange(500, 692).reshape(3, 32, 2)).__next__, "frozen"),
        ("codes", lambda: np.random.default_rng().integers(0, 2, (32, 2)) * 1023, "saturated"),
        ("keep", lambda sequence: sequence % 2, "frames are lost"),
        ("keep", lambda sequence: False, "no data"),
    ],
)
def test_blindness_is_named_and_clears_by_itself(room, broker, attribute, fault, reason):
    heard = watching(room, broker)
    healthy = getattr(room.board, attribute)
    setattr(room.board, attribute, fault)
    wait_for(lambda: reason in str(json.loads(heard.last("health"))["problem"]), reason)
    assert [heard.last(t) for t in ("problem", "activity", "presence")] == ["ON", "None", "None"]
    setattr(room.board, attribute, healthy)
    heard.wait("problem", "OFF")
    heard.wait("activity", "empty")


def test_systemd_hears_from_the_loop_with_no_radar_and_no_broker(room, broker, tmp_path):
    broker.kill()
    room.board.unplug()
    address = f"radarhar-test-{broker.port}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{address}")
        systemd.settimeout(60)
        room.start(broker.url, env={"NOTIFY_SOCKET": f"@{address}", "WATCHDOG_USEC": 400_000})
        assert b"READY=1" in systemd.recv(1000)
        while b"does not exist" not in (said := systemd.recv(1000)) or b"refused" not in said:
            pass
        assert all(b"WATCHDOG=1" in systemd.recv(1000) for _ in range(3))


def test_a_second_sensor_of_the_same_name_is_refused(room, broker):
    watching(room, broker)
    with room.service:
        second = room.start(broker.url)
        assert second.wait() == 1
    assert (
        second.output == "Error: a sensor named test is running already. Give each its own name\n"
    )


def test_a_refused_start_leaves_nothing_on_the_broker(room, broker):
    assert room.start(broker.url, "--http", "0.0.0.0:0").wait() == 1
    assert broker.retained() == {}


def test_an_output_that_fails_loses_no_alarm(room, broker, tmp_path, caplog):
    heard, broken = broker.subscribe(), mock.Mock(**{"update.side_effect": OSError})
    flags = {"name": "test", "port": str(room.board.link), "broker": broker.url}
    config = load(None, flags | {"state_dir": tmp_path / "state", "confirm_delay_s": 0})
    room.show("fall")
    with Service(config, model=ScriptedModel(tmp_path / "scene")) as service:
        service.attach(broken)
        wait_for(lambda: service.turn() or heard.last("fall") == "ON")
    assert caplog.text.count("Mock failed") == 1
