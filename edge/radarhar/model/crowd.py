"""One point-cloud model, run on each followed track with a state of its own."""

import copy

import numpy as np

from radarhar.frontend.points import cloud
from radarhar.frontend.points.following import SLOTS
from radarhar.model import Model
from radarhar.stream import Floats


class Crowd:
    """Steps as a `Model` does, but takes and gives a row for each slot. Idle ones cost nothing."""

    def __init__(self, model: Model) -> None:
        self._models = [copy.copy(model) for _ in range(SLOTS)]  # they share the interpreter
        self._delay = model.info.look_ahead_bins
        self._nobody = np.tile(np.array(model.info.labels) == "empty", (SLOTS, 1)).astype(float)
        self.blank = np.zeros((SLOTS, *cloud.SHAPE), np.int8)
        self.reset()

    def reset(self) -> None:
        self._steps, self._steps_left = [0] * SLOTS, [0] * SLOTS

    def step(self, features: cloud.Rows) -> Floats:
        probabilities = self._nobody.copy()
        for slot, model in enumerate(self._models):
            if features[slot, 0, cloud.KIND]:
                if not self._steps_left[slot]:
                    model.reset()
                    self._steps[slot] = 0
                self._steps_left[slot] = self._delay + 1
            if self._steps_left[slot]:
                verdict = model.step(features[slot])
                self._steps_left[slot] -= 1
                self._steps[slot] += 1
                if self._steps[slot] > self._delay:
                    probabilities[slot] = verdict
        return probabilities
