"""What a network learns from, and what a kind of sensor must supply to train one."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from radarhar.recordings.dataset import Entry
from radarhar.simulator.mocap import Library
from radarhar.simulator.motion import Rng
from radarhar.stream import Flags

UNKNOWN = "?"  # the activity of a span that must teach nothing. No file can name it


@dataclass(frozen=True)
class Example:
    """A bin may allow several labels. Any of them counts as right, so doubt teaches no error."""

    features: NDArray[Any]  # [bins, ...], from the device's front end
    allowed: Flags  # [bins, labels]

    def __len__(self) -> int:
        return len(self.allowed)

    def __getitem__(self, bins: slice) -> "Example":
        return Example(self.features[bins], self.allowed[bins])


class Teaching(Protocol):
    """The module `radarhar_training.<sensor>.teaching`. Only `stem` may import Keras."""

    FRONT_END: dict[str, float]

    def labels(self, activities: set[str], *, simulated: bool) -> list[str]:
        """The network's outputs, for recordings of these activities."""

    def recorded(self, entry: Entry, labels: Sequence[str], copies: int, rng: Rng) -> list[Example]:
        """Variations on one recording."""

    def simulated(self, library: Library, labels: Sequence[str], rng: Rng) -> Example:
        """A minute of a random scene."""

    def varied(self, example: Example, labels: Sequence[str], rng: Rng) -> Example:
        """A quick variation, made anew each time that an example is drawn."""

    def stem(self) -> Any:
        """A Keras layer from [batch, bins, ...] and [batch, its `state_width`] to
        [batch, bins, its `width`] and the parts of its next state.
        """


def teaching_for(sensor: str) -> Teaching:
    teaching: Teaching = importlib.import_module(f"radarhar_training.{sensor}.teaching")
    return teaching


def one_of(labels: Sequence[str], *names: str) -> Flags:
    return np.isin(labels, names) | (UNKNOWN in names)
