"""A recording as an emulated board's converter would give it."""

from collections.abc import Iterator

import numpy as np
import soxr

from radarhar.errors import RecordingError
from radarhar.recordings import Recording
from radarhar.stream import RATE_HZ, Floats, Gap, Ints

SWING = 0.8  # of the converter's range, at the recording's peak: the resampler overshoots


def rest_and_peak(recording: Recording) -> tuple[Floats, float]:
    """The middle of each channel's range, and the greatest swing from it."""
    ranges = [
        (chunk.min(axis=0), chunk.max(axis=0))
        for chunk in recording.chunks()
        if isinstance(chunk, np.ndarray) and len(chunk)
    ]
    if not ranges:
        raise RecordingError(f"{recording.path}: too short to play")
    low, high = np.min(ranges, axis=(0, 1)), np.max(ranges, axis=(0, 1))
    return (low + high) / 2, max(float((high - low).max()) / 2, 1)


def blocks(
    recording: Recording, *, rate_hz: float, bits: int, size: int, loop: bool
) -> Iterator[tuple[int, Ints]]:
    """Numbered blocks of signed codes [size, 2], with a count of noise. A gap skips numbers.

    A bad file fails at once.
    """
    rest, peak = rest_and_peak(recording)
    top = 2 ** (bits - 1) - 1

    def generate() -> Iterator[tuple[int, Ints]]:
        rng, resampler = np.random.default_rng(0), soxr.ResampleStream(RATE_HZ, rate_hz, 2)
        number, held = 0, np.zeros((0, 2), np.int16)
        while True:
            for chunk in recording.chunks():
                if isinstance(chunk, Gap):
                    number += round(chunk.seconds * rate_hz / size)
                if not isinstance(chunk, np.ndarray):
                    continue
                iq = resampler.resample_chunk(((chunk - rest) / peak).astype(np.float32))
                codes = np.rint(iq * SWING * top + rng.standard_normal(iq.shape)).clip(-top, top)
                held = np.concatenate([held, codes.astype(np.int16)])
                while len(held) >= size:
                    number += 1
                    yield number, held[:size]
                    held = held[size:]
            if not loop:
                return

    return generate()
