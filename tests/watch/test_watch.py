import csv
import json
import os
import pty
import select
import subprocess
from pathlib import Path

from radarhar.watch.board import SILENT_S, Board
from support import wait_for
from support.mosquitto import Mosquitto
from support.processes import RADARHAR
from support.web import first_news, request, url_of

WELL = {"fall": "OFF", "problem": "OFF", "activity": "still", "availability": "online"}
FALLEN = WELL | {"alarm": '{"id": "a-1", "time": ""}', "fall": "ON"}


def board_of(**sensors):
    board = Board(lambda *_: None)
    for name, topics in sensors.items():
        for topic, text in topics.items():
            board.take(f"radarhar/{name}/{topic}", text.encode(), retained=True, now_s=0)
    return board


def test_alarms_come_first_and_only_full_recent_evidence_is_ok():
    board = board_of(
        a=WELL | {"health": '{"since_movement_s": 90}'},
        b=WELL | {"availability": "offline"},
        c=WELL | {"problem": "ON", "health": '{"problem": "\\u001b[2J"}'},
        d={"availability": "online", "health": "[" * 4000},
        e=FALLEN | {"availability": "offline"},
    )
    rows = board.rows(1)
    assert [f"{r.key} {r.status}" for r in rows] == [
        "e alarm",
        "c blind",
        "d blind",
        "b offline",
        "a ok",
    ]
    assert (rows[1].detail, rows[-1].moved_s) == (" [2J", -90)
    assert {row.status for row in board.rows(SILENT_S + 1)} == {"alarm", "offline"}


def test_the_terminal_acknowledges_by_number(tmp_path, broker):
    sensor, (ours, theirs), shown = broker.subscribe("hall"), pty.openpty(), bytearray()
    for topic, text in FALLEN.items():
        sensor.send(topic, text, retain=True)

    def screen():
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 4096))
        return shown

    command = [*RADARHAR, "watch", "--broker", broker.url, "--state-dir", tmp_path]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs) as watch:
        try:
            wait_for(lambda: b"1 ALARM    hall" in screen(), lambda: shown)
            os.write(ours, b"1\n")
            wait_for(lambda: screen() and sensor.last("acknowledge") == "a-1", lambda: shown)
        finally:
            watch.kill()
            os.close(ours)
            os.close(theirs)


def test_a_site_joins_through_the_example_bridge(tmp_path, broker, radarhar):
    example = (Path(__file__).parents[2] / "deploy/mosquitto-bridge.conf").read_text()
    bridge = example.replace("central.example:1883", f"127.0.0.1:{broker.port}")
    watch = radarhar("watch", "--broker", broker.url, "--http", 0)
    url = url_of(watch)

    def wait_row(status):
        wait_for(
            lambda: (
                [(r["key"], r["status"]) for r in first_news(url)["rows"]]
                == [("north/hall", status)]
            ),
            lambda: watch.output,
        )

    with Mosquitto(tmp_path, ["allow_anonymous false", bridge]) as site:
        sensor = site.subscribe("hall")
        for topic, text in FALLEN.items():
            sensor.send(topic, text, retain=True)
        watch.says("Watching")
        wait_row("alarm")
        assert request(f"{url}acknowledge", {"key": "north/hall", "alarm_id": "old"})[0] == 409
        assert request(f"{url}acknowledge", {"key": "north/hall", "alarm_id": "a-1"})[0] == 200
        sensor.wait("acknowledge", "a-1")
        event = {"id": "1", "time": "", "event_type": "problem", "name": "hall", "simulated": True}
        for _ in range(2):
            sensor.send("event", json.dumps(event | {"reason": "=1+1"}))
        for topic, text in (WELL | {"alarm": "{}"}).items():
            sensor.send(topic, text, retain=True)
        wait_row("ok")
        site.kill()
        wait_row("offline")
        watch.says("OFFLINE  north/hall")
        assert first_news(url)["rows"][0]["detail"] == "its site's bridge is down"
    assert radarhar("watch", "--export", tmp_path / "out.csv").wait() == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["detail"] for row in rows if row["event"] == "problem"] == ["'=1+1"]
    assert {"alarm", "offline"} <= {row["event"] for row in rows}
