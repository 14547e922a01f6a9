"""One followed person: the model's verdict on them, checked against where their points are."""

import math
import statistics
from collections import deque
from collections.abc import Mapping, Sequence

from radarhar.settings import Box
from radarhar.stream import BIN_S, BINS_PER_S, Place

# A height is of the middle of a person's points, which is about 1.15 m when they stand.
FALLEN_M = 0.7  # a fall ends below this, even with the mounting 0.3 m out
FLOOR_M = 0.5  # someone lying lower than this is not on a bed
SURELY_FLOOR_M, SURELY_S = 0.35, 5.0  # after so long so low, no bed is reached without rising
BED_DROP_M = 0.25
WAVER_M = 0.12
RISEN_M = 0.8  # on their feet or on a seat; sitting on the floor is lower
STANDING_TOP_M = 1.2
LANDED_TOP_M = 0.75
FLAT_TOP_M = 0.5  # with no point above this, whatever they are doing is on the floor
RECENT_BINS = 3 * BINS_PER_S  # over which heights are steadied
DROP_S = 2.5  # from standing to the floor. Lying down on purpose takes longer
VERDICT_S = 2.8  # by when the model, which lags, has called the result lying
LANDED_BINS = (9, 11)  # low in this many of so many. Picking something up is quicker
# This share of a stay on the floor, of late, must look like lying. A crouch does so at times.
DOWN_SHARE, SHARE_S = 0.8, 30.0
FRESH_S = 1.0  # older points say nothing of what they do now
UP_S, GONE_S = 2.0, 15.0  # risen for this long, or not seen lying, ends a stay on the floor
STRUGGLE_SLOWING = 4  # crawling or sitting up on the floor ends it this many times later
LIKELY = 0.5


