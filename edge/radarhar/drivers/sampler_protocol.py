"""The sampler's wire format. docs/formats.md has the table."""

import binascii
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radarhar.drivers import Counters
from radarhar.stream import Ints

BAUD = 250_000
PAIRS = 32
TOP_CODE = 1023
SYNC = b"\xa5\x5a"
_HEADER = struct.Struct("<2sHBB")
FRAME_BYTES = _HEADER.size + 4 * PAIRS + 2


@dataclass(frozen=True)
class Frame:
    sequence: int
    overruns: int
    samples: bytes


def _crc(body: bytes) -> bytes:
    return binascii.crc_hqx(body[len(SYNC) :], 0xFFFF).to_bytes(2, "little")


def encode(sequence: int, codes: Ints, overruns: int = 0) -> bytes:
    body = (
        _HEADER.pack(SYNC, sequence % 2**16, overruns % 2**8, PAIRS) + codes.astype("<u2").tobytes()
    )
    return body + _crc(body)


class Framer:
    """Finds the frames in a stream of bytes. It holds back less than one frame."""

    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._held = b""

    def feed(self, data: bytes) -> Iterator[Frame]:
        data, at = self._held + data, 0
        while (start := data.find(SYNC, at)) >= 0 and start + FRAME_BYTES <= len(data):
            body, end = data[start : start + FRAME_BYTES - 2], start + FRAME_BYTES
            _, sequence, overruns, pairs = _HEADER.unpack_from(body)
            if pairs == PAIRS and data[end - 2 : end] == _crc(body):
                self._counters.junk_bytes += start - at
                yield Frame(sequence, overruns, body[_HEADER.size :])
                at = end
            else:
                self._counters.bad_frames += pairs == PAIRS
                self._counters.junk_bytes += start + 1 - at
                at = start + 1
        keep = start if start >= 0 else max(at, len(data) - 1)
        self._counters.junk_bytes += keep - at
        self._held = data[keep:]


class HalfSample:
    """Delays Q by half a sample more than I.

    One converter serves both channels, so Q is taken 200 µs after I. Left alone, that makes a
    mirror image of -14 dB at 300 Hz. A 16-tap windowed sinc brings it under -60 dB in the band.
    """

    BITS = 13  # the output is the input times 2**BITS
    _SHAPE = np.sinc(np.arange(16) - 7.5) * np.kaiser(16, 6)
    _TAPS = np.rint(_SHAPE / _SHAPE.sum() * 2**BITS).astype(np.int64)

    def __init__(self, i_delay: int = 7) -> None:
        """Q's delay is 7.5 samples, so an `i_delay` of 8 makes the skew that 7 removes."""
        self._i_delay = i_delay
        self._past: Ints | None = None

    def process(self, iq: Ints) -> Ints:
        span = len(self._TAPS) - 1
        past = iq[:1].repeat(span, axis=0) if self._past is None else self._past
        both = np.concatenate([past, iq], dtype=np.int64)
        self._past = both[-span:]
        output = np.empty((len(iq), 2), np.int64)
        output[:, 0] = both[span - self._i_delay : -self._i_delay, 0] << self.BITS
        output[:, 1] = np.convolve(both[:, 1], self._TAPS, "valid")
        return output
