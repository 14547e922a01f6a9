"""A CW radar on a sound card: I on the left and Q on the right, or a mono module on either.

The port is part of the card's name. A path is a line that carries the same samples raw, as
`radarhar emulate` makes.
"""

import contextlib
import time
from pathlib import Path
from typing import Any

import numpy as np

from radarhar.drivers import RESTART_GAP_S, Counters, Driver
from radarhar.drivers.serial_link import POLL_S, SerialDriver, Silence
from radarhar.errors import RadarError
from radarhar.frontend.rescale import Rescaler
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk, Gap

LINE_RATE_HZ = 48_000
LINE_BAUD = 2_000_000
BUFFER_S = 1.0  # the card's own buffer rides out a busy moment
RETRY_S = 2.0  # looking for cards takes a while
FULL_CODE = 2**15
CLIPPED_CODE = 32_700  # a card's filters round off the very top


class PcmDecoder:
    """Interleaved 16-bit samples in, the stream out."""

    def __init__(
        self, radar: RadarSettings, counters: Counters, rate_hz: float, channels: int
    ) -> None:
        self.counters = counters
        self._radar, self._channels = radar, channels
        self._rescaler = Rescaler(rate_hz, radar.carrier_ghz)
        self._opening: list[Chunk] = [self._rescaler.band]
        self._held = b""

    def reset(self) -> None:
        self._held = b""
        if not self._opening:
            self._opening = [self._rescaler.finish(), Gap(RESTART_GAP_S)]

    def feed(self, data: bytes) -> list[Chunk]:
        data = self._held + data
        whole = len(data) - len(data) % (2 * self._channels)
        self._held = data[whole:]
        if not whole:
            return []
        codes = np.frombuffer(data[:whole], "<i2").reshape(-1, self._channels)
        self.counters.frames += 1
        self.counters.samples += codes.size
        clipped = (codes >= CLIPPED_CODE) | (codes <= -CLIPPED_CODE)
        self.counters.clipped_samples += int(np.count_nonzero(clipped))
        iq = self._rescaler.process((codes[:, ::-1] if self._radar.invert else codes) / FULL_CODE)
        chunks, self._opening = [*self._opening, iq], []
        return chunks


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError:
        raise RadarError("a sound card needs PortAudio: sudo apt install libportaudio2") from None
    return sounddevice


def inputs() -> list[dict[str, Any]]:
    """The cards that can record now. Any stream must be closed first."""
    audio = _portaudio()
    audio._terminate()  # PortAudio looks for cards only when it starts
    audio._initialize()
    return [card for card in audio.query_devices() if card["max_input_channels"]]


def _find(name: str) -> dict[str, Any]:
    """Never the default input: a microphone would pass for an empty room."""
    cards = inputs()
    found = [card for card in cards if card["name"] == name]
    found = found or [card for card in cards if name and name.lower() in card["name"].lower()]
    if len(found) == 1:
        return found[0]
    listed = "; ".join(card["name"] for card in found or cards) or "none"
    if found:
        raise RadarError(f"several sound cards match {name!r}. Give more of the name: {listed}")
    raise RadarError(
        f"no sound card matches {name!r}. Is it plugged in and free, and this user in the group "
        f"'audio'? Inputs found: {listed}"
    )


class SoundcardDriver:
    def __init__(self, name: str, radar: RadarSettings) -> None:
        self.counters = Counters()
        self.problem: str | None = f"waiting for data from the sound card {name!r}"
        self._name, self._radar = name, radar
        self._audio = _portaudio()
        self._stream: Any = None
        self._silence = Silence()
        self._retry_at_s = 0.0

    def read(self) -> list[Chunk]:
        time.sleep(POLL_S)
        chunks: list[Chunk] = []
        try:
            if not self._stream and time.monotonic() >= self._retry_at_s:
                self._open()
            chunks = self._receive() if self._stream else []
        except RadarError as error:
            self.problem = str(error)
        except self._audio.PortAudioError as error:
            self._drop(f"cannot record from the sound card {self._name!r}: {error.args[0]}")
        gaps = self._silence.gaps(heard=bool(chunks))
        if chunks:
            self.problem = None
        elif gaps and self._stream and time.monotonic() >= self._retry_at_s:
            self._drop(f"no data from the sound card {self._name!r}. Was it unplugged?")
        return chunks or gaps

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            with contextlib.suppress(self._audio.PortAudioError):
                stream.close()

    def _open(self) -> None:
        self._retry_at_s = time.monotonic() + RETRY_S
        card = _find(self._name)
        rate_hz, channels = card["default_samplerate"], min(2, card["max_input_channels"])
        self._stream = self._audio.RawInputStream(
            rate_hz, device=card["index"], channels=channels, dtype="int16", latency=BUFFER_S
        )
        self._decoder = PcmDecoder(self._radar, self.counters, rate_hz, channels)
        self._stream.start()

    def _receive(self) -> list[Chunk]:
        if not (waiting := self._stream.read_available):
            return []
        data, overflowed = self._stream.read(waiting)
        if overflowed:
            self.counters.overruns += 1
            self._decoder.reset()
        return self._decoder.feed(bytes(data))

    def _drop(self, problem: str) -> None:
        self.counters.reconnects += bool(self._stream)
        self.close()
        self.problem = problem


def connect(port: str, radar: RadarSettings) -> Driver:
    if is_line(port):
        return SerialDriver(port, LINE_BAUD, PcmDecoder(radar, Counters(), LINE_RATE_HZ, 2))
    return SoundcardDriver(port, radar)


def is_line(port: str) -> bool:
    """A card's name can hold a slash too, as in "USB Audio/PCM"."""
    return port.startswith(("/", "./", "../")) or Path(port).is_char_device()
