"""CPU time for one decision, beside the usual way to deploy each kind of network.

The peers have random weights, which cost the same as trained ones. All run in LiteRT, on one core,
on simulated signal.
"""

import contextlib
import io
from collections.abc import Callable, Sequence
from typing import Any

import click
import keras
import numpy as np
import tensorflow as tf
from scipy.signal import spectrogram

from radarhar.frontend.doppler import BIN_SAMPLES
from radarhar.model.litert import interpreter_for
from radarhar.pipeline import Pipeline
from radarhar.stream import BINS_PER_S, RATE_HZ
from tools.benchmark import doppler, points
from tools.benchmark.measure import cpu_s, row, use_one_core

VOXELS = (10, 32, 32)
RADHAR_WINDOW, RADHAR_NEW_FRAMES = 60, 6  # two seconds, and one decision's, at 30 frames a second


def in_litert(inputs: Any, outputs: Any) -> Callable[[Any], None]:
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(inputs, outputs))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    with contextlib.redirect_stdout(io.StringIO()):  # Keras describes what it exports
        interpreter = interpreter_for(converter.convert())
    index = interpreter.get_input_details()[0]["index"]

    def run(values: Any) -> None:
        interpreter.set_tensor(index, values)
        interpreter.invoke()

    return run


def stock_bi_gru(window_s: int) -> Callable[[], None]:
    """SciPy's spectrogram of a sliding window, then the paper's network in stock Keras layers."""
    bins = window_s * BINS_PER_S
    hidden = inputs = keras.Input((bins, 128), batch_size=1)
    for _ in range(3):
        hidden = keras.layers.Bidirectional(keras.layers.GRU(64, return_sequences=True))(hidden)
    network = in_litert(inputs, keras.layers.Dense(10, activation="softmax")(hidden))
    window = (doppler.signal()[: bins * BIN_SAMPLES + 3] @ [1, 1j]).astype(np.complex64)

    def decide() -> None:
        power = spectrogram(window, RATE_HZ, "hann", 128, 3, return_onesided=False)[2]
        network(np.log10(power.T.reshape(1, bins, 4, 128).mean(axis=2) + 1e-12))

    return decide


def radhar() -> Callable[[], None]:
    """Three pairs of 3D convolutions, then a Bi-LSTM of 16 units. To be fair to it, only a
    decision's new frames are convolved, and filling the voxels is not counted.
    """
    hidden = inputs = keras.Input((*VOXELS, 1), batch_size=RADHAR_NEW_FRAMES)
    for _ in range(3):
        for _ in range(2):
            hidden = keras.layers.Conv3D(32, 3, padding="same", activation="relu")(hidden)
        hidden = hidden[:, ::2, ::2, ::2]  # for its 3D pooling, which LiteRT lacks
    frames = keras.ops.reshape(hidden, (1, RADHAR_NEW_FRAMES, -1))
    window = keras.ops.tile(frames, (1, RADHAR_WINDOW // RADHAR_NEW_FRAMES, 1))
    summary = keras.layers.Bidirectional(keras.layers.LSTM(16))(window)
    network = in_litert(inputs, keras.layers.Dense(5, activation="softmax")(summary))
    voxels = np.zeros((RADHAR_NEW_FRAMES, *VOXELS, 1), np.float32)
    return lambda: network(voxels)


def compare(
    pipeline: Pipeline, chunks: Sequence[Any], peers: dict[str, Callable[[], None]]
) -> None:
    repeat = 3
    ours_s = cpu_s(lambda: list(map(pipeline.feed, chunks)), repeat)
    ours_s /= pipeline.time_s / repeat * BINS_PER_S
    row(f"radarhar, {pipeline.model.info.sensor}", f"{ours_s * 1e3:.2f} ms")
    for name, decide in peers.items():
        theirs_s = cpu_s(decide, 10)
        row(f"  {name}", f"{theirs_s * 1e3:.2f} ms", f"{theirs_s / ours_s:.1f} times ours")


@click.command(help=__doc__)
def command() -> None:
    use_one_core()
    cw_peers = {f"SciPy and a stock Bi-GRU, {s} s window": stock_bi_gru(s) for s in (40, 4)}
    point_peers = {"RadHAR's voxel CNN and Bi-LSTM": radhar()}
    compare(Pipeline(), doppler.live_bins(), cw_peers)
    compare(Pipeline("points", radar=points.SITE.settings), points.frames(), point_peers)
