"""The RFbeam K-LD7: a ready-made 24 GHz radar that sends one frame of raw I/Q for each request."""

import contextlib
import select
import time
from collections.abc import Generator
from typing import TypeAlias

import numpy as np
import serial

from radarhar.drivers import RESTART_GAP_S, Counters
from radarhar.drivers import kld7_protocol as wire
from radarhar.drivers.serial_link import (
    POLL_S,
    PORT_ERRORS,
    READ_BYTES,
    RETRY_S,
    SILENCE_S,
    Silence,
    explain,
    open_port,
)
from radarhar.frontend.rescale import Rescaler
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk, Gap

# At 921,600 baud a frame takes 37 of its 115 ms, and more USB bridges manage that than 2,000,000.
BAUD_CODE = 2
SWITCH_S = 0.1  # after a change of baud rate; RFbeam's own example waits 75 ms
REPLY_S = 1.0
GOODBYE_S = 0.25  # at most baud rates no reply will come
CLIPPED_CODES = (0, 2**12 - 1, 2**16 - 1)  # the data sheet does not give the converter's width

# A step of the dialogue. It yields whenever it has to wait, so `read` never blocks for long.
Step: TypeAlias = Generator[None, None, bool]


class Kld7Driver:
    def __init__(self, port: str, radar: RadarSettings) -> None:
        self.counters = Counters()
        self.problem: str | None = f"waiting for data on {port}"
        self.version: str | None = None
        self._name, self._radar = port, radar
        self._port: serial.Serial | None = None
        self._dialogue: Generator[None, None, None] | None = None
        self._framer = wire.Framer(wire.MESSAGES, self.counters)
        self._inbox: dict[bytes, bytes] = {}  # the replies to the last command
        self._rescaler = Rescaler(wire.SAMPLE_RATE_HZ, radar.carrier_ghz)
        self._band: list[Chunk] = [self._rescaler.band]
        self._chunks: list[Chunk] = []
        self._last: tuple[int, bytes] | None = None  # the frame's number and samples
        self._silence = Silence()
        self._retry_at_s = 0.0

    def read(self) -> list[Chunk]:
        try:
            self._advance()
        except PORT_ERRORS:
            self.close()
            self.counters.reconnects += 1
            self.problem = f"{self._name} was unplugged"
        chunks, self._chunks = self._chunks, []
        gaps = self._silence.gaps(heard=bool(chunks))
        if chunks:
            self.problem = None
            chunks, self._band = self._band + chunks, []
        elif gaps:
            self.problem = self.problem or f"{self._name} sends no new frames"
        return chunks or gaps

    def close(self) -> None:
        if self._port:
            with contextlib.suppress(*PORT_ERRORS):  # leave the radar as another program expects it
                self._port.write(wire.packet(b"GBYE"))
                self._port.flush()
            self._port.close()
        self._port = self._dialogue = None

    def _advance(self) -> None:
        if self._port and self._dialogue:
            if select.select([self._port], [], [], POLL_S)[0]:
                self._inbox.update(self._framer.feed(self._port.read(READ_BYTES)))
            next(self._dialogue)
        elif time.monotonic() < self._retry_at_s:
            time.sleep(POLL_S)
        else:
            self._retry_at_s = time.monotonic() + RETRY_S
            try:
                self._port = open_port(self._name, wire.BAUDS[0], serial.PARITY_EVEN)
                self._dialogue = self._converse(self._port)
            except PORT_ERRORS as error:
                self.problem = explain(self._name, error)

    def _converse(self, port: serial.Serial) -> Generator[None, None, None]:
        while True:
            if (yield from self._greet(port)):
                misses = 0
                while misses < 2:  # one damaged reply is no reason to start again
                    asked = yield from self._ask(port, b"GNFD", wire.RADC | wire.DONE, b"DONE")
                    misses = 0 if asked else misses + 1
                    if asked and b"RADC" in self._inbox:
                        self._take(int.from_bytes(self._inbox[b"DONE"], "little"))
            # A program that crashed leaves the radar at its own baud rate.
            for baud in wire.BAUDS[1:]:
                yield from self._switch(port, baud)
                yield from self._ask(port, b"GBYE", wait_s=GOODBYE_S)
            yield from self._switch(port, wire.BAUDS[0])

    def _greet(self, port: serial.Serial) -> Step:
        if not (yield from self._ask(port, b"INIT", BAUD_CODE)):
            return False
        yield from self._switch(port, wire.BAUDS[BAUD_CODE])
        if not (yield from self._ask(port, b"GRPS", until=b"RPST")):
            return False
        parameters = self._inbox[b"RPST"]
        self.version = parameters[:19].partition(b"\0")[0].decode("ascii", "replace")
        if parameters[wire.SPEED_OFFSET] == wire.SPEED_25_KMH:
            return True
        return (yield from self._ask(port, b"RSPI", wire.SPEED_25_KMH))

    def _ask(
        self,
        port: serial.Serial,
        command: bytes,
        value: bytes | int = b"",
        until: bytes = b"RESP",
        wait_s: float = REPLY_S,
    ) -> Step:
        """Whether the radar took the command and sent the message `until`."""
        self._inbox.clear()
        port.write(wire.packet(command, value))
        deadline_s = time.monotonic() + wait_s
        while until not in self._inbox and time.monotonic() < deadline_s:
            yield
        code = self._inbox.get(b"RESP", bytes([wire.OK]))[0]
        if command != b"GBYE" and code != wire.OK:
            self.problem = f"the K-LD7 on {self._name} refused {command.decode()}: error {code}"
        elif command != b"GBYE" and until not in self._inbox:
            self.problem = (
                f"no K-LD7 answers {command.decode()} on {self._name}. Check its power, that TX "
                f"goes to RX, and that the port can do even parity at {port.baudrate} baud"
            )
        return until in self._inbox and code == wire.OK

    def _switch(self, port: serial.Serial, baud: int) -> Generator[None, None, None]:
        if port.baudrate != baud:
            port.baudrate = baud
        deadline_s = time.monotonic() + SWITCH_S
        while time.monotonic() < deadline_s:
            yield

    def _take(self, number: int) -> None:
        samples = self._inbox[b"RADC"][: 4 * wire.SAMPLES]  # the first antenna and carrier
        last_number, last_samples = self._last or (number - 1, b"")
        if number == last_number or samples == last_samples:
            return  # a stuck radar repeats itself
        self._last = number, samples
        if missed := (number - last_number - 1) % 2**32:
            lost = missed * wire.FRAME_S < 2 * SILENCE_S and not self._silence.silent
            self.counters.lost_frames += missed * lost
            gap = Gap(missed * wire.FRAME_S if lost else RESTART_GAP_S)
            self._chunks += [self._rescaler.finish(), gap]
        codes = np.frombuffer(samples, "<u2").reshape(2, wire.SAMPLES).T
        self.counters.frames += 1
        self.counters.samples += codes.size
        self.counters.clipped_samples += int(np.isin(codes, CLIPPED_CODES).sum())
        iq = codes / 2**15 - 1
        self._chunks.append(self._rescaler.process(iq[:, ::-1] if self._radar.invert else iq))


def connect(port: str, radar: RadarSettings) -> Kld7Driver:
    return Kld7Driver(port, radar)
