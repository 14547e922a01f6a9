"""How a Doppler network is taught. See `radarhar_training.examples.Teaching`."""

from typing import Any

from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar_training.doppler.recorded import recorded
from radarhar_training.doppler.simulated import ACTIVITIES, simulated
from radarhar_training.doppler.variation import varied

__all__ = ["FRONT_END", "labels", "recorded", "simulated", "stem", "varied"]

FRONT_END = DopplerFrontEnd.settings


def labels(activities: set[str], *, simulated: bool) -> list[str]:
    """`still` stands for `empty` too: the radar sees no difference, and the tracker decides."""
    return sorted((activities | {"still"} | set(ACTIVITIES if simulated else ())) - {"empty"})


def stem() -> Any:
    from radarhar_training.doppler.stem import DopplerStem

    return DopplerStem()
