"""Learns where the room itself echoes, and removes those points."""

import itertools

import numpy as np

from radarhar.stream import BIN_S, DOPPLER, POINT_COLUMNS, Flags, Floats, Ints, X, Y, Z

# Two columns join each point: how often its place echoes, and how surely it is something alive.
FAMILIAR, WEIGHT = len(POINT_COLUMNS), len(POINT_COLUMNS) + 1
WIDTH = WEIGHT + 1

LEAK_MPS = 0.14  # a strong static echo spills into the next Doppler bin, 0.12 m/s away
STATIC_WEIGHT = 0.3  # of a new point with no speed: a shadow or a flicker can make one too
MEMORY_S = 30.0
CELL = np.array([0.05, 0.04, 0.04])  # metres of range, and radians: furniture jitters this much
CLUTTER_SHARE = 0.2  # of the bins. A place that echoes more often than this is furniture
SURE_SHARE = 0.6  # beside a person, only furniture this steady stays in the map
# With no speeds to go by, only far finer and steadier repeats tell furniture from a still person.
NO_DOPPLER_FINENESS, NO_DOPPLER_SHARE = 3, 0.55
BESIDE_M = 1.0
FIRST_BINS, LEARNING_BINS = 2, 5  # until anything is known, and until people are spared
TABLE_SIZE = 1 << 17

_HASH = np.array([1, 617, 49_157])
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3))) @ _HASH


class Clutter:
    """A hashed map of how often each cell echoes. Old bins fade, as later ones weigh more."""

    def __init__(self) -> None:
        self._hits = np.zeros(TABLE_SIZE)
        self._total, self._gain = 0.0, 1.0
        self._bins = 0

    def remove(self, sensed: Floats, room: Floats, people_m: list[tuple[float, float]]) -> Floats:
        """The room's points [points, WIDTH] that are not furniture. No one is learned as such."""
        speed = np.abs(sensed[:, DOPPLER])
        no_doppler = bool(np.isnan(speed).all())
        # Firmware that removes clutter itself sends no point at rest: all that it sends is alive.
        resting = no_doppler | ((speed < LEAK_MPS) & (speed == 0).any())
        points = np.empty((len(room), WIDTH))
        points[:, :FAMILIAR], points[:, FAMILIAR:] = room, (0, 1)
        if resting.any():
            beside = self._beside(room.compress(resting, 0), people_m)
            familiar = self._learn(sensed.compress(resting, 0), beside, no_doppler=no_doppler)
            if not no_doppler:
                points[:, WEIGHT][resting] = STATIC_WEIGHT
            points[:, FAMILIAR][resting] = familiar
            points = points.compress(points[:, FAMILIAR] < 1, 0)
        self._age()
        return points

    def _beside(self, room: Floats, people_m: list[tuple[float, float]]) -> Flags:
        beside = np.zeros(len(room), bool)
        if self._bins >= LEARNING_BINS:
            for x_m, y_m in people_m:
                beside |= np.hypot(room[:, X] - x_m, room[:, Y] - y_m) < BESIDE_M
        return beside

    def _learn(self, sensed: Floats, beside: Flags, *, no_doppler: bool) -> Floats:
        """How familiar each point was, where 1 or more is furniture."""
        range_m = np.sqrt(np.einsum("pk,pk->p", sensed[:, :DOPPLER], sensed[:, :DOPPLER]))
        place = np.array([range_m, sensed[:, X] / range_m, sensed[:, Z] / range_m]).T / CELL
        place *= NO_DOPPLER_FINENESS if no_doppler else 1
        share = self._hits[_keys(place + 0.5)] / max(self._total, 1)
        learned = ~beside | (share > SURE_SHARE)
        cells = _keys(place.compress(learned, 0))[:, None] + _CORNERS
        self._hits[cells & (TABLE_SIZE - 1)] += self._gain
        if self._bins < FIRST_BINS:
            return np.full(len(sensed), float(not no_doppler))
        return share / (NO_DOPPLER_SHARE if no_doppler else CLUTTER_SHARE)

    def _age(self) -> None:
        self._bins += 1
        self._total += self._gain
        self._gain *= 1 + BIN_S / MEMORY_S
        if self._gain > 1e6:
            self._hits /= self._gain
            self._hits[self._hits < 1e-6] = 0
            self._total, self._gain = self._total / self._gain, 1.0


def _keys(place: Floats) -> Ints:
    return np.floor(place).astype(int) @ _HASH & (TABLE_SIZE - 1)
