"""Runs the device's front end, and cuts its output into one example for each stretch of a slot."""

from collections.abc import Iterable

import numpy as np

from radarhar.frontend.points import PointFrontEnd, cloud
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk, Features, Flags
from radarhar_training.examples import Example

TAIL_BINS = 4  # kept after a track has ended
GAP_BINS = 8  # of nothing between stretches, so that no fall spans two


def features_of(chunks: Iterable[Chunk], radar: RadarSettings) -> Features:
    front_end = PointFrontEnd(radar)
    parts = [front_end.process(chunk) for chunk in chunks] + [front_end.finish()]
    return Features(
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.seen for part in parts]),
        [places for part in parts for places in part.places],
        [held for part in parts for held in part.held],
    )


def followed(features: Features) -> Flags:
    """[bins, slots]: whether there is a track."""
    return np.asarray(features.values[:, :, 0, cloud.KIND] > 0)


def stretches(features: Features, allowed: Flags, wanted: Flags) -> list[Example]:
    """The runs of `wanted` [bins, slots], with labels from `allowed` [bins, slots, labels]."""
    examples = []
    for slot, column in enumerate(wanted.T):
        edges = np.flatnonzero(np.diff(column, prepend=False, append=False))
        for start, end in edges.reshape(-1, 2):
            bins = slice(max(0, start - 1), end + TAIL_BINS)
            examples.append(Example(features.values[bins, slot], allowed[bins, slot]))
    return examples


def joined(examples: list[Example], labels: int) -> Example:
    gap = Example(np.zeros((GAP_BINS, *cloud.SHAPE), np.int8), np.ones((GAP_BINS, labels), bool))
    parts = [part for example in examples for part in (example, gap)] or [gap]
    return Example(
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.allowed for part in parts]),
    )
