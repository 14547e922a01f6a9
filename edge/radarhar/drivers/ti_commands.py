"""Sends a `.cfg` to a TI board's command port, a line at a time."""

import re
import time
from collections.abc import Sequence

import serial

from radarhar.errors import RadarError

BAUD = 115_200
PROMPT = "mmwDemo:/>"
REPLY_S = 3.0  # sensorStart calibrates first
LINE_PAUSE_S = 0.03  # as TI's visualizer leaves
CHARACTER_PAUSE_S = 0.001  # above the starting speed, a board drops characters without it
FIRST_LINE_TRIES = 3  # the port's buffers may hold stray bytes
MAX_REPLY_BYTES = 65_536
_REFUSAL = re.compile(r"[^\r\n]*(Error|is not recognized)[^\r\n]*")
_VERDICT = re.compile(r"Done|Error -?\d+\s|is not recognized[^\r\n]*[\r\n]")


def configure(port: serial.Serial, lines: Sequence[str]) -> None:
    """A `baudRate` line changes the port's speed too."""
    for number, line in enumerate(lines):
        if line.startswith("baudRate "):
            _change_speed(port, line)
            continue
        for _ in range(1 if number else FIRST_LINE_TRIES):
            reply = _exchange(port, line)
            if accepted := "Done" in reply:
                break
        if not accepted:
            refusal = "; ".join(match[0].strip() for match in _REFUSAL.finditer(reply))
            if refusal:
                raise RadarError(
                    f"the board refused '{line}': {refusal[:200]}. Check that the .cfg is for "
                    "its firmware, then press its reset button"
                )
            raise RadarError(f"no reply to '{line}' on {port.name}. Is that the command port?")


def _change_speed(port: serial.Serial, line: str) -> None:
    """The reply comes at the new speed, and may be garbled."""
    _send(port, line)
    time.sleep(LINE_PAUSE_S)
    try:
        port.baudrate = int(line.split()[1])
    except ValueError:
        raise RadarError(f"{port.name} cannot take the speed in '{line}'") from None
    _reply(port, 10 * LINE_PAUSE_S)


def _exchange(port: serial.Serial, line: str) -> str:
    _send(port, line)
    return _reply(port, REPLY_S)


def _send(port: serial.Serial, line: str) -> None:
    time.sleep(LINE_PAUSE_S)
    port.reset_input_buffer()
    if port.baudrate == BAUD:
        port.write(f"{line}\n".encode())
        return
    for character in f"{line}\n":
        port.write(character.encode())
        time.sleep(CHARACTER_PAUSE_S)


def _reply(port: serial.Serial, within_s: float) -> str:
    reply, deadline_s = "", time.monotonic() + within_s
    while not _VERDICT.search(reply) and time.monotonic() < deadline_s:
        time.sleep(LINE_PAUSE_S / 3)
        reply = (reply + port.read(MAX_REPLY_BYTES).decode("latin-1"))[-MAX_REPLY_BYTES:]
    return reply
