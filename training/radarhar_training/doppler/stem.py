"""The Doppler network's stem: convolutions along speed, so that a shape is known at any speed."""

import keras
from keras import ops

from radarhar_training.recurrent import Tensor

FULL_COUNTS = 50  # 25 dB: the level, and the depth under a bin's peak, that map to 1


class DopplerStem(keras.layers.Layer):  # type: ignore[misc]
    width = 128

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = [
            keras.layers.Conv1D(
                filters, size, strides=2, activation="relu", kernel_initializer="he_normal"
            )
            for filters, size in ((24, 7), (32, 5), (40, 5))
        ]
        self.dense = keras.layers.Dense(
            self.width, activation="relu", kernel_initializer="he_normal"
        )
        self.norm = keras.layers.LayerNormalization(center=False, scale=False)

    def call(self, features: Tensor) -> Tensor:
        batch, steps, frames, columns = features.shape
        level = ops.reshape(ops.cast(features, "float32"), (batch * steps, frames, columns))
        level = ops.transpose(level, (0, 2, 1)) / FULL_COUNTS
        # Each echo is shown twice: over the noise, and under its own peak, whatever the range.
        peak = ops.max(level, axis=(1, 2), keepdims=True)
        shape = ops.relu(level - ops.maximum(peak - 0.7, 0.15)) * 2
        hidden = ops.concatenate([level, shape], axis=-1)
        for convolution in self.convolutions:
            hidden = convolution(hidden)
        hidden = self.norm(self.dense(ops.reshape(hidden, (batch * steps, -1))))
        return ops.reshape(hidden, (batch, steps, -1))
