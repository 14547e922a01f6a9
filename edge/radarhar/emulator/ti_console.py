"""A TI board's command port: it echoes each line, answers, and prints its prompt."""

import contextlib
import os
import threading

from radarhar.drivers.ti_commands import PROMPT
from radarhar.emulator.terminal import POLL_S, Terminal
from radarhar.ti_config import MAX_LINE_BYTES

# Each firmware's commands differ, so any word that is shaped like one of TI's is taken.
_ENDINGS = ("Cfg", "Param", "Box", "Monitor", "Mode", "Phase", "Position", "Data", "Rot", "Sig")
_OTHERS = (
    *("sensorStart", "sensorStop", "lowPower", "multiObjBeamForming", "clutterRemoval"),
    *("extendedMaxVelocity", "antGeometry0", "antGeometry1", "maxAcceleration", "baudRate"),
    *("peakGrouping", "version"),
)
_NEEDED = {"channelCfg", "frameCfg"}


class Console:
    """`refuse` names commands to answer with an error; `stray` bytes spoil the first line."""

    def __init__(self, *, refuse: tuple[str, ...] = (), stray: bytes = b"") -> None:
        self.started = False
        self.heard: list[str] = []  # since the last flushCfg
        self._refuse, self._held = refuse, stray

    def serve(self, terminal: Terminal, stop: threading.Event) -> None:
        while not stop.wait(POLL_S / 4):
            with contextlib.suppress(OSError):  # nothing to read, or no one at the far end
                terminal.send(self.feed(os.read(terminal.fd, 4096)))

    def feed(self, data: bytes) -> bytes:
        *lines, rest = (self._held + data).split(b"\n")
        self._held = rest[:MAX_LINE_BYTES]
        replies = ((line, self._answer(line.decode("latin-1").strip())) for line in lines)
        return b"".join(
            line + "\n\r".join(["", *reply, PROMPT]).encode("latin-1") for line, reply in replies
        )

    def _answer(self, line: str) -> list[str]:
        if not line or line.startswith("%"):
            return ["Skipped"] if line else []
        word = line.split()[0]
        if not (word.isascii() and word.isalnum() and (word.endswith(_ENDINGS) or word in _OTHERS)):
            return [f"'{word}' is not recognized as a CLI command"]
        if word in self._refuse:
            return ["Error: Invalid usage of the CLI command", "Error -1"]
        self.heard = [line] if word == "flushCfg" else [*self.heard[-200:], line]
        if word == "sensorStart" and not {heard.split()[0] for heard in self.heard} >= _NEEDED:
            return ["Error: Full configuration must be provided before starting", "Error -1"]
        if word in ("sensorStart", "sensorStop"):
            was, self.started = self.started, word == "sensorStart"
            if was == self.started:
                return [f"Ignored: Sensor is already {'started' if was else 'stopped'}", "Done"]
        return ["Done"]
