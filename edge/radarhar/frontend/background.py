"""What each speed column shows with nobody moving: gain, noise floor, mains lines, fans.

Levels are integers in quarter decibels. The background follows a falling level at once and a
rising one slowly, so a person stands out for as long as they move. A level that holds too
steady to be a person joins the background within a second.
"""

import numpy as np

from radarhar.stream import Ints

STEPS_PER_DB = 4
MEMORY_BINS = 5
RISE_PER_BIN = 1  # 1.25 dB a second
LINE_RANGE = 5 * STEPS_PER_DB  # frames of an echo or of noise spread over about 14 dB a second
SCENE_RISE_PER_BIN = 2 * STEPS_PER_DB  # a steady runner can pass for noise, but not for long
SCENE_RANGE = 4 * STEPS_PER_DB  # bands of plain noise spread over about 3 dB a second
BAND_COLUMNS = 8
QUIET_ONE_IN = 8  # columns show only noise, even when a runner fills both sides of a mono radar
_RISES = np.array([RISE_PER_BIN, SCENE_RISE_PER_BIN])
_AT_ONCE = 1024  # more than the whole range of levels
_MEAN, _HIGH, _LOW = range(3)  # _LOW is negated, so that one maximum finds both extremes


class Background:
    """A live bin is small, so its cost is the count of NumPy calls. Hence the packed rows."""

    def __init__(self, columns: int) -> None:
        self._columns, self._bands = columns, np.arange(0, columns, BAND_COLUMNS)
        self._steady_range = np.repeat(
            [LINE_RANGE, SCENE_RANGE * BAND_COLUMNS], [columns, len(self._bands)]
        )
        self._recent: Ints | None = None  # [bins, mean/high/low, the columns and then the bands]
        self._level: Ints | None = None
        self._age_bins = 0

    def follow(self, frame_levels: Ints, bin_levels: Ints) -> Ints:
        """The background [bins, columns] under [bins, frames, columns] and their bins' levels."""
        columns, recent = self._columns, self._remember(frame_levels, bin_levels)
        smooth = np.add.reduce(recent[:, :, _MEAN, :columns]) // MEMORY_BINS
        floor = np.sort(smooth)[:, columns // QUIET_ONE_IN, None]
        extremes = np.maximum.reduce(recent)
        steady = extremes[:, _HIGH] + extremes[:, _LOW] <= self._steady_range
        scene = np.logical_and.reduce(steady[:, columns:], 1, keepdims=True)
        rise = np.where(steady[:, :columns], _AT_ONCE, _RISES.take(scene))
        if self._age_bins < MEMORY_BINS - 1:
            rise[: MEMORY_BINS - 1 - self._age_bins] = RISE_PER_BIN
            self._age_bins += len(rise)

        # level[t] = min(smooth[t], level[t - 1] + rise[t])
        level = floor[0] if self._level is None else self._level
        for row, step in zip(smooth, rise, strict=True):
            level = np.minimum(row, level + step, out=row)
        self._level = level
        return np.maximum(smooth, floor)

    def _remember(self, frame_levels: Ints, bin_levels: Ints) -> Ints:
        """Each new bin's row with those before it: [MEMORY_BINS, bins, 3, columns and bands]."""
        count, columns = bin_levels.shape
        rows = np.zeros((MEMORY_BINS - 1 + count, 3, len(self._steady_range)), np.int64)
        new = rows[MEMORY_BINS - 1 :]
        new[:, _MEAN, :columns] = bin_levels
        np.maximum.reduce(frame_levels, 1, out=new[:, _HIGH, :columns])
        np.minimum.reduce(frame_levels, 1, out=new[:, _LOW, :columns])
        new[:, _HIGH:, columns:] = np.add.reduceat(bin_levels, self._bands, 1)[:, None]
        new[:, _LOW] *= -1
        rows[: MEMORY_BINS - 1] = new[0] if self._recent is None else self._recent
        self._recent = rows[count:]
        strides = (rows.strides[0], *rows.strides)
        return np.ndarray((MEMORY_BINS, *new.shape), np.int64, rows, strides=strides)
