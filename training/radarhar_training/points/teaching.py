"""How a point-cloud network is taught. See `radarhar_training.examples.Teaching`."""

from typing import Any

from radarhar.frontend.points import PointFrontEnd
from radarhar.simulator.postures import ACTIVITIES
from radarhar_training.points.recorded import recorded
from radarhar_training.points.simulated import simulated
from radarhar_training.points.variation import varied

__all__ = ["FRONT_END", "labels", "recorded", "simulated", "stem", "varied"]

FRONT_END = PointFrontEnd.settings


def labels(activities: set[str], *, simulated: bool) -> list[str]:
    """`empty` is a track that is no person."""
    return sorted(activities | {"empty"} | set(ACTIVITIES if simulated else ()))


def stem() -> Any:
    from radarhar_training.points.stem import PointStem

    return PointStem()