class Person:
    def __init__(self) -> None:
        self.probabilities: Mapping[str, float] = {}
        self.place = Place(0, 0, math.inf, math.inf, math.inf)
        self.followed = False
        self._places = deque[Place](maxlen=RECENT_BINS)
        self._lying = deque[bool](maxlen=3 * RECENT_BINS)
        self._stood_s = self._dropped_s = math.inf  # ago
        self._down_share, self._surely_s = 1.0, 0.0
        self._floor_s = self._low_s = self._up_s = self._gone_s = 0.0

    @property
    def range_m(self) -> float:
        return math.hypot(self.place.x_m, self.place.y_m)

    @property
    def risen(self) -> bool:
        high = self.place.height_m > RISEN_M and self.place.unseen_s < FRESH_S
        return self.followed and high and self.chance("empty", "lie", "fall") < LIKELY

    @property
    def landed(self) -> bool:
        if not self.followed:  # lost from sight on the way down
            return self.place.height_m < FALLEN_M
        least, window = LANDED_BINS
        low = [place.height_m < FALLEN_M for place in self._places][-window:]
        return sum(low) >= least and low[-1]

    @property
    def floor_s(self) -> float:
        """Their time on the floor, if they are seen there now."""
        return 0.0 if self._gone_s > UP_S or self._down_share < DOWN_SHARE else self._floor_s

    def chance(self, *names: str) -> float:
        return sum(self.probabilities.get(name, 0.0) for name in names)

    def update(
        self, probabilities: Mapping[str, float], place: Place | None, beds: Sequence[Box]
    ) -> None:
        """The place is newer than the probabilities, so it shows where a fall has ended."""
        self.followed, self.place = place is not None, place or self.place
        self.probabilities = probabilities
        self._lying.append(self.chance("lie") > LIKELY)
        if place:
            self._places.append(place)
        else:
            self._places.clear()
        x_m, y_m = self.place.x_m, self.place.y_m
        in_bed = any(left <= x_m <= right and near <= y_m <= far for left, right, near, far in beds)
        self._check_fall(in_bed=in_bed)
        self._time_floor(in_bed=in_bed)

    def _check_fall(self, *, in_bed: bool) -> None:
        """Height and the model each make up for the other. A fall that ends high is none, and
        someone who was standing a moment ago and now lies on the floor has fallen.
        """
        place = self.place
        self._stood_s, self._dropped_s = self._stood_s + BIN_S, self._dropped_s + BIN_S
        if not self.followed:
            self._stood_s = math.inf
        elif place.top_m > STANDING_TOP_M and self._was_standing():
            self._stood_s = 0.0
        elif self._stood_s < DROP_S and place.height_m < FLOOR_M and place.top_m < LANDED_TOP_M:
            self._stood_s, self._dropped_s = math.inf, 0.0
        if self._rolled_off():
            self._dropped_s = 0.0
        if in_bed or place.height_m > FALLEN_M:
            self._rename("fall", "lie" if in_bed else "other")
        elif self._dropped_s < VERDICT_S:
            self._rename("lie", "fall")
            if place.top_m < FLAT_TOP_M:
                self._rename("other", "fall")

    def _rolled_off(self) -> bool:
        """They lay steadily on something, and now all their latest heights are well below it."""
        heights_m = [place.height_m for place in self._places]
        lay_before = sum(list(self._lying)[:-RECENT_BINS]) >= BINS_PER_S
        if len(heights_m) < RECENT_BINS or not lay_before or self.chance("lie", "fall") < LIKELY:
            return False
        before, now = heights_m[:BINS_PER_S], heights_m[-BINS_PER_S:]
        was_m = statistics.median_low(before)
        return min(before) > FLOOR_M and max(now) < min(FLOOR_M, was_m - BED_DROP_M)

    def _was_standing(self) -> bool:
        """For the last second, so that stray points over a crouch do not count."""
        places = list(self._places)[-BINS_PER_S:]
        return (
            self.place.unseen_s < FRESH_S
            and self.chance("lie", "fall", "sit") < LIKELY
            and statistics.median_low(place.top_m for place in places) > STANDING_TOP_M
            and statistics.median_low(place.height_m for place in places) > FALLEN_M
        )

    def _rename(self, old: str, new: str) -> None:
        if old in self.probabilities:
            moved = {new: self.chance(old, new)} if new in self.probabilities else {}
            self.probabilities = {**self.probabilities, **moved, old: 0.0}

    def _time_floor(self, *, in_bed: bool) -> None:
        settled = self._floor_s > UP_S + 2 * VERDICT_S  # from then on, heights may waver more
        limit_m = FLOOR_M + WAVER_M * settled
        if self._surely_s >= SURELY_S:  # a still person's points can drift far upwards
            limit_m = math.inf
        usual_m = self._usual_height_m() if self.followed and not in_bed else math.inf
        low = usual_m < limit_m
        down = low and self._looks_down()
        self._surely_s += BIN_S * (down and usual_m < SURELY_FLOOR_M)
        struggling = self.place.height_m < FALLEN_M and self.chance("other", "sit") > LIKELY
        self._low_s = self._low_s + BIN_S if low else 0.0
        self._up_s = self._up_s + BIN_S if self.risen else 0.0
        self._gone_s = 0.0 if down else self._gone_s + BIN_S / STRUGGLE_SLOWING**struggling
        if self._up_s >= UP_S or self._gone_s >= GONE_S or not self.followed:
            self._floor_s, self._down_share, self._surely_s = 0.0, 1.0, 0.0
        elif self._floor_s:
            self._down_share += (down - self._down_share) * BIN_S / SHARE_S
            self._floor_s += BIN_S
        elif down:  # the verdict lags, so count from when their points came down
            self._floor_s = min(self._low_s, VERDICT_S) + RECENT_BINS * BIN_S / 2

    def _usual_height_m(self) -> float:
        return statistics.median_low(place.height_m for place in self._places)

    def _looks_down(self) -> bool:
        flat = statistics.median_low(place.top_m for place in self._places) < FLAT_TOP_M
        return self.chance("lie", "fall") > LIKELY or (flat and self.chance("empty") < LIKELY)
