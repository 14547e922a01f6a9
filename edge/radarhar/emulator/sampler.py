"""The sampler board, with a 24.125 GHz radar: ten bits, a count of noise, and Q taken late."""

from collections.abc import Iterator

import numpy as np

from radarhar.drivers.sampler_protocol import PAIRS, TOP_CODE, HalfSample, encode
from radarhar.emulator import Playback
from radarhar.emulator.converter import rest_and_peak
from radarhar.emulator.terminal import Terminal
from radarhar.recordings import Recording
from radarhar.stream import RATE_HZ, Gap

SWING_CODES = 500  # the recording's peak, just short of clipping
FRAMES_PER_PACKET = 4


def packets(recording: Recording, *, loop: bool = False) -> Iterator[tuple[float, bytes]]:
    """The board's bytes, each with the time at which it sends them. A bad file fails at once."""
    rest, peak = rest_and_peak(recording)

    def generate() -> Iterator[tuple[float, bytes]]:
        rng, skew = np.random.default_rng(0), HalfSample(i_delay=8)
        sequence, held = 0, np.zeros((0, 2))
        while True:
            for chunk in recording.chunks():
                if isinstance(chunk, Gap):
                    sequence += round(chunk.seconds * RATE_HZ / PAIRS)
                if not isinstance(chunk, np.ndarray) or not len(chunk):
                    continue
                iq = (skew.process(chunk) / 2**skew.BITS - rest) * (SWING_CODES / peak)
                codes = np.rint(iq + rng.standard_normal(iq.shape) + TOP_CODE / 2).clip(0, TOP_CODE)
                held = np.concatenate([held, codes])
                frames = held[: len(held) // PAIRS * PAIRS].reshape(-1, PAIRS, 2).astype(np.int16)
                held = held[len(frames) * PAIRS :]
                for first in range(0, len(frames), FRAMES_PER_PACKET):
                    some = frames[first : first + FRAMES_PER_PACKET]
                    data = b"".join(encode(sequence + n, frame) for n, frame in enumerate(some))
                    sequence += len(some)
                    yield sequence * PAIRS / RATE_HZ, data
            if not loop:
                return

    return generate()


def play(recording: Recording, playback: Playback) -> None:
    stream = packets(recording, loop=playback.loop)
    with Terminal(playback.link, playback.stop) as terminal:
        terminal.stream(stream, playback)
