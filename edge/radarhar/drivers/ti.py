"""TI mmWave boards: the IWR1443, IWR1843, IWR6843 and IWRL6432."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor

from radarhar.drivers import ti_commands
from radarhar.drivers.serial_link import PORT_ERRORS, SerialDriver, explain, open_port
from radarhar.drivers.ti_decoder import TiDecoder
from radarhar.drivers.ti_protocol import BAUD
from radarhar.errors import RadarError
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk, Frame
from radarhar.ti_config import BoardConfig, read_config

DEFAULT_PROFILE = "iwr6843"
BAUDS = (BAUD, 1_250_000, ti_commands.BAUD)  # the last two are the IWRL6432's
LISTEN_S = 1.5  # a board that streams is never configured: it would refuse, and stop
RETRY_S = 10.0


class TiDriver(SerialDriver):
    """Listens, at each speed in turn if it hears noise, and configures a board that is silent."""

    def __init__(self, port: str, command_port: str | None, config: BoardConfig) -> None:
        self.decoder = TiDecoder(config, live=True)
        super().__init__(port, config.baud or BAUD, self.decoder)
        self._lines, self._command_port = config.lines, command_port
        self._worker = ThreadPoolExecutor(1)  # a config takes seconds, and `read` may not
        self._attempt: Future[str | None] | None = None
        self._refusal: str | None = None
        self._listen_s = max(LISTEN_S, 3 * (config.frame_s or 0))
        self._due_s = time.monotonic() + self._listen_s
        self._junk_bytes = self._speeds_tried = 0

    def read(self) -> list[Chunk]:
        chunks, now_s = super().read(), time.monotonic()
        if self._attempt and self._attempt.done():
            self._refusal, self._attempt = self._attempt.result(), None
            self._due_s = now_s + (RETRY_S if self._refusal else self._listen_s)
        if any(isinstance(chunk, Frame) for chunk in chunks):
            self._refusal, self._speeds_tried = None, 0
            self._due_s, self._junk_bytes = now_s + self._listen_s, self.counters.junk_bytes
        elif not self._port:  # for all we know, it is streaming
            self._due_s = max(self._due_s, now_s + self._listen_s)
        elif not self._attempt and now_s > self._due_s:
            self._due_s = now_s + self._listen_s
            self._try_next()
        if self.problem and self._port and self._refusal:
            self.problem = self._refusal
        elif self.problem == f"no data on {self._name}" and not self._command_port:
            self.problem += ". To start a board that is not streaming, give command_port"
        return chunks

    def close(self) -> None:
        super().close()
        if self._attempt and self._one_port:
            self._attempt.result()

    @property
    def _one_port(self) -> bool:
        """The IWRL6432 has one UART for both."""
        return os.path.realpath(self._command_port or "") == os.path.realpath(self._name)

    def _receive(self) -> bytes:
        return b"" if self._attempt and self._one_port else super()._receive()

    def _try_next(self) -> None:
        noise, self._junk_bytes = (
            self.counters.junk_bytes > self._junk_bytes,
            self.counters.junk_bytes,
        )
        if noise and (self._speeds_tried < len(BAUDS) or not self._command_port):
            self._speeds_tried += 1
            self._baud = BAUDS[
                (BAUDS.index(self._baud) + 1) % len(BAUDS) if self._baud in BAUDS else 0
            ]
            self.close()
        elif self._command_port:
            if self._one_port:
                self.close()
            self._speeds_tried = 0
            self._attempt = self._worker.submit(self._configure, self._command_port)

    def _configure(self, command_port: str) -> str | None:
        """Returns what went wrong, if anything."""
        try:
            with open_port(command_port, ti_commands.BAUD) as port:
                ti_commands.configure(port, self._lines)
                self._baud = port.baudrate if self._one_port else self._baud
        except RadarError as error:
            return str(error)
        except PORT_ERRORS as error:
            return explain(command_port, error)
        return None


def connect(port: str, radar: RadarSettings) -> TiDriver:
    cfg = radar.cfg or (DEFAULT_PROFILE if radar.command_port else None)
    return TiDriver(port, radar.command_port, read_config(cfg))


def probe(port: str, seconds: float = LISTEN_S) -> str | None:
    """The chip and firmware that stream on this port, if any. It sends nothing."""
    driver, deadline_s = connect(port, RadarSettings()), time.monotonic() + seconds
    while not driver.decoder.board and time.monotonic() < deadline_s:
        driver.read()
    driver.close()
    return driver.decoder.board
