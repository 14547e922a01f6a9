"""The paper's classifier: two channels, a Bi-LSTM, a dense layer and softmax, on whole windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import keras
import msgspec
import numpy as np
import tensorflow as tf
from keras import ops

from radarhar.model.litert import interpreter_for
from radarhar.simulator.motion import Rng
from radarhar.stream import DOPPLER, SNR, Floats, Ints, X
from radarhar_training.points.dual_channel import CHANNELS, DualChannel
from radarhar_training.points.paper.clips import POOL, STRIDE_SLICES, WINDOW_SLICES, Clip, Split
from radarhar_training.recurrent import Tensor

GRID = (3, 5, 4)
CENTRE_M, REACH_M = np.array([0, 2, 0], "f4"), np.array([1.0, 1.2, 1.0], "f4")
STILL_WEIGHT = 0.25  # moving points are few, and say the most
TRAINING_POINTS = 48  # the first of each slice's pool; a test sees the whole pool
DROPPED_SHARE = 0.15  # of those, at random
HALVE_EVERY = 0.2  # of the epochs: 20 of the paper's 100
CHECKS = 20  # points on the training curve


@dataclass(frozen=True, kw_only=True)
class Design:
    """The defaults are the paper's choice."""

    channels: tuple[str, ...] = CHANNELS
    learning_rate: float = 0.005
    halving: bool = False
    batch: int = 64
    epochs: int = 100


class Result(msgspec.Struct, frozen=True):
    curve: list[tuple[int, float, float]]  # epoch, training accuracy, validation accuracy
    confusion: list[list[int]]  # of the test windows through the quantized model; rows are truth

    @property
    def validation(self) -> float:
        return max(row[2] for row in self.curve)

    @property
    def test(self) -> float:
        return float(np.trace(self.confusion) / np.sum(self.confusion))


class Classifier(keras.Model):  # type: ignore[misc]
    def __init__(self, channels: Sequence[str], labels: int) -> None:
        super().__init__()
        self.block = DualChannel(GRID, channels=channels)
        self.norm = keras.layers.LayerNormalization()
        self.memory = keras.layers.Bidirectional(keras.layers.LSTM(48, unroll=True))
        self.head = keras.layers.Dense(labels)

    def call(self, windows: Tensor) -> Tensor:
        """Logits of [batch, slices, points, (place, speed, level, whether it is a point)]."""
        batch, slices, points, width = windows.shape
        rows = ops.reshape(windows, (batch * slices, points, width))
        place, speed, level, there = ops.split(rows, [DOPPLER, SNR, SNR + 1], axis=2)
        echo = ops.concatenate([there, speed, ops.abs(speed), level], axis=2)
        values = ops.concatenate([2 * place, echo[..., 1:]], axis=2)
        weight = there * (STILL_WEIGHT + (1 - STILL_WEIGHT) * ops.sign(ops.abs(speed)))
        pooled = self.norm(self.block(place, values, echo, weight))
        return self.head(self.memory(ops.reshape(pooled, (batch, slices, -1))))


def _normalised(window: Floats) -> Floats:
    """Scaled to a fixed box before the radar, so that a walk shows as a change of place."""
    there = ~np.isnan(window[..., X])
    points = np.nan_to_num(window)
    if there.any():
        points[..., SNR] = (points[..., SNR] - points[there][:, SNR].mean()) / 5
    points[..., :DOPPLER] = (points[..., :DOPPLER] - CENTRE_M) / REACH_M
    return np.dstack([points, there]) * there[..., None]


def _windows(clips: list[Clip], labels: list[str], stride: int) -> Iterator[tuple[Floats, int]]:
    for clip in clips:
        for first in range(0, len(clip.slices) - WINDOW_SLICES + 1, stride):
            yield (
                _normalised(clip.slices[first : first + WINDOW_SLICES]),
                labels.index(clip.activity),
            )


def _epoch(split: Split, batch: int, rng: Rng) -> Iterator[tuple[Floats, Ints]]:
    """As many windows as the clips hold end to end, each from a random start."""
    counts = [len(clip.slices) // WINDOW_SLICES for clip in split.train]
    order = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    labels = split.labels
    for numbers in np.resize(order, (-(-len(order) // batch), batch)):
        clips = [split.train[number] for number in numbers]
        truth = np.array([labels.index(clip.activity) for clip in clips])
        yield np.array([_drawn(clip, rng) for clip in clips]), truth


def _drawn(clip: Clip, rng: Rng) -> Floats:
    first = rng.integers(len(clip.slices) - WINDOW_SLICES + 1)
    window = _normalised(clip.slices[first : first + WINDOW_SLICES, :TRAINING_POINTS])
    window[..., -1] *= rng.random(window.shape[:2]) > DROPPED_SHARE
    window[..., :DOPPLER] *= rng.uniform(0.9, 1.1, 3) * [rng.choice([-1, 1]), 1, 1]
    window[..., :DOPPLER] += rng.normal(0, [0.08, 0.12, 0.04])
    return window


def run(split: Split, design: Design, *, test: bool) -> Result:
    """Keeps the weights that did best on the validation clips, and may `test` those."""
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    rng, labels = np.random.default_rng(0), split.labels
    network, optimizer = Classifier(design.channels, len(labels)), keras.optimizers.Adam()
    checked, expected = map(
        np.array, zip(*_windows(split.validate, labels, WINDOW_SLICES // 2), strict=True)
    )
    network(checked[:1])
    optimizer.build(network.trainable_variables)

    def learn(windows: Tensor, truth: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            logits = network(windows)
            loss = ops.mean(ops.sparse_categorical_crossentropy(truth, logits, from_logits=True))
        weights = network.trainable_variables
        optimizer.apply(tape.gradient(loss, weights), weights)
        return ops.mean(ops.argmax(logits, axis=1) == ops.cast(truth, "int32"))

    step, predict = tf.function(learn, autograph=False), tf.function(network, autograph=False)
    curve: list[tuple[int, float, float]] = []
    for epoch in range(1, design.epochs + 1):
        halvings = int((epoch - 1) / (HALVE_EVERY * design.epochs)) * design.halving
        optimizer.learning_rate = design.learning_rate / 2**halvings
        trained = np.mean([step(*batch) for batch in _epoch(split, design.batch, rng)])
        if (design.epochs - epoch) % -(-design.epochs // CHECKS) == 0:
            accuracy = float(np.mean(np.argmax(predict(checked), axis=1) == expected))
            if all(accuracy >= row[2] for row in curve):
                best = network.get_weights()
            curve.append((epoch, float(trained), accuracy))
    network.set_weights(best)
    return Result(curve, _confusion(network, split) if test else [])


def _confusion(network: Classifier, split: Split) -> list[list[int]]:
    labels, shape = split.labels, (1, WINDOW_SLICES, POOL, SNR + 2)
    holder = tf.Module()
    holder.weights = [variable.value for variable in network.weights]
    function = tf.function(lambda window: tf.nn.softmax(network(window)), autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [function.get_concrete_function(tf.TensorSpec(shape, name="window"))], holder
    )
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    quantized = interpreter_for(converter.convert()).get_signature_runner()
    confusion = np.zeros((len(labels), len(labels)), int)
    for window, truth in _windows(split.test, labels, STRIDE_SLICES):
        (probabilities,) = quantized(window=window[None]).values()
        confusion[truth, probabilities.argmax()] += 1
    return list(confusion.tolist())
