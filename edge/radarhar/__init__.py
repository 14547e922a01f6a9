"""An activity and fall sensor for radar. docs/api.md describes these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from radarhar.errors import RadarharError
    from radarhar.events import Bin, Fall, Stage
    from radarhar.model import Model
    from radarhar.pipeline import Pipeline, classify
    from radarhar.settings import RadarSettings
    from radarhar.stream import Frame, Gap
    from radarhar.tracker import TrackerSettings

__all__ = [
    "Bin",
    "Fall",
    "Frame",
    "Gap",
    "Model",
    "Pipeline",
    "RadarSettings",
    "RadarharError",
    "Stage",
    "TrackerSettings",
    "classify",
]


def __getattr__(name: str) -> Any:
    """Loads NumPy and LiteRT on first use, so that `radarhar --help` need not."""
    if name in __all__:
        for module in ("errors", "events", "stream", "pipeline"):
            if found := getattr(importlib.import_module(f"radarhar.{module}"), name, None):
                return found
    raise AttributeError(f"module 'radarhar' has no attribute {name!r}")
