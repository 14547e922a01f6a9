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
_AGES = np.arange(MEMORY_BINS)[:, None]
_AT_ONCE = 1024  # more than the whole range of levels


class Background:
    def __init__(self) -> None:
        self._recent: Ints | None = None  # [bins, mean/lowest/highest, columns]
        self._level: Ints | None = None
        self._age_bins = 0

    def follow(self, frame_levels: Ints, bin_levels: Ints) -> Ints:
        """The background [bins, columns] under [bins, frames, columns] and their bins' levels."""
        count, columns = bin_levels.shape
        rows = np.empty((MEMORY_BINS - 1 + count, 3, columns), np.int64)
        new = rows[MEMORY_BINS - 1 :]
        new[:, 0], new[:, 1], new[:, 2] = bin_levels, frame_levels.min(1), frame_levels.max(1)
        rows[: MEMORY_BINS - 1] = new[0] if self._recent is None else self._recent
        self._recent = rows[count:]
        recent = rows[_AGES + np.arange(count)]
        means, lowest, highest = recent[:, :, 0], recent[:, :, 1], recent[:, :, 2]

        smooth = means.sum(axis=0) // MEMORY_BINS
        floor = np.sort(smooth)[:, columns // QUIET_ONE_IN, None]
        line = highest.max(axis=0) - lowest.min(axis=0) <= LINE_RANGE
        bands = np.add.reduceat(means, np.arange(0, columns, BAND_COLUMNS), axis=2)
        scene = (bands.max(axis=0) - bands.min(axis=0)).max(axis=1) <= SCENE_RANGE * BAND_COLUMNS
        rise = np.where(line, _AT_ONCE, np.where(scene, SCENE_RISE_PER_BIN, RISE_PER_BIN)[:, None])
        rise[: max(0, MEMORY_BINS - 1 - self._age_bins)] = RISE_PER_BIN
        self._age_bins += count

        # level[t] = min(smooth[t], level[t - 1] + rise[t]), for all bins at once.
        risen = rise.cumsum(axis=0)
        start = floor[0] if self._level is None else self._level
        level = risen + np.minimum(np.minimum.accumulate(smooth - risen, axis=0), start)
        self._level = level[-1]
        return np.maximum(level, floor)
