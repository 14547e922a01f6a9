"""The sampler's wire format. docs/firmware.md has the tables."""

import binascii
import re
import struct
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import msgspec
import numpy as np

from radarhar.drivers import Counters
from radarhar.stream import RATE_HZ, Ints

BAUD = 250_000
PAIRS = 32
TOP_CODE = 1023
SYNC = b"\xa5\x5a"
_HEADER = struct.Struct("<2sHBB")
_FRAME = struct.Struct(f"{_HEADER.format}{4 * PAIRS}sH")
FRAME_BYTES = _FRAME.size
IDENTITY_SYNC = b"\xa5\x5b"
_IDENTITY = struct.Struct("<2sBBHH")
_LAYOUTS = {SYNC: _FRAME, IDENTITY_SYNC: struct.Struct(f"{_IDENTITY.format}H")}
_CRC_START = 0xFFFF
_ANY_SYNC = re.compile(b"|".join(map(re.escape, _LAYOUTS)))


class Frame(msgspec.Struct, frozen=True):  # far quicker to make than a dataclass
    sequence: int
    overruns: int
    samples: bytes


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What a board says about itself. The defaults are the sampling that the driver reads."""

    protocol: int = 1
    firmware: int
    rate_hz: int = RATE_HZ
    skew_us: int = 200

    @property
    def fits(self) -> bool:
        return self == Identity(firmware=self.firmware)

    def encode(self) -> bytes:
        body = _IDENTITY.pack(IDENTITY_SYNC, *astuple(self))
        return body + _crc(body)


def _crc(body: bytes) -> bytes:
    return binascii.crc_hqx(body[len(SYNC) :], _CRC_START).to_bytes(2, "little")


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

    def feed(self, data: bytes) -> Iterator[Frame | Identity]:
        data, at = self._held + data, 0
        while sync := _ANY_SYNC.search(data, at):
            start = sync.start()
            layout = _LAYOUTS[sync[0]]
            end = start + layout.size
            if end > len(data):
                break
            fields = layout.unpack_from(data, start)
            intact = fields[-1] == binascii.crc_hqx(data[start + len(SYNC) : end - 2], _CRC_START)
            is_frame = layout is _FRAME and fields[3] == PAIRS
            self._counters.junk_bytes += start - at
            at = end
            if intact and is_frame:
                yield Frame(fields[1], fields[2], fields[4])
            elif intact and layout is not _FRAME:
                _, protocol, firmware, rate_hz, skew_us, _ = fields
                yield Identity(
                    protocol=protocol, firmware=firmware, rate_hz=rate_hz, skew_us=skew_us
                )
            else:
                self._counters.bad_frames += is_frame
                self._counters.junk_bytes += 1
                at = start + 1
        keep = sync.start() if sync else max(at, len(data) - 1)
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
