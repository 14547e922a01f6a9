"""What all serial boards share: opening and reopening the port, and noticing silence."""

import errno
import os
import termios
import time
from typing import Protocol

import serial

from radarhar.drivers import Counters
from radarhar.stream import Chunk, Gap

POLL_S = 0.04  # a few frames a wake-up costs far less than one
RETRY_S = 0.5
SILENCE_S = 1.0
READ_BYTES = 65_536
BACKLOG_BYTES = 2048  # with this much in one read, more is waiting
PORT_ERRORS = (serial.SerialException, OSError, termios.error)

_ADVICE = {
    errno.ENOENT: "it does not exist. Is the radar plugged in?",
    errno.EACCES: "permission denied. Add this user to the group 'dialout'",
    errno.EAGAIN: "another program has it open",
    errno.EBUSY: "another program has it open",
}


class Decoder(Protocol):
    """A board's protocol: bytes in, stream out, and no I/O."""

    counters: Counters

    def feed(self, data: bytes) -> list[Chunk]: ...

    def reset(self) -> None:
        """The line was cut. Forget partial frames and sequence numbers."""


def open_port(port: str, baud: int, parity: str = serial.PARITY_NONE) -> serial.Serial:
    return serial.Serial(port, baud, parity=parity, timeout=0, write_timeout=1, exclusive=True)


def explain(port: str, error: Exception) -> str:
    if os.path.isfile(port):  # noqa: PTH113 (this one never raises)
        return f"cannot open {port}: it is a file. `radarhar emulate` plays one as a board"
    return f"cannot open {port}: {_ADVICE.get(getattr(error, 'errno', None) or 0, error)}"


class Silence:
    """Turns time without data into gaps."""

    def __init__(self) -> None:
        self.silent = False
        self._accounted_s = time.monotonic()

    def gaps(self, *, heard: bool) -> list[Chunk]:
        now_s = time.monotonic()
        waited_s = now_s - self._accounted_s
        self.silent = not heard and (self.silent or waited_s > SILENCE_S)
        if heard or self.silent:
            self._accounted_s = now_s
        return [Gap(waited_s)] if self.silent else []


class SerialDriver:
    """A board that streams by itself."""

    poll_s = POLL_S

    def __init__(self, port: str, baud: int, decoder: Decoder) -> None:
        self.counters = decoder.counters
        self.problem: str | None = f"waiting for data on {port}"
        self._name, self._baud, self._decoder = port, baud, decoder
        self._port: serial.Serial | None = None
        self._silence = Silence()
        self._retry_at_s = self._bytes_at_s = 0.0
        self._backlog = False

    def read(self) -> list[Chunk]:
        if not self._backlog:
            time.sleep(self.poll_s)
        data = self._receive()
        self._backlog = len(data) >= BACKLOG_BYTES
        chunks = self._decoder.feed(data) if data else []
        if data:
            self._bytes_at_s = time.monotonic()
        was_silent = self._silence.silent
        gaps = self._silence.gaps(heard=bool(chunks))
        if chunks:
            self.problem = None
        elif gaps and not was_silent:
            self._decoder.reset()
        if gaps and self._port:
            self.problem = f"no data on {self._name}"
            if time.monotonic() - self._bytes_at_s < SILENCE_S:
                self.problem = f"{self._name} sends no new frames: it is stuck, or another device"
        return chunks or gaps

    def close(self) -> None:
        if self._port:
            self._port.close()
        self._port = None

    def _receive(self) -> bytes:
        if not self._port and time.monotonic() >= self._retry_at_s:
            self._retry_at_s = time.monotonic() + RETRY_S
            try:
                self._port = open_port(self._name, self._baud)
            except PORT_ERRORS as error:
                self.problem = explain(self._name, error)
        try:
            return self._port.read(READ_BYTES) if self._port else b""
        except PORT_ERRORS:
            self.close()
            self._decoder.reset()
            self.counters.reconnects += 1
            self.problem = f"{self._name} was unplugged"
            return b""
