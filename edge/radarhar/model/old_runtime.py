"""Lets tflite-runtime 2.14, the last for 32-bit Raspberry Pi OS, run today's models.

It knows no dense layer with a scale for each channel. So those layers' weights are turned into the
floats that they stand for, in memory. The numbers below are fields of TFLite's `schema.fbs`.
"""

import struct
from typing import Any

import numpy as np
from flatbuffers.table import Table  # type: ignore[import-untyped]
from numpy.typing import NDArray

_CODES, _SUBGRAPHS, _BUFFERS = 1, 2, 4  # of a model
_BUILTIN, _VERSION = 0, 2  # of an operator code
_TENSORS, _OPERATORS = 0, 3  # of a subgraph
_CODE, _INPUTS = 0, 1  # of an operator
_TYPE, _BUFFER, _QUANTIZATION = 1, 2, 4  # of a tensor
_SCALES, _DATA = 2, 0  # of a quantization, and of a buffer
_FULLY_CONNECTED, _PER_CHANNEL_VERSION, _OLDER_VERSION = 9, 12, 9
_FLOAT32, _ALIGNMENT = 0, 16


def _offset(table: Table, field: int) -> int:
    """Zero for a field that has its default."""
    return table.Offset(4 + 2 * field)


def _number(table: Table, field: int, form: str) -> int:
    offset = _offset(table, field)
    return struct.unpack_from(form, table.Bytes, table.Pos + offset)[0] if offset else 0


def _array(table: Table, field: int, kind: str) -> NDArray[Any]:
    offset = _offset(table, field)
    return np.frombuffer(table.Bytes, kind, table.VectorLen(offset), table.Vector(offset))


def _tables(table: Table, field: int) -> list[Table]:
    offset = _offset(table, field)
    places = (table.Vector(offset) + 4 * n for n in range(table.VectorLen(offset)))
    return [Table(table.Bytes, table.Indirect(place)) for place in places]


def with_float_dense_layers(graph: bytes) -> bytes:
    model, patched = Table(graph, int.from_bytes(graph[:4], "little")), bytearray(graph)
    too_new, buffers = set(), _tables(model, _BUFFERS)
    for number, code in enumerate(_tables(model, _CODES)):
        kind = _number(code, _BUILTIN, "<b"), _number(code, _VERSION, "<i")
        if kind == (_FULLY_CONNECTED, _PER_CHANNEL_VERSION):
            struct.pack_into("<i", patched, code.Pos + _offset(code, _VERSION), _OLDER_VERSION)
            too_new.add(number)
    for subgraph in _tables(model, _SUBGRAPHS):
        tensors, operators = _tables(subgraph, _TENSORS), _tables(subgraph, _OPERATORS)
        dense = (layer for layer in operators if _number(layer, _CODE, "<I") in too_new)
        for number in sorted({_array(layer, _INPUTS, "<i4")[1] for layer in dense}):
            weights = tensors[number]
            if _number(weights, _TYPE, "<b") != _FLOAT32:
                _dequantize(weights, buffers[_number(weights, _BUFFER, "<I")], patched)
    return bytes(patched)


def _dequantize(weights: Table, buffer: Table, patched: bytearray) -> None:
    """A flatbuffer's pointers lead forwards, so the floats can go at its end."""
    quantization = weights.Indirect(weights.Pos + _offset(weights, _QUANTIZATION))
    scales = _array(Table(weights.Bytes, quantization), _SCALES, "<f4")
    floats = _array(buffer, _DATA, "i1").reshape(len(scales), -1) * scales[:, None]
    patched += bytes(-(len(patched) + 4) % _ALIGNMENT)
    pointer = buffer.Pos + _offset(buffer, _DATA)
    struct.pack_into("<I", patched, pointer, len(patched) - pointer)
    patched += struct.pack("<I", floats.nbytes) + floats.tobytes()
    patched[weights.Pos + _offset(weights, _TYPE)] = _FLOAT32
