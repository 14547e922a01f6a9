"""The service's settings, from flags and a TOML file. docs/configuration.md lists every key."""

import dataclasses
import difflib
import os
import re
import socket
import tomllib
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from radarhar.drivers import KINDS
from radarhar.errors import SettingsError
from radarhar.service.broker import Address
from radarhar.settings import RadarSettings, out_of_range
from radarhar.tracker import TrackerSettings
from radarhar.web.address import Listen

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # all that a topic, a file and Home Assistant accept
MAX_FILE_BYTES = 100_000
PINS = ("led_pin", "buzzer_pin", "button_pin")
_LIMITS = {
    "pause_min": (1, 720),
    "inactivity_h": (0, 720),
    "storage_mb": (10, 100_000),
    **dict.fromkeys(PINS, (0, 27)),
}


def _host_name() -> str:
    return socket.gethostname().partition(".")[0]


def _state_dir() -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.partition(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "radarhar"


@dataclass(frozen=True, kw_only=True)
class Config:
    """Each field is a key and a flag, as is each field of the two groups at the end."""

    radar: str = "sampler"
    port: str | None = None
    model: Path | None = None
    simulated: bool = False
    name: str = field(default_factory=_host_name)
    state_dir: Path = field(default_factory=_state_dir)

    broker: str = "mqtt://localhost:1883"
    username: str | None = None
    password_file: Path | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    home_assistant: bool = True
    discovery_prefix: str = "homeassistant"

    http: str | int | None = None
    http_password_file: Path | None = None
    storage_mb: float = 200.0

    pause_min: float = 30.0
    inactivity_h: float = 0.0  # 0: no such alert

    led_pin: int | None = None
    buzzer_pin: int | None = None
    buzzer_active_low: bool = False
    button_pin: int | None = None

    radar_settings: RadarSettings = field(default_factory=RadarSettings)
    tracker_settings: TrackerSettings = field(default_factory=TrackerSettings)

    def __post_init__(self) -> None:
        if problems := [*self._problems(), *self._connection_problems()]:
            raise SettingsError("; ".join(problems))

    @property
    def address(self) -> Address:
        return Address.parse(self.broker)

    def _problems(self) -> Iterator[str]:
        if self.radar not in KINDS:
            yield f"radar is {self.radar!r}: choose from {', '.join(KINDS)}"
        if not NAME.fullmatch(self.name):
            yield f"name is {self.name!r}: use 1 to 64 of A-Z, a-z, 0-9, _ and -, like living_room"
        if not all(map(NAME.fullmatch, self.discovery_prefix.split("/"))):
            yield f"discovery_prefix is {self.discovery_prefix!r}: use A-Z, a-z, 0-9, _, - and /"
        yield from out_of_range(self, _LIMITS)
        pins = [pin for key in PINS if (pin := getattr(self, key)) is not None]
        if len(set(pins)) < len(pins):
            yield f"{', '.join(PINS)} must be different pins"

    def _connection_problems(self) -> Iterator[str]:
        try:
            if not self.address.tls and (self.ca_file or self.cert_file):
                yield "ca_file and cert_file need TLS: start broker with mqtts://"
        except SettingsError as error:
            yield str(error)
        try:
            if self.http is not None:
                Listen.parse(self.http)
        except SettingsError as error:
            yield str(error)
        if self.key_file and not self.cert_file:
            yield "key_file needs cert_file"
        if self.password_file and not self.username:
            yield "password_file needs username"


_GROUPS: dict[str, type] = {"radar_settings": RadarSettings, "tracker_settings": TrackerSettings}


def _types(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {f.name: hints[f.name] for f in dataclasses.fields(kind) if f.name not in _GROUPS}


KEYS = _types(Config) | _types(RadarSettings) | _types(TrackerSettings)


def load(path: Path | None = None, flags: Mapping[str, Any] | None = None) -> Config:
    """Flags win over the file, and the file over the defaults. A flag that is None is not set."""
    values, problems = _read(path) if path else ({}, [])
    values |= {key: value for key, value in (flags or {}).items() if value is not None}

    def build(kind: type, **groups: object) -> Any:
        try:
            return kind(**{key: values[key] for key in _types(kind) if key in values}, **groups)
        except SettingsError as error:
            problems.append(str(error))
            return None

    config: Config = build(Config, **{name: build(kind) for name, kind in _GROUPS.items()})
    if problems:
        raise SettingsError("; ".join(problems))
    return config


def _read(path: Path) -> tuple[dict[str, Any], list[str]]:
    def beside_file(kind: type, value: object) -> Path:
        if not isinstance(value, str):
            raise TypeError("Expected a path in quotes")
        return path.parent / os.path.expanduser(value)  # noqa: PTH111 (this one never raises)

    values: dict[str, Any] = {}
    problems = []
    for written, value in _parse(path).items():
        key = written.lower().replace("-", "_")
        if key not in KEYS:
            problems.append(f"{path}: unknown key {written!r}{_suggestion(key, value)}")
        elif key in values:
            problems.append(f"{path}: {key} is given twice")
        else:
            try:
                values[key] = msgspec.convert(value, KEYS[key], strict=False, dec_hook=beside_file)
            except msgspec.ValidationError as error:
                problems.append(f"{path}: {key}: {str(error).replace(' | null', '')}")
    if "cfg" in values and (path.parent / values["cfg"]).is_file():  # or else a profile's name
        values["cfg"] = str(path.parent / values["cfg"])
    return values, problems


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) <= MAX_FILE_BYTES:
            return tomllib.loads(content.decode("utf-8-sig"))
        cause = f"over {MAX_FILE_BYTES // 1000} kB, too large for a config file"
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "not UTF-8 text. Save it as UTF-8"
    except RecursionError:
        cause = "nested too deeply"
    except ValueError as error:
        cause = f"not valid TOML: {error}"
    raise SettingsError(f"{path}: {cause}")


def _suggestion(key: str, value: object) -> str:
    if key in ("password", "http_password"):
        return f": put the password in a file of its own, and name that in {key}_file"
    if close := difflib.get_close_matches(key, KEYS, n=1):
        return f": did you mean {close[0]!r}?"
    return ": the file has no [sections], only keys" if isinstance(value, dict) else ""
