"""A K-LD7 that answers commands, and hears only those sent at its present baud rate."""

import contextlib
import os
import select
import termios
import time
from collections.abc import Iterator

import numpy as np

from radarhar.drivers import Counters
from radarhar.drivers import kld7_protocol as wire
from radarhar.emulator import Playback
from radarhar.emulator.converter import blocks
from radarhar.emulator.terminal import POLL_S, SETTLE_S, Terminal
from radarhar.recordings import Recording
from radarhar.stream import Ints

BITS = 12
VERSION = b"K-LD7_APP-EMULATED"
_CFLAG, _SPEED = 2, 5  # places in termios's list


class Board:
    """The protocol alone. It plays the recording at 25 km/h, and sends nothing at other speeds."""

    def __init__(self, frames: Iterator[tuple[int, Ints]], speed_code: int = wire.SPEED_25_KMH):
        self.baud = wire.BAUDS[0]
        self.speed_code = speed_code
        self.frame_number = 0
        self.finished = False
        self._frames = frames

    def answer(self, command: bytes, value: int) -> bytes:
        code, data = wire.OK, b""
        if command == b"INIT" and value < len(wire.BAUDS):
            self.baud = wire.BAUDS[value]
        elif command == b"GBYE":
            self.baud = wire.BAUDS[0]
        elif command == b"RSPI" and value < 4:
            self.speed_code = value
        elif command == b"GRPS":
            parameters = VERSION.ljust(19, b"\0") + bytes([1, self.speed_code, 1])
            data = wire.packet(b"RPST", parameters.ljust(wire.MESSAGES[b"RPST"], b"\0"))
        elif command == b"GNFD":
            data = self._frame(value) if self.speed_code == wire.SPEED_25_KMH else b""
        else:
            code = wire.BAD_VALUE
        return wire.packet(b"RESP", bytes([code])) + data

    def _frame(self, wanted: int) -> bytes:
        frame = next(self._frames, None)
        if frame is None:
            self.finished = True
            return b""
        self.frame_number, codes = frame
        runs = np.tile(codes.T + 2 ** (BITS - 1), (3, 1)).astype(
            "<u2"
        )  # two antennas, two carriers
        samples = wire.packet(b"RADC", runs.tobytes()) if wanted & wire.RADC else b""
        return samples + (wire.packet(b"DONE", self.frame_number) if wanted & wire.DONE else b"")


def _hear(terminal: Terminal, baud: int) -> bytes:
    data = b""
    if select.select([terminal.fd], [], [], POLL_S)[0]:
        with contextlib.suppress(OSError):  # the other end has closed
            data = os.read(terminal.fd, 4096)
    return data if termios.tcgetattr(terminal.fd)[_SPEED] == getattr(termios, f"B{baud}") else b""


def _wait_for_host(terminal: Terminal, playback: Playback) -> None:
    """A pseudo-terminal has no parity, and refuses a set-up that asks for nothing else that is
    new. So leave the next host one flag to set.
    """
    settings = termios.tcgetattr(terminal.fd)
    settings[_CFLAG] &= ~termios.CLOCAL
    termios.tcsetattr(terminal.fd, termios.TCSANOW, settings)
    while not terminal.has_reader and not playback.stop.wait(POLL_S):
        pass


def serve(board: Board, playback: Playback) -> None:
    framer = wire.Framer(wire.COMMANDS, Counters())
    frame_s, due_s = wire.FRAME_S / playback.speed, 0.0
    with Terminal(playback.link, playback.stop) as terminal:
        while not board.finished and not playback.stop.is_set():
            data = _hear(terminal, board.baud)
            for command, payload in framer.feed(data):
                before = board.frame_number
                answer = board.answer(command, int.from_bytes(payload, "little"))
                now_s = time.monotonic()
                due_s = max(due_s + (board.frame_number - before) * frame_s, now_s)
                playback.stop.wait(due_s - now_s)
                terminal.send(answer)
            if not data and not terminal.has_reader:
                _wait_for_host(terminal, playback)
        playback.stop.wait(SETTLE_S)


def play(recording: Recording, playback: Playback) -> None:
    frames = blocks(
        recording, rate_hz=wire.SAMPLE_RATE_HZ, bits=BITS, size=wire.SAMPLES, loop=playback.loop
    )
    serve(Board(frames), playback)
