"""A TI board's `.cfg`: the lines to send it, and what they say of its frames and mounting."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from radarhar.errors import SettingsError
from radarhar.settings import RadarSettings

PROFILES = Path(__file__).parent
MAX_BYTES = 100_000
MAX_LINE_BYTES = 254  # the board's line buffer
FRAME_RANGE_S = (0.005, 5.0)
LIGHT_MPS = 299_792_458


@dataclass(frozen=True, kw_only=True)
class BoardConfig:
    lines: tuple[str, ...] = ()  # the commands, without comments
    frame_s: float | None = None
    doppler_step_mps: float | None = None  # the IWR1443 sends speeds in these steps
    baud: int | None = None  # the IWRL6432 changes speed while it is configured
    height_m: float | None = None
    tilt_deg: float | None = None

    def mount(self, radar: RadarSettings) -> RadarSettings:
        """The settings, with this config's mounting where they have none."""
        return dataclasses.replace(
            radar,
            height_m=self.height_m if radar.height_m is None else radar.height_m,
            tilt_deg=self.tilt_deg if radar.tilt_deg is None else radar.tilt_deg,
        )


def read_config(name_or_path: str | None) -> BoardConfig:
    """A shipped profile or a file. With neither, a config that says nothing."""
    if name_or_path is None:
        return BoardConfig()
    shipped = {profile.stem: profile for profile in PROFILES.glob("*.cfg")}
    path = shipped.get(name_or_path.casefold(), Path(name_or_path).expanduser())
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(
            f"{path}: {error.strerror}. Shipped profiles: {', '.join(shipped)}"
        ) from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text, so not a TI .cfg") from None
    if len(text) > MAX_BYTES:
        raise SettingsError(f"{path}: over {MAX_BYTES // 1000} KB, too large for a TI .cfg")
    return parse_config(text.splitlines(), str(path))


def with_mounting(radar: RadarSettings) -> RadarSettings:
    return read_config(radar.cfg).mount(radar)


def parse_config(text: Iterable[str], source: str) -> BoardConfig:
    spoken = (" ".join(line.split()) for line in text)
    lines = tuple(line for line in spoken if line and line[0] not in "%#")
    for line in lines:
        if len(line) > MAX_LINE_BYTES or not line.isascii():
            raise SettingsError(f"{source}: a board cannot take the line {line[:40]!r}")
    words = {line.split()[0]: line.split()[1:] for line in lines}

    def numbers(command: str, counts: range) -> list[float]:
        try:
            values = [float(word) for word in words.get(command, [])]
        except ValueError:
            values = [math.nan]
        if command in words and (len(values) not in counts or not all(map(math.isfinite, values))):
            raise SettingsError(f"{source}: cannot read '{command} {' '.join(words[command])}'")
        return values

    if "sensorStart" not in words and "frameCfg" not in words:
        raise SettingsError(f"{source}: not a TI .cfg, as it has no frameCfg or sensorStart line")
    frame, profile = numbers("frameCfg", range(6, 9)), numbers("profileCfg", range(14, 16))
    position = numbers("sensorPosition", range(3, 6, 2))
    frame_s = frame[4] / 1000 if frame else None  # the fifth number on every chip
    if frame_s is not None and not FRAME_RANGE_S[0] <= frame_s <= FRAME_RANGE_S[1]:
        raise SettingsError(f"{source}: frameCfg gives a frame each {frame_s:g} s")
    return BoardConfig(
        lines=lines,
        frame_s=frame_s,
        doppler_step_mps=_doppler_step_mps(profile, frame) if profile and frame else None,
        baud=next((int(baud) for baud in numbers("baudRate", range(1, 2))), None),
        height_m=position[-3] if position else None,  # after x and y on an xWRL part
        tilt_deg=position[-1] if position else None,
    )


def _doppler_step_mps(profile: list[float], frame: list[float]) -> float | None:
    chirps = (frame[1] - frame[0] + 1) * frame[2]
    cycles = profile[1] * 1e9 * (profile[2] + profile[4]) * 1e-6 * chirps
    return LIGHT_MPS / (2 * cycles) if cycles > 0 else None
