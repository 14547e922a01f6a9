"""The CW front end: I/Q in, a micro-Doppler spectrogram out, in integers throughout."""

import math
from typing import ClassVar

import numpy as np

from radarhar.errors import RadarError
from radarhar.frontend.background import STEPS_PER_DB, Background
from radarhar.frontend.fft import SIZE, windowed_fft
from radarhar.stream import (
    BINS_PER_S,
    FULL_SCALE,
    HZ_PER_MPS,
    RATE_HZ,
    Band,
    Chunk,
    Features,
    Flags,
    Frame,
    Gap,
    Ints,
)

BIN_SAMPLES = RATE_HZ // BINS_PER_S
FRAMES_PER_BIN = 4
TOP_COLUMN = 47  # 918 Hz: where the analog band ends
COLUMNS = 2 * TOP_COLUMN + 1
SPEEDS_MPS = np.arange(-TOP_COLUMN, TOP_COLUMN + 1) * RATE_HZ / SIZE / HZ_PER_MPS
DB_PER_COUNT = 0.5
FLAT_RANGE = 16  # no live radar is this quiet: 2**-19 of full scale, a resampler's ripple
BATCH_BINS = 25  # keeps the FFT's arrays in the cache, and memory flat

# A frame is the mean of two half-overlapping FFTs, which recovers what the window tapers away.
# The last one ends with the bin, so the first starts a little before it.
_FFTS = 2 * FRAMES_PER_BIN
_ENDS = np.arange(1, _FFTS + 1) * BIN_SAMPLES // _FFTS
_LEAD = SIZE - int(_ENDS[0])
_STARTS = (np.arange(BATCH_BINS)[:, None] * BIN_SAMPLES + _ENDS + _LEAD - SIZE).ravel()
_SAMPLES = np.arange(SIZE)[:, None] + _STARTS
_EDGES = np.stack([_STARTS, _STARTS + SIZE], axis=1).ravel()
_STEPS_PER_COUNT = round(STEPS_PER_DB * DB_PER_COUNT)
_COUNTS = (np.arange(128 * _STEPS_PER_COUNT) // _STEPS_PER_COUNT).astype(np.int8)
_SIZE_BITS = SIZE.bit_length() - 1
_KEPT = np.arange(-TOP_COLUMN, TOP_COLUMN + 1) % SIZE


def _log_table() -> Ints:
    """The powers at which the level steps up, by integer arithmetic: equal on every machine."""
    ratio, one = 1_059_253_725, 10**9  # a quarter of a decibel
    powers = [one]
    while powers[-1] < one << 62:
        powers.append(powers[-1] * ratio // one)
    return np.array([power // one for power in powers], np.int64)


_LOG_TABLE = _log_table()
_NOTHING = Features(np.zeros((0, FRAMES_PER_BIN, COLUMNS), np.int8), np.zeros(0, bool))


class DopplerFrontEnd:
    """Gives int8 [bins, 4 frames, 95 speeds]: half decibels above the background.

    The output does not depend on how the input is cut into chunks.
    """

    sensor: ClassVar[str] = "doppler"
    # A model file repeats these. Raise the version when the features' meaning changes.
    settings: ClassVar[dict[str, float]] = {
        "version": 1,
        "rate_hz": RATE_HZ,
        "fft_size": SIZE,
        "frames_per_bin": FRAMES_PER_BIN,
        "columns": COLUMNS,
        "db_per_count": DB_PER_COUNT,
    }

    def __init__(self) -> None:
        self._pending: Ints = np.zeros((0, 2), np.int64)
        self._gap_s = 0.0  # the part of a sample that gaps still owe to the clock
        self._narrow(Band(math.inf))

    def process(self, chunk: Chunk) -> Features:
        """The bins that this chunk completes."""
        if isinstance(chunk, Frame):
            raise RadarError("a CW front end cannot read a point cloud")
        if isinstance(chunk, Band):
            self._narrow(chunk)
            chunk = Gap(0)
        samples = self._bridge(chunk) if isinstance(chunk, Gap) else chunk
        if len(self._pending) == 0:
            self._pending = samples[:1].repeat(_LEAD, axis=0)
        pending = np.concatenate([self._pending, samples], dtype=np.int64)
        count = max(0, len(pending) - _LEAD) // BIN_SAMPLES
        if not count:
            self._pending = pending
            return _NOTHING
        values = np.zeros((count, FRAMES_PER_BIN, COLUMNS), np.int8)
        seen = np.zeros(count, bool)
        for first in range(0, count, BATCH_BINS):
            last = min(first + BATCH_BINS, count)
            batch = pending[first * BIN_SAMPLES : last * BIN_SAMPLES + _LEAD]
            self._analyse(batch, values[first:last], seen[first:last])
        self._pending = pending[count * BIN_SAMPLES :].copy()
        return Features(values, seen)

    def finish(self) -> Features:
        """The last, partial bin of a recording, if at least half of it is there."""
        held = len(self._pending) - _LEAD
        missing = BIN_SAMPLES - held if held >= BIN_SAMPLES // 2 else 0
        return self.process(self._pending[::-1][:missing])

    def _narrow(self, band: Band) -> None:
        """Columns outside the band hold no noise, and would pass for a very low floor."""
        outside = int(np.count_nonzero(-band.top_speed_mps > SPEEDS_MPS))
        self._band = slice(outside, COLUMNS - outside)
        self._kept = _KEPT[self._band]
        self._background = Background(len(self._kept))

    def _bridge(self, gap: Gap) -> Ints:
        """Hold the last sample. A short gap then does no harm, and a long one reads as flat."""
        count = round((self._gap_s + gap.seconds) * RATE_HZ)
        self._gap_s += gap.seconds - count / RATE_HZ
        last = self._pending[-1:] if len(self._pending) else np.zeros((1, 2), np.int64)
        return np.broadcast_to(last, (max(count, 0), 2))

    def _analyse(self, samples: Ints, values: Ints, seen: Flags) -> None:
        count = len(seen)
        channels = np.maximum(samples.T, -FULL_SCALE, order="C")
        np.minimum(channels, FULL_SCALE, out=channels)
        edges = _EDGES[: 2 * count * _FFTS - 1]  # every second span of these is an FFT's
        spread = np.maximum.reduceat(channels, edges, 1) - np.minimum.reduceat(channels, edges, 1)
        alive = np.maximum(spread[0, ::2], spread[1, ::2]) > FLAT_RANGE
        np.greater(np.add.reduce(alive.reshape(count, _FFTS), 1), _FFTS // 2, out=seen)
        if not (seen_count := np.count_nonzero(seen)):
            return
        frames = channels.take(_SAMPLES[:, : count * _FFTS], axis=1).swapaxes(0, 1)
        mean = np.add.reduceat(channels, edges, 1)[:, ::2] >> _SIZE_BITS
        frames = np.subtract(frames, mean, order="C")  # static clutter, and the ADC's rest level
        spectra = windowed_fft(frames).take(self._kept, axis=0)
        spectra *= spectra
        power = spectra[:, 0] + spectra[:, 1]
        rows = slice(None) if seen_count == count else seen
        power = (power[:, 0::2] + power[:, 1::2]).T.reshape(count, FRAMES_PER_BIN, -1)[rows]
        levels = _LOG_TABLE.searchsorted(power)
        bin_levels = _LOG_TABLE.searchsorted(np.add.reduce(power, 1) // FRAMES_PER_BIN)
        levels -= self._background.follow(levels, bin_levels)[:, None]
        values[rows, :, self._band] = _COUNTS.take(levels, mode="clip")
