"""Finds the boards that are plugged in, and checks who may use them."""

import contextlib
import grp
import os
import pwd
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from serial.tools import list_ports

from radarhar.doctor.findings import Finding, fault, ok
from radarhar.drivers import soundcard
from radarhar.errors import RadarError

SERVICE_USER = "radarhar"
STEADY_NAMES = Path("/dev/serial/by-id")
_ARDUINO = ("an Arduino Uno", "sampler")
_BRIDGE = ("a USB bridge, as on a Nano or a K-LD7's cable", "sampler or kld7")
# By USB vendor and product, as in deploy/70-radarhar.rules.
KNOWN = {
    **{(0x2341, product): _ARDUINO for product in (0x0001, 0x0043, 0x006A, 0x0243)},
    (0x2A03, 0x0043): _ARDUINO,
    (0x0403, 0x6001): _BRIDGE,
    (0x1A86, 0x7523): _BRIDGE,
    (0x0451, 0xBEF3): ("a TI board", "ti"),
    (0x10C4, 0xEA70): ("a CP2105, as on a TI board", "ti"),
}


@dataclass(frozen=True)
class Board:
    port: str
    description: str
    radar: str  # the kinds that it may be

    def __str__(self) -> str:
        return f"{self.port}: {self.description} (radar: {self.radar})"


def find() -> list[Board]:
    """No port is opened: one with a known bridge may still be something else."""
    return [*_serial_boards(), *_sound_cards()]


def _serial_boards() -> Iterator[Board]:
    steady = {str(link.resolve()): str(link) for link in STEADY_NAMES.glob("*")}
    for port in sorted(list_ports.comports(), key=lambda port: port.device):
        if port.vid is None or port.pid is None:
            continue
        description, radar = KNOWN.get((port.vid, port.pid), (port.description, "unknown"))
        if radar == "ti":
            first = (port.location or "").endswith(".0")  # the USB interface's number
            description += ", its command port" if first else ", its data port"
        yield Board(steady.get(port.device, port.device), description, radar)


def _sound_cards() -> Iterator[Board]:
    with contextlib.suppress(RadarError):  # no PortAudio, which only a sound card's user needs
        for card in soundcard.inputs():
            if "(hw:" in card["name"]:  # the others are ALSA's aliases
                inputs = "mono" if card["max_input_channels"] == 1 else "stereo"
                yield Board(card["name"], f"a {inputs} sound card", "soundcard")


def check_permission(port: str) -> Iterator[Finding]:
    """For this user, and for the service's: a check run under sudo would pass for root alone."""
    try:
        status = Path(port).stat()
    except OSError:
        return  # the driver says what is wrong
    users = [os.geteuid()]
    with contextlib.suppress(KeyError):
        if not os.path.realpath(port).startswith("/dev/pts/"):  # an emulator is its user's own
            users.append(pwd.getpwnam(SERVICE_USER).pw_uid)
    for uid in dict.fromkeys(users):
        yield _permission(port, status, uid)


def _permission(port: str, status: os.stat_result, uid: int) -> Finding:
    user, group, groups = str(uid), str(status.st_gid), [os.getegid(), *os.getgroups()]
    with contextlib.suppress(KeyError):
        entry = pwd.getpwuid(uid)
        user, group = entry.pw_name, grp.getgrgid(status.st_gid).gr_name
        groups = os.getgrouplist(user, entry.pw_gid)
    if uid == os.geteuid():
        allowed = os.access(port, os.R_OK | os.W_OK)
    else:
        shift = 6 if uid == status.st_uid else 3 if status.st_gid in groups else 0
        allowed = status.st_mode >> shift & 0o6 == 0o6
    if allowed:
        return ok("permission", f"{user} may use {port}")
    advice = f"Run: sudo usermod -aG {group} {user}. Then log in again, or restart the service."
    if not status.st_mode & stat.S_IWGRP or not status.st_gid:
        advice = "Have udev give the port to the group dialout, with the mode 0660."
    return fault("permission", f"{user} may not use {port}", advice)
