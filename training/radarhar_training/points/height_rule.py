"""The fall rule of TI's visualizer, to compare with: a height under 0.6 of what it was.

TI applies it to its own tracker's heights, which most recordings lack. Here it has ours.
"""

import numpy as np

from radarhar.events import Event, Fall, Stage
from radarhar.frontend.points import cloud
from radarhar.stream import BIN_S, BINS_PER_S, Features, Floats

PROPORTION = 0.6
EARLIER_BINS = 12  # TI's 2.5 s. A younger track is compared with its start
HOLD_S = 5.5  # TI shows a fall for 100 frames
HIGH_M, LANDED_M = 0.8, 0.5


def _leader(features: Features, field: str) -> Floats:
    """A height of the strongest track in each bin, or NaN."""
    slots = features.values[:, :, cloud.POINTS, cloud.STRENGTH].argmax(axis=1)
    leaders = (places[slot] for places, slot in zip(features.places, slots, strict=True))
    return np.array([getattr(place, field) if place else np.nan for place in leaders])


def falls(features: Features) -> list[Event]:
    tops_m, start, quiet_s = _leader(features, "top_m"), 0, 0.0
    found: list[Event] = []
    for number, top_m in enumerate(tops_m):
        now_s = (number + 1) * BIN_S
        if np.isnan(top_m):
            start = number + 1
        elif top_m < PROPORTION * tops_m[max(start, number - EARLIER_BINS)] and now_s >= quiet_s:
            found.append(Fall(now_s, Stage.SUSPECTED, len(found) + 1))
            quiet_s = now_s + HOLD_S
    return found


def landing_s(features: Features) -> float | None:
    """When a clip's person first comes down. No real set labels its impacts, so this stands in."""
    heights_m = _leader(features, "height_m")
    low = heights_m < LANDED_M
    stays = [low[number : number + BINS_PER_S].mean() > 0.7 for number in range(len(low))]
    landed = low & stays & np.maximum.accumulate(heights_m > HIGH_M)
    return float(landed.argmax() * BIN_S) if landed.any() else None
