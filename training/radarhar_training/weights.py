"""A network's float weights, kept beside its model file so that training can go on from them."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from radarhar.errors import ModelError
from radarhar.model import Model
from radarhar.recordings.spectrogram import NPZ_ERRORS
from radarhar.stream import Floats
from radarhar_training.recipe import Network

FORMAT_VERSION = 1


def weights_path(model: Path) -> Path:
    return model.with_suffix(".weights.npz")


@dataclass(frozen=True)
class Weights:
    network: Network
    labels: list[str]
    arrays: list[Floats]  # the last two are the kernel and the bias of the labels' layer

    def save(self, model: Model) -> None:
        np.savez_compressed(
            weights_path(model.path),
            *(array.astype(np.float16) for array in self.arrays),
            version=FORMAT_VERSION,
            graph_crc=model.info.graph_crc,
            network=msgspec.json.encode(self.network).decode(),
        )

    @classmethod
    def load(cls, model: Model) -> "Weights":
        path = weights_path(model.path)
        try:
            with np.load(path) as saved:
                fits = (saved["version"], saved["graph_crc"]) == (
                    FORMAT_VERSION,
                    model.info.graph_crc,
                )
                network = msgspec.json.decode(str(saved["network"]), type=Network)
                arrays = [saved[key].astype(np.float32) for key in saved if key.startswith("arr_")]
        except (*NPZ_ERRORS, msgspec.DecodeError) as error:
            raise ModelError(
                f"cannot read the weights that training left beside the model: {path}: {error}"
            ) from None
        if not fits:
            raise ModelError(f"{path}: these are not the weights of {model.path}")
        return cls(network, model.info.labels, arrays)

    def for_labels(self, labels: list[str]) -> list[Floats]:
        """The arrays, for a network with these outputs. A new label starts as `other`, if any."""
        *body, kernel, bias = self.arrays

        def columns(array: Floats) -> Floats:
            known = dict(zip(self.labels, array.T, strict=True))
            new = known.get("other", array.mean(axis=-1))
            return np.stack([known.get(name, new) for name in labels], axis=-1)

        return [*body, columns(kernel), columns(bias)]
