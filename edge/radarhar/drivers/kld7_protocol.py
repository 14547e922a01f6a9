"""The RFbeam K-LD7's wire format, after its data sheet, revision B (12/2020), pages 13 to 19."""

import re
import struct
from collections.abc import Iterator, Mapping

from radarhar.drivers import Counters
from radarhar.stream import HZ_PER_MPS

BAUDS = (115_200, 460_800, 921_600, 2_000_000, 3_000_000)  # by INIT's code; it starts at the first
SAMPLES = 256
RADC, DONE = 0x01, 0x20  # GNFD's bits
OK, UNKNOWN_COMMAND, BAD_VALUE = range(3)  # RESP's codes
SPEED_OFFSET = 20  # of the speed code in RPST
SPEED_25_KMH = 1  # the lowest setting that holds a fall
SAMPLE_RATE_HZ = 2 * 25 / 3.6 * HZ_PER_MPS  # twice the top speed's Doppler frequency
FRAME_S = SAMPLES / SAMPLE_RATE_HZ

# The packets that we use, and the length of each one's payload.
MESSAGES = {b"RESP": 1, b"RPST": 42, b"RADC": 3072, b"DONE": 4}
COMMANDS = {b"INIT": 4, b"GRPS": 0, b"RSPI": 4, b"GNFD": 4, b"GBYE": 0}
_HEADER = struct.Struct("<4sI")


def packet(name: bytes, payload: bytes | int = b"") -> bytes:
    if isinstance(payload, int):
        payload = payload.to_bytes(4, "little")
    return _HEADER.pack(name, len(payload)) + payload


class Framer:
    """Finds packets in a stream of bytes.

    There is no checksum. But a packet that lost bytes swallows the header of the next, and
    that gives it away.
    """

    def __init__(self, lengths: Mapping[bytes, int], counters: Counters) -> None:
        self._lengths, self._counters = lengths, counters
        headers = (_HEADER.pack(*entry) for entry in lengths.items())
        self._header = re.compile(b"|".join(map(re.escape, headers)))
        self._held = b""

    def feed(self, data: bytes) -> Iterator[tuple[bytes, bytes]]:
        """Each packet's name and payload."""
        data, at = self._held + data, 0
        while header := self._header.search(data, at):
            name = header[0][:4]
            end = header.end() + self._lengths[name]
            if inner := self._header.search(data, header.end(), end + _HEADER.size - 1):
                self._counters.bad_frames += 1
                self._counters.junk_bytes += inner.start() - at
                at = inner.start()
            elif end <= len(data):
                self._counters.junk_bytes += header.start() - at
                yield name, data[header.end() : end]
                at = end
            else:
                break
        keep = header.start() if header else max(at, len(data) - _HEADER.size + 1)
        self._counters.junk_bytes += keep - at
        self._held = data[keep:]
