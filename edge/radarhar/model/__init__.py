"""Runs a quantized streaming model with LiteRT, one bin at a time."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radarhar.errors import ModelError
from radarhar.model.file import ModelInfo, read_model
from radarhar.model.litert import interpreter_for
from radarhar.stream import Floats

SHIPPED = Path(__file__).parent


class Model:
    """Each step takes one bin's features, and gives the probabilities of an earlier bin:
    the one `info.look_ahead_bins` before it. The graph's state carries the rest.
    """

    info: ModelInfo

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        graph, self.info = read_model(self.path)
        try:
            self._interpreter = interpreter_for(graph)
        except (ValueError, RuntimeError) as error:
            raise ModelError(f"{path}: LiteRT cannot run this model: {error}") from None
        signature = self._interpreter.get_signature_runner()
        inputs, outputs = signature.get_input_details(), signature.get_output_details()
        self._features, self._state = inputs["features"]["index"], inputs["state"]["index"]
        self._probabilities = outputs["probabilities"]["index"]
        self._next_state = outputs["next_state"]["index"]
        self.blank = np.zeros(inputs["features"]["shape"][1:], inputs["features"]["dtype"])
        self._fresh = np.zeros(inputs["state"]["shape"], np.float32)
        del signature  # LiteRT refuses to run while anything else refers to it
        self.reset()

    @classmethod
    def shipped(cls, sensor: str) -> "Model":
        return cls(SHIPPED / f"{sensor}.tflite")

    def reset(self) -> None:
        self._carried = self._fresh

    def step(self, features: NDArray[Any]) -> Floats:
        interpreter = self._interpreter
        interpreter.set_tensor(self._features, features[None])
        interpreter.set_tensor(self._state, self._carried)
        interpreter.invoke()
        self._carried = interpreter.get_tensor(self._next_state)
        probabilities: Floats = interpreter.get_tensor(self._probabilities)[0]
        return probabilities
