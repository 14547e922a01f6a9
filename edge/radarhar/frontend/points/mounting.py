"""From the sensor's axes to the room's, and a check of the mounting against how people walk."""

import math
import statistics
from collections import deque

import numpy as np

from radarhar.errors import SettingsError
from radarhar.frontend.points.following import Track
from radarhar.settings import RadarSettings
from radarhar.stream import BINS_PER_S, DOPPLER, Floats, X, Y, Z
from radarhar.ti_config import with_mounting

RANGE_M = (0.35, 30.0)  # nearer than this is leakage between the antennas
HEIGHTS_M = (-0.6, 2.6)  # a person's, with room for error. Beyond are floor and ceiling ghosts
WALKER_M = 1.15  # the middle of a walker's points: real boards differ from this by about 0.2 m
TOLERANCE_M = 0.15  # people and boards differ by this much, so it is left alone
MAX_CORRECTION_M = 0.5
WRONG_M = 0.4  # an error this large is named as a problem, as well as corrected
WALKING_MPS = 0.4
HUMAN_SPREAD_M = 0.2  # a pet's points lie closer together than this
WALK_BINS = (8 * BINS_PER_S, 300 * BINS_PER_S)  # the least, and the most, to judge from
BANDS, BAND_M, BAND_BINS = 6, 1.5, (3 * BINS_PER_S, 30 * BINS_PER_S)  # and so for each distance
FLAT_BINS = 10  # with points but no height, before that is a problem


class Room:
    def __init__(self, radar: RadarSettings) -> None:
        radar = with_mounting(radar)
        if radar.height_m is None:
            raise SettingsError(
                "the radar's height above the floor is not known: give --height-m, "
                "or a .cfg with a sensorPosition line"
            )
        self.height_m = radar.height_m
        tilt = math.radians(radar.tilt_deg or 0)
        self._turn = np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
        self._ignore = radar.ignore
        self._flat_bins = 0

    @property
    def problem(self) -> str | None:
        if self._flat_bins < FLAT_BINS:
            return None
        return "the radar measures no height, so it cannot see postures or falls"

    def place(self, points: Floats) -> tuple[Floats, Floats]:
        """The points that could be a person's: as they were sensed, and in the room's axes."""
        sensed, flat = points.astype(float), None
        if not np.isfinite(sensed).all():
            blank = np.isnan(sensed)
            flat, blank[:, Y], blank[:, DOPPLER:] = blank[:, Z], False, False
            np.copyto(sensed, 0, where=blank)
            np.copyto(sensed, np.nan, where=np.isinf(sensed))
        squared = np.einsum("pk,pk->p", sensed[:, :DOPPLER], sensed[:, :DOPPLER])
        keep = (squared > RANGE_M[0] ** 2) & (squared < RANGE_M[1] ** 2)
        if len(heights_m := sensed[:, Z][keep]) > 1:  # with no elevation antennas, they are zeros
            self._flat_bins = 0 if np.count_nonzero(heights_m) else self._flat_bins + 1
        room = sensed.copy()
        room[:, Y:DOPPLER] = sensed[:, Y:DOPPLER] @ self._turn
        x, y, z = room[:, X], room[:, Y], room[:, Z]
        z += self.height_m
        if self._flat_bins or flat is not None:
            z[slice(None) if self._flat_bins else flat] = WALKER_M
        keep &= (z > HEIGHTS_M[0]) & (z < HEIGHTS_M[1])
        for left, right, near, far in self._ignore:
            keep &= (x < left) | (x > right) | (y < near) | (y > far)
        return sensed.compress(keep, 0), room.compress(keep, 0)


class HeightCheck:
    """People walk upright, so their points show where the floor is."""

    def __init__(self, stated_m: float) -> None:
        self.stated_m = stated_m
        self.estimate_m: float | None = None  # the radar's height, once people have walked enough
        self.correction_m = 0.0  # added to every point's height
        self._heights_m = deque[float](maxlen=WALK_BINS[1])
        self._by_band = [deque[float](maxlen=BAND_BINS[1]) for _ in range(BANDS)]
        self._raise_m = [-math.inf] * BANDS
        self._walked = 0

    @property
    def problem(self) -> str | None:
        if self.estimate_m is None or abs(self.estimate_m - self.stated_m) < WRONG_M:
            return None
        return (
            f"from how people walk, the radar is about {self.estimate_m:.1f} m above the floor, "
            f"not {self.stated_m:g} m. Check height_m and tilt_deg"
        )

    def lift_m(self, track: Track) -> float:
        """The correction here. A wrong tilt sinks the far end of the room, so it may need more."""
        band, share = divmod(min(max(track.range_m / BAND_M - 0.5, 0), BANDS - 1.001), 1)
        near, far = (max(self.correction_m, m) for m in self._raise_m[int(band) : int(band) + 2])
        return near + share * (far - near)

    def watch(self, track: Track) -> None:
        if track.speed_mps < WALKING_MPS or track.fresh < 3 or track.spread_m < HUMAN_SPREAD_M:
            return
        self._heights_m.append(track.height_m)
        self._walked += 1
        if self._walked >= WALK_BINS[0] and self._walked % BINS_PER_S == 0:
            error_m = WALKER_M - statistics.median(self._heights_m)
            self.estimate_m, self.correction_m = self.stated_m + error_m, _correction_m(error_m)
        band = min(int(track.range_m / BAND_M), BANDS - 1)
        self._by_band[band].append(track.height_m)
        if len(self._by_band[band]) >= BAND_BINS[0]:
            self._raise_m[band] = _correction_m(WALKER_M - statistics.median(self._by_band[band]))


def _correction_m(error_m: float) -> float:
    """None within the tolerance, and the whole error from three times that."""
    size_m = min(max(0.0, abs(error_m) - TOLERANCE_M) * 1.5, abs(error_m), MAX_CORRECTION_M)
    return math.copysign(size_m, error_m)
