"""Our own board: an ATmega328P that samples a CW radar's I and Q."""

import numpy as np

from radarhar.drivers import RESTART_GAP_S, Counters
from radarhar.drivers.sampler_protocol import (
    BAUD,
    PAIRS,
    TOP_CODE,
    Frame,
    Framer,
    HalfSample,
    Identity,
)
from radarhar.drivers.serial_link import SILENCE_S, SerialDriver
from radarhar.frontend.rescale import Rescaler
from radarhar.settings import RadarSettings
from radarhar.stream import RATE_HZ, Chunk, Gap

FRAME_S = PAIRS / RATE_HZ
_MIDDLE = (TOP_CODE + 1) // 2


class SamplerDecoder:
    def __init__(self, radar: RadarSettings) -> None:
        self.counters = Counters()
        self.identity: Identity | None = None  # sample frames are valid without it
        self.repeats = 0  # frames in a row with the very same samples
        self._radar = radar
        self._rescaler = Rescaler(RATE_HZ, radar.carrier_ghz)
        self._band: list[Chunk] = [self._rescaler.band]
        self._last: Frame | None = None
        self.reset()

    def reset(self) -> None:
        """The last frame is kept, so that a board that is still stuck stays known as stuck."""
        self._framer, self._skew = Framer(self.counters), HalfSample()
        self._was_cut = True

    def feed(self, data: bytes) -> list[Chunk]:
        chunks: list[Chunk] = []
        run: list[bytes] = []
        fits = not self.identity or self.identity.fits
        for frame in self._framer.feed(data):
            if isinstance(frame, Identity):
                self.identity, fits = frame, frame.fits
                continue
            last = self._last
            if not fits or (last and frame.sequence == last.sequence):  # a stuck board repeats
                continue
            self._last = frame
            self.counters.frames += 1
            # Noise never repeats. Passed on, a frozen block would look like an empty room.
            self.repeats = self.repeats + 1 if last and frame.samples == last.samples else 0
            gap_s = (self._lost_s(last, frame) if last else 0) + FRAME_S * bool(self.repeats)
            self._was_cut = False
            if gap_s:
                chunks += [*self._samples(run), Gap(gap_s)]
                run, self._skew = [], HalfSample()
            if not self.repeats:
                run.append(frame.samples)
        chunks += self._samples(run)
        if chunks:
            chunks, self._band = self._band + chunks, []
        return chunks

    def _lost_s(self, last: Frame, frame: Frame) -> float:
        if self._was_cut:
            return RESTART_GAP_S
        missed = (frame.sequence - last.sequence - 1) % 2**16
        if not missed:
            return 0
        if missed * FRAME_S > 2 * SILENCE_S:  # not a loss: the board has restarted
            self.counters.reconnects += 1
            return RESTART_GAP_S
        self.counters.lost_frames += missed
        self.counters.overruns += min(missed, (frame.overruns - last.overruns) % 2**8)
        return missed * FRAME_S

    def _samples(self, run: list[bytes]) -> list[Chunk]:
        if not run:
            return []
        codes = np.frombuffer(b"".join(run), "<u2").reshape(-1, 2)
        self.counters.samples += codes.size
        self.counters.clipped_samples += int(np.count_nonzero((codes == 0) | (codes >= TOP_CODE)))
        iq = self._skew.process(np.minimum(codes, TOP_CODE).astype(np.int64) - _MIDDLE)
        scaled = iq / (_MIDDLE << HalfSample.BITS)
        return [self._rescaler.process(scaled[:, ::-1] if self._radar.invert else scaled)]


class SamplerDriver(SerialDriver):
    poll_s = 0.01  # for an open alarm; at other times the service rests between reads

    def __init__(self, port: str, radar: RadarSettings) -> None:
        self.decoder = SamplerDecoder(radar)
        super().__init__(port, BAUD, self.decoder)

    def read(self) -> list[Chunk]:
        chunks = super().read()
        board = self.decoder.identity
        if not self._port:
            self.decoder.identity = None  # the next board may be another
        elif board and not board.fits:
            self.problem = (
                f"{self._name} has other firmware (protocol {board.protocol}, {board.rate_hz} Hz, "
                f"skew {board.skew_us} µs). Run tools/flash.sh firmware"
            )
        elif self.problem is None and self.decoder.repeats * FRAME_S > SILENCE_S:
            self.problem = f"the samples on {self._name} do not change. Check the radar's wiring"
        return chunks


def connect(port: str, radar: RadarSettings) -> SamplerDriver:
    return SamplerDriver(port, radar)
