"""What is known of every sensor. A sensor is `ok` only on recent, complete evidence."""

import contextlib
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from radarhar.service.config import NAME
from radarhar.service.messages import Alarm, EventType, Notice
from radarhar.service.sensor import AT_REST

# A sensor's topic, here or under a bridged site.
TOPIC = re.compile(rf"(?:site/({NAME.pattern})/)?(?:radarhar/({NAME.pattern})/)?(\w+)")
STATUSES = ("alarm", "blind", "offline", "inactive", "paused", "ok")  # most urgent first
SILENT_S = 45.0  # `health` comes every 10 s. A retained `online` can outlive its sensor
MAX_SENSORS = 10_000
MAX_PAYLOAD_BYTES = 4096
MAX_TEXT_CHARS = 200
SEEN_EVENTS = 20_000
_PLAIN = ("availability", "fall", "problem", "activity", "inactivity", "pause")


class _Health(msgspec.Struct):
    problem: str | None = None
    simulated: bool = False
    since_movement_s: float | None = None


class Row(msgspec.Struct, frozen=True, kw_only=True):
    key: str  # NAME, or SITE/NAME
    status: str
    detail: str
    alarm_id: str | None
    simulated: bool
    moving: bool
    moved_s: float | None  # when it last saw movement, on the caller's clock


@dataclass
class _Sensor:
    site: str
    heard_s: float
    topics: dict[str, str] = field(default_factory=dict)
    alarm: Alarm | None = None
    health: _Health = field(default_factory=_Health)
    moved_s: float | None = None


def plain(text: str) -> str:
    """Anyone on the broker may have written it, so it must not steer a terminal."""
    return "".join(c if c.isprintable() else " " for c in text[:MAX_TEXT_CHARS])


def acknowledge_topic(key: str) -> str:
    site, _, name = key.rpartition("/")
    return f"{f'site/{site}/' if site else ''}radarhar/{name}/acknowledge"


class Board:
    def __init__(self, on_event: Callable[[str, Notice], None]) -> None:
        self.overflow = False
        self._on_event = on_event
        self._sensors: dict[str, _Sensor] = {}
        self._bridges: dict[str, bool] = {}
        self._seen: dict[tuple[str, str], None] = {}

    def take(self, topic: str, payload: bytes, *, retained: bool, now_s: float) -> None:
        if not (match := TOPIC.fullmatch(topic)) or len(payload) > MAX_PAYLOAD_BYTES:
            return
        site, name, kind = match.groups("")
        key = f"{site}/{name}" if site else name
        if not name:
            if kind == "bridge" and (site in self._bridges or len(self._bridges) < MAX_SENSORS):
                self._bridges[site] = payload != b"0"
        elif not payload:
            if kind == "availability":  # `radarhar remove`
                self._sensors.pop(key, None)
        elif key not in self._sensors and len(self._sensors) >= MAX_SENSORS:
            self.overflow = True
        elif kind in (*_PLAIN, "alarm", "health", "event"):
            sensor = self._sensors.setdefault(key, _Sensor(site, now_s))
            sensor.heard_s = sensor.heard_s if retained else now_s
            with contextlib.suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                self._apply(key, sensor, kind, payload, now_s)

    def lose_broker(self) -> None:
        """Alarms stay, but every sensor must show again that it is there."""
        for sensor in self._sensors.values():
            sensor.topics.pop("availability", None)

    def rows(self, now_s: float) -> list[Row]:
        rows = [self._row(key, sensor, now_s) for key, sensor in self._sensors.items()]
        return sorted(rows, key=lambda row: (STATUSES.index(row.status), row.key))

    def _apply(self, key: str, sensor: _Sensor, kind: str, payload: bytes, now_s: float) -> None:
        if kind == "alarm":
            sensor.alarm = None
            sensor.alarm = msgspec.json.decode(payload, type=Alarm) if payload != b"{}" else None
        elif kind == "health":
            health = msgspec.json.decode(payload, type=_Health)
            if health.since_movement_s is not None and health != sensor.health:
                moved_s = now_s - health.since_movement_s
                sensor.moved_s = max(moved_s, sensor.moved_s or moved_s)
            sensor.health = health
        elif kind == "event":
            self._event(key, msgspec.json.decode(payload, type=Notice))
        else:
            text = plain(payload.decode(errors="replace"))
            if kind == "activity" and text != sensor.topics.get(kind) and _moving(sensor):
                sensor.moved_s = sensor.heard_s if text != "None" else sensor.moved_s
            sensor.topics[kind] = text

    def _event(self, key: str, notice: Notice) -> None:
        if notice.event_type is not EventType.ACTIVITY and (key, notice.id) not in self._seen:
            self._seen[key, notice.id] = None
            self._on_event(key, notice)
            if len(self._seen) > 2 * SEEN_EVENTS:
                self._seen = dict.fromkeys(itertools.islice(self._seen, SEEN_EVENTS, None))

    def _row(self, key: str, sensor: _Sensor, now_s: float) -> Row:
        status, detail = self._sight(sensor, now_s)
        moving, alarm = status in ("ok", "paused") and _moving(sensor), sensor.alarm
        if alarm or sensor.topics.get("fall") == "ON":
            also = f"; {status}: {detail}" if status in ("blind", "offline") else ""
            status, detail = "alarm", f"{'test alarm' if alarm and alarm.test else 'fall'}{also}"
        return Row(
            key=key,
            status=status,
            detail=detail,
            alarm_id=plain(alarm.id) if alarm else None,
            simulated=sensor.health.simulated or bool(alarm and alarm.simulated),
            moving=moving,
            moved_s=None if moving else sensor.moved_s,
        )

    def _sight(self, sensor: _Sensor, now_s: float) -> tuple[str, str]:
        topics = sensor.topics
        if not self._bridges.get(sensor.site, True):
            return "offline", "its site's bridge is down"
        if topics.get("availability") != "online":
            return "offline", "not connected" if "availability" in topics else "not heard from"
        if now_s - sensor.heard_s > SILENT_S:
            return "offline", "it has gone silent"
        if topics.get("problem") != "OFF" or "fall" not in topics:
            return "blind", plain(sensor.health.problem or "it has not said that it can see")
        if topics.get("inactivity") == "ON":
            return "inactive", "nobody has moved for a long time"
        if topics.get("pause") == "ON":
            return "paused", "its alarm is paused"
        return "ok", topics.get("activity", "").replace("None", "unknown")


def _moving(sensor: _Sensor) -> bool:
    return sensor.topics.get("activity", "None") not in (*AT_REST, "None")
