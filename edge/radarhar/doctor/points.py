"""Judges a point-cloud radar's mounting from someone's walk."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from radarhar.doctor.findings import Finding, fault, ok, warning
from radarhar.frontend.points import PointFrontEnd
from radarhar.frontend.points.mounting import TOLERANCE_M, WALKING_MPS, WRONG_M
from radarhar.settings import RadarSettings
from radarhar.stream import BINS_PER_S, Chunk
from radarhar.ti_config import with_mounting

GUESSED_HEIGHT_M = 1.8  # to start from, where none is set
ROUNDS = 3  # a wrong mounting cuts off some of the points, so each estimate improves on the last
NEAR_M = 1.5  # nearer than this, the beam holds only part of a person
MIN_PATH_M = 1.5
TILT_TOLERANCE_DEG = 10  # which part of a body shows changes with its distance


def _follow(walk: list[Chunk], radar: RadarSettings) -> tuple[PointFrontEnd, float]:
    """The front end after the walk, and the angle at which the walker seems to climb away."""
    front_end, path = PointFrontEnd(radar), []
    last = None
    for chunk in walk:
        for places in front_end.process(chunk).places:
            place = next((place for place in places if place and not place.unseen_s), None)
            if place and last and abs(place.y_m - last.y_m) * BINS_PER_S > WALKING_MPS:
                path.append((place.y_m, place.height_m - front_end.height.correction_m))
            last = place
    ahead_m, height_m = np.array([one for one in path if one[0] > NEAR_M]).reshape(-1, 2).T
    if len(ahead_m) < 4 * BINS_PER_S or np.ptp(ahead_m) < MIN_PATH_M:
        return front_end, 0.0
    return front_end, math.degrees(math.atan(np.polyfit(ahead_m, height_m, 1)[0]))


def check_mounting(walk: list[Chunk], radar: RadarSettings) -> Iterator[Finding]:
    stated = with_mounting(radar)
    stated_deg = tilt_deg = stated.tilt_deg or 0.0
    trial = dataclasses.replace(stated, height_m=stated.height_m or GUESSED_HEIGHT_M)
    height_m = None
    for _ in range(ROUNDS):
        front_end, climb_deg = _follow(walk, trial)
        if (height_m := front_end.height.estimate_m) is None:
            break
        if abs(tilt_deg + climb_deg - stated_deg) > TILT_TOLERANCE_DEG and abs(climb_deg) > 2:
            tilt_deg = min(max(tilt_deg + climb_deg, -45), 90)
            trial = dataclasses.replace(trial, tilt_deg=tilt_deg)
        else:
            trial = dataclasses.replace(trial, height_m=min(max(height_m, 0.1), 6))
    if height_m is None:
        yield fault(
            "walk",
            front_end.problem or "too little walking was seen",
            "Keep walking, 2 to 5 m ahead of the radar. The board must measure elevation.",
        )
        return
    if tilt_deg != stated_deg:
        yield warning(
            "tilt",
            f"the walk suggests {tilt_deg:.0f}° downwards, not {stated_deg:g}°",
            f"Measure the tilt. If the walk is right, set: tilt_deg = {tilt_deg:.0f}",
        )
    yield _height(height_m, stated.height_m)


def _height(height_m: float, stated_m: float | None) -> Finding:
    text = f"the walk puts the radar {height_m:.1f} m above the floor"
    advice = f"Measure it with a tape. If the walk is right, set: height_m = {height_m:.1f}"
    if stated_m is None:
        return warning("height", text, advice)
    error_m = abs(height_m - stated_m)
    if error_m <= 1.5 * TOLERANCE_M:
        return ok("height", f"{text}, and height_m is {stated_m:g}")
    return (fault if error_m >= WRONG_M else warning)("height", f"{text}, not {stated_m:g}", advice)
