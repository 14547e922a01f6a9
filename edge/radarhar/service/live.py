"""The pipeline as the service runs it: it can be watched, and its ignored areas can change."""

import dataclasses
from collections.abc import Callable, Sequence

from radarhar.events import Event
from radarhar.frontend.points import PointFrontEnd
from radarhar.pipeline import Pipeline
from radarhar.settings import Box
from radarhar.stream import Features


class LivePipeline(Pipeline):
    on_bins: Callable[[Features, Sequence[Event]], None] | None = None

    def decide(self, features: Features) -> list[Event]:
        events = super().decide(features)
        if self.on_bins:
            self.on_bins(features, events)
        return events

    def ignore(self, boxes: tuple[Box, ...]) -> None:
        """People are found afresh, so a fan that passed for someone is forgotten at once."""
        old = self.front_end
        if boxes != self.radar.ignore and isinstance(old, PointFrontEnd):
            self.radar = dataclasses.replace(self.radar, ignore=boxes)
            self.front_end = new = PointFrontEnd(self.radar)
            new.height = old.height
