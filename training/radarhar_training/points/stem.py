"""The point network's stem: the paper's two channels over one track's cloud."""

from collections.abc import Sequence

import keras
import numpy as np
from keras import ops

from radarhar.frontend.points import cloud
from radarhar_training.points.dual_channel import CHANNELS, DualChannel
from radarhar_training.recurrent import State, Tensor

GRID = (3, 3, 6)
# The voxels span a fixed box round the person: scaling each cloud to fit would hide its height.
BOX_CENTRE_M, BOX_REACH_M = np.array([0, 0, 1.0], "f4"), np.array([0.7, 0.7, 1.0], "f4")
OLD_WEIGHT = 0.12  # of the oldest points, beside a fresh one


class PointStem(keras.layers.Layer):  # type: ignore[misc]
    width, state_width = 96, 0

    def __init__(self, channels: Sequence[str] = CHANNELS) -> None:
        super().__init__()
        self.block = DualChannel(GRID, channels=channels)
        self.dense = keras.layers.Dense(
            self.width, activation="relu", kernel_initializer="he_normal"
        )
        self.norm = keras.layers.LayerNormalization(center=False, scale=False)

    def call(self, features: Tensor, state: Tensor) -> tuple[Tensor, State]:
        batch, steps = features.shape[:2]
        rows = ops.reshape(ops.cast(features, "float32"), (batch * steps, *cloud.SHAPE))
        points, track = rows[:, : cloud.POINTS], rows[:, cloud.POINTS] / 32
        place, speed, level, familiar, age, kind = ops.split(
            points, list(range(cloud.SPEED, cloud.COLUMNS)), axis=2
        )
        place = (place / cloud.COUNTS_PER_M - BOX_CENTRE_M) / BOX_REACH_M
        speed, age = speed / cloud.COUNTS_PER_ROOT_MPS, age / cloud.COUNTS_PER_OCTAVE
        there, recent = ops.minimum(kind, 1), ops.exp(-age)
        weight = there * (OLD_WEIGHT + (1 - OLD_WEIGHT) * recent)
        echo = ops.concatenate([there, recent, speed, ops.abs(speed)], axis=2)
        others = [level / 40, familiar / 64, age / 4, kind - 1]
        values = ops.concatenate([place * 2, echo[..., 1:], *others], axis=2)
        amount = ops.mean(ops.concatenate([there, weight], axis=2), axis=1)
        across, along = track[:, cloud.SPEED_ACROSS], track[:, cloud.SPEED_ALONG]
        pace = ops.sqrt(across * across + along * along)[:, None]
        pooled = self.block(place, values, echo, weight)
        hidden = self.dense(ops.concatenate([pooled, track, amount, 2 * pace], axis=1))
        return ops.reshape(self.norm(hidden), (batch, steps, -1)), []
