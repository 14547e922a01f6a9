"""Puts a TI board's frames on the stream's clock, by their numbers."""

from collections.abc import Iterator

from radarhar.drivers import Counters
from radarhar.drivers.ti_protocol import CYCLES_PER_S, Framer, Packet
from radarhar.stream import Chunk, Frame, Gap
from radarhar.ti_config import BoardConfig

TRACKING_FRAME_S, OUT_OF_BOX_FRAME_S = 0.055, 0.1  # TI's usual periods
MAX_LOSS_S = 2.0  # a longer leap in the numbers is a restart, or stale bytes from a buffer
MEASURABLE_S = (0.001, 1.1)  # any other period means that the cycle count has restarted


class TiDecoder:
    """A `live` board may have been started by another program, at any rate. So its period is
    read from its cycle count, where its firmware sends one.
    """

    def __init__(self, config: BoardConfig, *, live: bool = False) -> None:
        self.counters = Counters()
        self.board: str | None = None  # the chip and its firmware, once a frame has come
        self._config, self._live = config, live
        self._frame_s = config.frame_s
        self.reset()

    def reset(self) -> None:
        self._framer = Framer(self.counters, self._config.doppler_step_mps)
        self._last: Packet | None = None

    def feed(self, data: bytes) -> list[Chunk]:
        return [chunk for _, chunks in self.decode(data) for chunk in chunks]

    def decode(self, data: bytes) -> Iterator[tuple[Packet, list[Frame | Gap]]]:
        for packet in self._framer.feed(data):
            steps = (packet.number - self._last.number) % 2**32 if self._last else 1
            if not steps:
                continue  # a stuck board repeats itself
            frame_s, self._last = self._period_s(packet, steps), packet
            self.counters.frames += 1
            firmware = "people-tracking" if packet.tracking else "out-of-box"
            self.board = f"xWR{packet.platform & 0xFFFF:x} with {firmware} firmware"
            chunks: list[Frame | Gap] = [Frame(packet.points, frame_s, packet.tracks)]
            if 0 < (steps - 1) * frame_s <= MAX_LOSS_S:
                self.counters.lost_frames += steps - 1
                chunks.insert(0, Gap((steps - 1) * frame_s))
            yield packet, chunks

    def _period_s(self, packet: Packet, steps: int) -> float:
        if self._live and self._last and packet.cycles:
            measured_s = (packet.cycles - self._last.cycles) % 2**32 / CYCLES_PER_S / steps
            if MEASURABLE_S[0] < measured_s < MEASURABLE_S[1] and steps * measured_s < MAX_LOSS_S:
                self._frame_s = measured_s
        return self._frame_s or (TRACKING_FRAME_S if packet.tracking else OUT_OF_BOX_FRAME_S)
