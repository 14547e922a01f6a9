"""Our own board: an ATmega328P that samples a CW radar's I and Q."""

import numpy as np

from radarhar.drivers import Counters
from radarhar.drivers.sampler_protocol import BAUD, PAIRS, TOP_CODE, Framer, HalfSample
from radarhar.drivers.serial_link import SILENCE_S, SerialDriver
from radarhar.frontend.rescale import Rescaler
from radarhar.settings import RadarSettings
from radarhar.stream import RATE_HZ, Chunk, Gap

FRAME_S = PAIRS / RATE_HZ
RESTART_GAP_S = 0.4  # the true length is unknown; this much is enough to start afresh
_MIDDLE = (TOP_CODE + 1) // 2


class SamplerDecoder:
    def __init__(self, radar: RadarSettings) -> None:
        self.counters = Counters()
        self._radar = radar
        self._rescaler = Rescaler(RATE_HZ, radar.carrier_ghz)
        self._opening: list[Chunk] = [self._rescaler.band]
        self._last: tuple[int, int] | None = None  # sequence number and overrun count
        self.reset()

    def reset(self) -> None:
        self._framer, self._skew = Framer(self.counters), HalfSample()
        if self._last:
            self._opening.append(Gap(RESTART_GAP_S))
        self._last = None

    def feed(self, data: bytes) -> list[Chunk]:
        chunks: list[Chunk] = []
        run: list[bytes] = []
        for frame in self._framer.feed(data):
            sequence, overruns = self._last or (frame.sequence - 1, frame.overruns)
            if frame.sequence == sequence:
                continue  # a stuck board repeats itself
            self._last = frame.sequence, frame.overruns
            self.counters.frames += 1
            if missed := (frame.sequence - sequence - 1) % 2**16:
                chunks += self._samples(run)
                run, self._skew = [], HalfSample()
                if missed * FRAME_S > 2 * SILENCE_S:  # not a loss: the board has restarted
                    chunks.append(Gap(RESTART_GAP_S))
                else:
                    self.counters.lost_frames += missed
                    self.counters.overruns += (frame.overruns - overruns) % 2**8
                    chunks.append(Gap(missed * FRAME_S))
            run.append(frame.samples)
        chunks += self._samples(run)
        if chunks:
            chunks, self._opening = self._opening + chunks, []
        return chunks

    def _samples(self, run: list[bytes]) -> list[Chunk]:
        if not run:
            return []
        codes = np.frombuffer(b"".join(run), "<u2").reshape(-1, 2)
        self.counters.samples += codes.size
        self.counters.clipped_samples += int(np.count_nonzero((codes == 0) | (codes >= TOP_CODE)))
        iq = self._skew.process(np.minimum(codes, TOP_CODE).astype(np.int64) - _MIDDLE)
        scaled = iq / (_MIDDLE << HalfSample.BITS)
        return [self._rescaler.process(scaled[:, ::-1] if self._radar.invert else scaled)]


def connect(port: str, radar: RadarSettings) -> SerialDriver:
    return SerialDriver(port, BAUD, SamplerDecoder(radar))
