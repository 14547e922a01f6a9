"""Trains one network on one fold, and labels the groups that it held out."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np

from radarhar.events import Bin
from radarhar.model import Model
from radarhar.pipeline import Pipeline
from radarhar.stream import Features, Floats, Ints
from radarhar_training.corpus import Corpus, Source
from radarhar_training.doppler.paper.groups import UNLABELLED, Group
from radarhar_training.doppler.stem import FULL_COUNTS
from radarhar_training.examples import Example
from radarhar_training.recipe import Recipe, Schedule
from radarhar_training.train import train_on

WINDOW_BINS = 50  # to learn from: whole groups, in small batches, take thrice as long on a CPU
BINS_PER_STEP = 1600
OURS = "Streaming int8"
KINDS = ("Bi-GRU", "Bi-LSTM", "LSTM", OURS)


@dataclass(frozen=True)
class Design:
    """The defaults are the paper's choice."""

    kind: str = "Bi-GRU"
    layers: int = 3
    units: int = 64
    learning_rate: float = 1e-3


def predict(
    design: Design, labels: list[str], known: list[Group], unknown: list[Group], steps: int
) -> list[Ints]:
    run = _streaming if design.kind == OURS else _offline
    return run(design, labels, known, unknown, steps)


def _rows(features: Ints) -> Floats:
    return features.reshape(len(features), -1).astype(np.float32) / FULL_COUNTS


def _offline(
    design: Design, labels: list[str], known: list[Group], unknown: list[Group], steps: int
) -> list[Ints]:
    """The paper's networks: stock layers that read a whole group's spectrogram."""
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    length = min(WINDOW_BINS, max(2, *(len(group.truth) for group in known)))
    pieces = [
        (g, slice(at, at + length))
        for g in known
        for at in range(0, max(1, len(g.truth) - length // 2), length // 2)
    ]
    inputs = keras.utils.pad_sequences(
        [_rows(g.features[s]) for g, s in pieces], length, "float32", "post"
    )
    truth = keras.utils.pad_sequences(
        [g.truth[s] for g, s in pieces], length, padding="post", value=UNLABELLED
    )

    network = keras.Sequential([keras.Input((None, inputs.shape[-1]))])
    for _ in range(design.layers):
        cell = keras.layers.GRU if "GRU" in design.kind else keras.layers.LSTM
        layer = cell(design.units, return_sequences=True)
        network.add(keras.layers.Bidirectional(layer) if design.kind.startswith("Bi") else layer)
    network.add(keras.layers.Dense(len(labels), activation="softmax"))
    loss = keras.losses.SparseCategoricalCrossentropy(ignore_class=UNLABELLED)
    network.compile(keras.optimizers.Adam(design.learning_rate), loss, jit_compile=False)
    for batch in np.random.default_rng(0).integers(
        len(inputs), size=(steps, BINS_PER_STEP // length)
    ):
        network.train_on_batch(inputs[batch], truth[batch])
    return [network.predict_on_batch(_rows(g.features)[None])[0].argmax(axis=1) for g in unknown]


def _streaming(
    design: Design, labels: list[str], known: list[Group], unknown: list[Group], steps: int
) -> list[Ints]:
    """The product's network: trained, quantized and tracked just as the shipped one is."""
    examples = [
        Example(
            g.features,
            (g.truth[:, None] == np.arange(len(labels))) | (g.truth[:, None] == UNLABELLED),
        )
        for g in known
    ]
    window = Schedule().window_bins
    recipe = Recipe(
        schedule=Schedule(steps=steps, batch=BINS_PER_STEP // window, learning_rate=3e-3)
    )
    with tempfile.TemporaryDirectory() as work:
        train_on(
            Corpus(labels, [Source(1, examples)], {}, ""), recipe, Path(work) / "model", Path(work)
        )
        model = Model(Path(work) / "model")
    places = {name: place for place, name in enumerate(labels)}
    for one, other in (("still", "empty"), ("empty", "still")):  # the tracker picks between these
        places.setdefault(one, places.get(other, UNLABELLED))
    predictions = []
    for group in unknown:
        pipeline = Pipeline(model=model)
        events = pipeline.decide(Features(group.features, np.ones(len(group.truth), bool)))
        events += pipeline.finish()
        predictions.append(
            np.array([places[e.activity or ""] for e in events if isinstance(e, Bin)])
        )
    return predictions
