"""Converts a trained network into the single-bin TFLite graph that the device runs."""

from typing import Any

import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from numpy.typing import NDArray

from radarhar.model.litert import silenced
from radarhar_training.recurrent import StreamingNetwork, Tensor


def to_tflite(network: StreamingNetwork, one_bin: NDArray[Any], *, quantize: bool = True) -> bytes:
    """With `quantize`, weights are int8, and each product quantizes its input to int8 as it runs.

    No range is calibrated, so no input can fall outside one. Between products, and in the
    recurrent state, values stay float: an int8 state costs about two points of agreement.
    """

    def step(features: Tensor, state: Tensor) -> dict[str, Tensor]:
        logits, next_state = network(features[:, None], state)
        return {"probabilities": tf.nn.softmax(logits[:, 0]), "next_state": next_state}

    holder = tf.Module()
    holder.weights = [variable.value for variable in network.variables]
    function = tf.function(step, autograph=False).get_concrete_function(
        tf.TensorSpec((1, *one_bin.shape), one_bin.dtype, "features"),
        tf.TensorSpec((1, network.state_width), tf.float32, "state"),
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], holder)
    converter.optimizations = [tf.lite.Optimize.DEFAULT] if quantize else []
    with silenced():
        converted = bytearray(converter.convert())
    graph: schema.ModelT = flatbuffer_utils.read_model_from_bytearray(converted)
    for number, tensor in enumerate(graph.subgraphs[0].tensors):
        tensor.name = str(number)  # the converter's names are a quarter of the file
    return bytes(flatbuffer_utils.convert_object_to_bytearray(graph))
