"""The Doppler network's stem: convolutions along speed, so that a shape is known at any speed.

They also reach back over the last few bins, to see how an echo speeds up or breaks off.
"""

import math

import keras
from keras import ops

from radarhar.frontend.doppler import COLUMNS, FRAMES_PER_BIN
from radarhar_training.recurrent import State, Tensor

FULL_COUNTS = 50  # 25 dB: the level, and the depth under a bin's peak, that map to 1
CONVOLUTIONS = ((24, 1, 7), (32, 2, 5), (40, 3, 5))  # filters, bins and columns of each


class DopplerStem(keras.layers.Layer):  # type: ignore[misc]
    width = 128

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = [
            keras.layers.Conv2D(
                filters, size, strides=(1, 2), activation="relu", kernel_initializer="he_normal"
            )
            for filters, *size in CONVOLUTIONS
        ]
        self.dense = keras.layers.Dense(
            self.width, activation="relu", kernel_initializer="he_normal"
        )
        self.norm = keras.layers.LayerNormalization(center=False, scale=False)
        self._kept: list[tuple[int, int, int]] = []  # of each convolution's input, between calls
        columns, channels = COLUMNS, 2 * FRAMES_PER_BIN
        for filters, bins, size in CONVOLUTIONS:
            self._kept.append((bins - 1, columns, channels))
            columns, channels = (columns - size) // 2 + 1, filters
        self.state_width = sum(map(math.prod, self._kept))

    def call(self, features: Tensor, state: Tensor) -> tuple[Tensor, State]:
        batch, steps = features.shape[:2]
        level = ops.transpose(ops.cast(features, "float32"), (0, 1, 3, 2)) / FULL_COUNTS
        # Each echo is shown twice: over the noise, and under its own peak, whatever the range.
        peak = ops.max(level, axis=(2, 3), keepdims=True)
        shape = ops.relu(level - ops.maximum(peak - 0.7, 0.15)) * 2
        hidden, kept, start = ops.concatenate([level, shape], axis=-1), [], 0
        for convolution, size in zip(self.convolutions, self._kept, strict=True):
            if width := math.prod(size):
                before = ops.reshape(state[:, start : start + width], (batch, *size))
                hidden, start = ops.concatenate([before, hidden], axis=1), start + width
                kept.append(ops.reshape(hidden[:, steps:], (batch, width)))
            hidden = convolution(hidden)
        hidden = self.norm(self.dense(ops.reshape(hidden, (batch * steps, -1))))
        return ops.reshape(hidden, (batch, steps, -1)), kept
