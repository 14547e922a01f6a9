import msgspec
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from radarhar.errors import ModelError
from radarhar.model import SHIPPED, Model
from radarhar.model.file import read_model, write_model
from radarhar.pipeline import Pipeline

DOPPLER = SHIPPED / "doppler.tflite"


def changed(tmp_path, **changes):
    graph, info = read_model(DOPPLER)
    write_model(tmp_path / "m.tflite", graph, msgspec.structs.replace(info, **changes))
    return tmp_path / "m.tflite"


def test_the_shipped_model_is_small_int8_and_knows_every_movement():
    graph, info = read_model(DOPPLER)
    assert DOPPLER.stat().st_size < 400_000
    moves = {"walk", "run", "squat", "stand_up", "jump", "sit_down", "bend", "fall", "other"}
    assert set(info.labels) == moves | {"still"}
    tensors = schema.ModelT.InitFromPackedBuf(graph).subgraphs[0].tensors
    assert sum(np.prod(t.shape) for t in tensors if t.type == schema.TensorType.INT8) > 250_000


def test_it_gives_probabilities_for_any_input_and_resets():
    model = Model(DOPPLER)
    loudest = np.full_like(model.blank, 127)
    first, *_, last = (model.step(loudest) for _ in range(50))
    assert last.sum() == pytest.approx(1, abs=1e-5)
    model.reset()
    assert np.array_equal(model.step(loudest), first)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sensor": "points"}, "a points model cannot read doppler data"),
        ({"front_end": {"version": 0}}, "Train it again"),
        ({"version": 2}, "needs a newer radarhar"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, changes, cause):
    with pytest.raises(ModelError, match=cause):
        Pipeline(model=Model(changed(tmp_path, **changes)))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: b"", "cut short"),
        (lambda raw: raw[:100_000], "cut short"),
        (lambda raw: raw[:9999] + bytes([raw[9999] ^ 1]) + raw[10_000:], "checksum"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage, cause):
    (tmp_path / "m.tflite").write_bytes(damage(DOPPLER.read_bytes()))
    with pytest.raises(ModelError, match=cause):
        Model(tmp_path / "m.tflite")
