"""Follows the broker, and keeps the board and the log up to date."""

import itertools
import queue
import time

import msgspec
from paho.mqtt.client import Client

from radarhar.outputs.mqtt_link import Link
from radarhar.service.config import Config
from radarhar.service.messages import Notice
from radarhar.watch.board import MAX_SENSORS, Board, Row, acknowledge_topic, plain
from radarhar.watch.log import Log

VITAL = ("alarm", "fall", "availability", "problem")
KINDS = ("event", *VITAL, "health", "activity", "inactivity", "pause")
TURN_S = 0.1
SETTLE_S = 2.0  # after connecting, while the retained state comes in
# A broker drops what overflows a client's queue, 1,000 messages in Mosquitto. So kinds are asked
# for one by one, at QoS 0, which does not queue, and the vital ones are asked for again and again.
REFRESH_S = 2.5


class Snapshot(msgspec.Struct, frozen=True, kw_only=True):
    rows: list[Row]
    problem: str | None
    at_s: float


class Watcher:
    """Any thread may read `snapshot` and call `acknowledge`."""

    def __init__(self, config: Config, log: Log) -> None:
        self.snapshot = Snapshot(rows=[], problem="connecting", at_s=time.monotonic())
        self._link, self._log, self._board = Link(config), log, Board(self._log_event)
        self._client: Client | None = None
        self._wanted: list[str] = []
        self._vital = itertools.cycle(VITAL)
        self._asked_s = self._connected_s = 0.0
        self._logged: dict[str, tuple[str, str | None]] = {}
        self._presses = queue.SimpleQueue[tuple[str, str]]()

    def acknowledge(self, key: str, alarm_id: str | None) -> bool:
        """Whether that alarm is raised, and the request can go out."""
        raised = ((row.key, row.alarm_id) for row in self.snapshot.rows if row.status == "alarm")
        if possible := bool(self._client) and (key, alarm_id) in raised:
            self._presses.put((acknowledge_topic(key), alarm_id or "PRESS"))
        return possible

    def turn(self) -> list[Row]:
        """Returns the rows whose status has changed."""
        until_s = time.monotonic() + TURN_S
        while (now_s := time.monotonic()) < until_s:
            messages = self._link.poll(until_s - now_s)
            self._follow_link(now_s)
            for message in messages:
                self._board.take(
                    message.topic, bytes(message.payload), retained=message.retain, now_s=now_s
                )
        if self._client:
            self._send(self._client, now_s)
        crowded = (
            f"only the first {MAX_SENSORS} sensors are shown" if self._board.overflow else None
        )
        problem = None if self._client else self._link.problem or "connecting"
        rows = self._board.rows(now_s)
        self.snapshot = Snapshot(
            rows=rows, problem=problem or crowded or self._log.problem, at_s=now_s
        )
        settled = not self._client or now_s - self._connected_s > SETTLE_S
        return [row for row in rows if (settled or row.status == "alarm") and self._log_change(row)]

    def close(self) -> None:
        self._link.close()

    def _follow_link(self, now_s: float) -> None:
        if self._link.client is not self._client:
            self._client, self._wanted, self._connected_s = self._link.client, list(KINDS), now_s
            self._board.lose_broker()
            event = "broker_connected" if self._client else "broker_lost"
            self._log.add("", event, str(self._link.address), "", "", "")
            if self._client:
                self._client.subscribe("site/+/bridge")

    def _send(self, client: Client, now_s: float) -> None:
        while not self._presses.empty():
            client.publish(*self._presses.get(), qos=1)
        if self._wanted or now_s - self._asked_s > REFRESH_S:
            kind, self._asked_s = self._wanted.pop(0) if self._wanted else next(self._vital), now_s
            client.subscribe([(f"{site}radarhar/+/{kind}", 0) for site in ("", "site/+/")])

    def _log_change(self, row: Row) -> bool:
        if changed := self._logged.get(row.key) != (row.status, row.alarm_id):
            self._logged[row.key] = row.status, row.alarm_id
            detail = "" if row.status == "ok" else row.detail
            self._log.add(row.key, row.status, detail, row.alarm_id, "", row.simulated)
        return changed

    def _log_event(self, key: str, notice: Notice) -> None:
        details = (notice.reason, notice.by and f"by {notice.by}", notice.test and "test")
        cells = ", ".join(d for d in details if d), notice.alarm_id or "", notice.time
        self._log.add(key, notice.event_type.value, *map(plain, cells), notice.simulated)
