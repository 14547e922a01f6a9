"""The paper's spatial block: a per-point MLP beside a voxel channel, fused point by point."""

import itertools
from collections.abc import Sequence

import keras
import numpy as np
from keras import ops

from radarhar_training.recurrent import Tensor

CHANNELS = ("point", "voxel")


def _dense(units: int) -> keras.layers.Dense:
    return keras.layers.Dense(units, activation="relu", kernel_initializer="he_normal")


class DualChannel(keras.layers.Layer):  # type: ignore[misc]
    """Turns a set of points into one vector of twice `units`, whatever their order."""

    def __init__(
        self,
        grid: Sequence[int],
        *,
        units: int = 32,
        filters: int = 8,
        channels: Sequence[str] = CHANNELS,
    ) -> None:
        super().__init__()
        self._grid, self._channels = tuple(grid), tuple(channels)
        # For each axis, which of its planes each voxel lies in.
        cells = np.array(list(itertools.product(*map(range, grid))))
        self._planes = [np.eye(size, dtype="f4")[:, cells[:, k]] for k, size in enumerate(grid)]
        if "point" in channels:
            self.each_point = _dense(units)
        if "voxel" in channels:
            self.convolutions = [
                keras.layers.Conv3D(
                    filters, size, padding="same", activation="relu", kernel_initializer="he_normal"
                )
                for size in ((3, 3, 3), (1, 1, 3))
            ]
        self.fuse = _dense(units)

    def call(self, place: Tensor, values: Tensor, echo: Tensor, weight: Tensor) -> Tensor:
        """Each is [sets, points, ...]. `place` is normalised to ±1, `values` go to the MLP and
        `echo` into the voxels. `weight` is zero for padding, and up to one for a point.
        """
        sets, points, width = values.shape
        parts = []
        if "point" in self._channels:
            parts.append(self.each_point(ops.reshape(values, (sets * points, width))))
        if "voxel" in self._channels:
            parts.append(ops.reshape(self._voxels(place, echo, weight), (sets * points, -1)))
        fused = ops.reshape(self.fuse(ops.concatenate(parts, axis=1)), (sets, points, -1))
        share = weight / (ops.sum(weight, axis=1, keepdims=True) + 1e-3)
        # The root mean square stands in for the maximum: one stray point cannot set it.
        fused_mean = ops.matmul(ops.transpose(share, (0, 2, 1)), fused)
        fused_power = ops.matmul(ops.transpose(share, (0, 2, 1)), fused * fused)
        return ops.concatenate([fused_mean[:, 0], ops.sqrt(fused_power[:, 0] + 1e-3)], axis=1)

    def _voxels(self, place: Tensor, echo: Tensor, weight: Tensor) -> Tensor:
        """Voxelising and de-voxelising are both products with the trilinear weights."""
        sets, points, _ = place.shape
        place = ops.reshape(ops.clip(place, -1, 1), (sets * points, 3))
        trilinear = 1.0
        for axis, (size, planes) in enumerate(zip(self._grid, self._planes, strict=True)):
            at = (place[:, axis : axis + 1] + 1) * ((size - 1) / 2)
            near = ops.relu(1 - ops.abs(at - np.arange(size, dtype="f4")))
            trilinear = ops.matmul(near, planes) * trilinear
        trilinear = ops.reshape(trilinear, (sets, points, -1))
        share = weight * (8 / (ops.sum(weight, axis=1, keepdims=True) + 1))
        voxels = ops.matmul(ops.transpose(echo * share, (0, 2, 1)), trilinear)
        voxels = ops.reshape(ops.transpose(voxels, (0, 2, 1)), (sets, *self._grid, -1))
        for convolution in self.convolutions:
            voxels = convolution(voxels)
        return ops.matmul(trilinear, ops.reshape(voxels, (sets, -1, voxels.shape[-1])))
