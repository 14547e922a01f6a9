"""Bidirectional recurrent layers that stream, by looking only a few bins ahead.

One definition serves training and the device: it takes a sequence of any length and a state,
and the exported graph is the case of a single bin.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import keras
from keras import ops

Tensor: TypeAlias = Any
State: TypeAlias = list[Tensor]


def _gru(inputs: Sequence[Tensor], weights: Sequence[Tensor], state: State) -> State:
    if not state:  # from zero, which needs no product
        return [ops.sigmoid(inputs[0]) * ops.tanh(inputs[2])]
    (hidden,) = state
    update = ops.sigmoid(inputs[0] + hidden @ weights[0])
    reset = ops.sigmoid(inputs[1] + hidden @ weights[1])
    return [hidden + update * (ops.tanh(inputs[2] + reset * (hidden @ weights[2])) - hidden)]


def _lstm(inputs: Sequence[Tensor], weights: Sequence[Tensor], state: State) -> State:
    if state:
        inputs = [row + state[0] @ weight for row, weight in zip(inputs, weights, strict=True)]
    memory = ops.sigmoid(inputs[0]) * ops.tanh(inputs[1])
    if state:
        memory += ops.sigmoid(inputs[2]) * state[1]
    return [ops.sigmoid(inputs[3]) * ops.tanh(memory), memory]


# Each cell: its step, its gates, and the parts of its state, of which the first is its output.
_CELLS = {"gru": (_gru, 3, 1), "lstm": (_lstm, 4, 2)}


class StreamingBidirectional(keras.layers.Layer):  # type: ignore[misc]
    """Output t describes input t - look_ahead: a forward pass from the start of the stream
    up to that bin, beside a backward pass from the newest bin down to it.

    Tensors are [time, batch, width], and each gate has its own: on a CPU, cutting them apart
    and joining their gradients would cost more than the products do.
    """

    def __init__(self, cell: str, units: int, look_ahead: int, width: int) -> None:
        super().__init__()
        self._cell, gates, self._parts = _CELLS[cell]
        self.units, self.look_ahead = units, look_ahead
        self.state_width = self._parts * units + look_ahead * width
        self.projections = [keras.layers.Dense(units) for _ in range(2 * gates)]
        self.recurrent = [
            self.add_weight(shape=(units, units), initializer=keras.initializers.Orthogonal(0.6))
            for _ in range(2 * gates)
        ]

    def call(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        steps, batch, width = inputs.shape
        *carry, waiting = ops.split(state, [self.units * (n + 1) for n in range(self._parts)], 1)
        waiting = ops.transpose(ops.reshape(waiting, (batch, self.look_ahead, width)), (1, 0, 2))
        inputs = ops.concatenate([waiting, inputs])
        rows, count, gates = (
            ops.reshape(inputs, (-1, width)),
            steps * batch,
            len(self.recurrent) // 2,
        )
        weights = [ops.convert_to_tensor(weight) for weight in self.recurrent]

        oldest, ahead = rows[:count], []
        by_gate = [ops.split(project(oldest), steps) for project in self.projections[:gates]]
        for step in zip(*by_gate, strict=True):
            carry = self._cell(step, weights[:gates], carry)
            ahead.append(carry[0])

        behind: State = []
        by_gate = [project(rows) for project in self.projections[gates:]]
        for first in reversed(range(0, (self.look_ahead + 1) * batch, batch)):
            behind = self._cell(
                [gate[first : first + count] for gate in by_gate], weights[gates:], behind
            )

        outputs = ops.concatenate([ops.concatenate(ahead), behind[0]], axis=1)
        waiting = ops.reshape(ops.transpose(inputs[steps:], (1, 0, 2)), (batch, -1))
        return ops.reshape(outputs, (steps, batch, -1)), ops.concatenate([*carry, waiting], axis=1)


class StreamingNetwork(keras.Model):  # type: ignore[misc]
    """A stem that embeds each bin, stacked bidirectional layers, and a dense layer of logits."""

    def __init__(
        self,
        stem: keras.layers.Layer,
        *,
        cell: str,
        units: int,
        look_ahead: Sequence[int],
        labels: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.stem = stem
        self.stack = [
            StreamingBidirectional(cell, units, bins, 2 * units if depth else stem.width)
            for depth, bins in enumerate(look_ahead)
        ]
        self.dropout = keras.layers.Dropout(dropout)
        self.head = keras.layers.Dense(labels)
        self.look_ahead_bins = sum(look_ahead)
        self.state_width = sum(layer.state_width for layer in (stem, *self.stack))

    def call(
        self, features: Tensor, state: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        start = self.stem.state_width
        hidden, states = self.stem(features, state[:, :start], training=training)
        hidden = ops.transpose(hidden, (1, 0, 2))
        for layer in self.stack:
            own = state[:, start : start + layer.state_width]
            hidden, own = layer(self.dropout(hidden, training=training), own)
            states.append(own)
            start += layer.state_width
        return ops.transpose(self.head(hidden), (1, 0, 2)), ops.concatenate(states, axis=1)
