import numpy as np
import pytest

from radarhar.model import SHIPPED, Model, litert
from radarhar.model.old_runtime import with_float_dense_layers


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.tflite")), ids=lambda path: path.name)
def test_float_dense_layers_give_the_same_answers(path, monkeypatch):
    shipped = Model(path)
    monkeypatch.setattr(
        "radarhar.model.interpreter_for",
        lambda graph: litert.interpreter_for(with_float_dense_layers(graph)),
    )
    patched, rng = Model(path), np.random.default_rng(0)
    steps = rng.integers(0, 30, (50, *shipped.blank.shape)).astype(shipped.blank.dtype)
    errors = [np.abs(shipped.step(step) - patched.step(step)).max() for step in steps]
    assert np.mean(errors) < 0.02
