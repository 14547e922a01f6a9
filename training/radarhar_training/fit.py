"""The training loop. Run again after an interruption, it ends with the same weights."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import ops
from tqdm import tqdm

from radarhar.files import replacing
from radarhar_training.batches import Batches
from radarhar_training.corpus import Corpus, fingerprint
from radarhar_training.examples import teaching_for
from radarhar_training.recipe import Recipe
from radarhar_training.recurrent import StreamingNetwork, Tensor
from radarhar_training.weights import Weights

CHECKPOINT_EVERY_S = 30
CARRY_CHANCE = 0.4  # a window starts in another's final state, as a stream that never ends does
WARM_UP = 0.04


def _adam(rate: Any, decay: float) -> Any:
    return keras.optimizers.AdamW(rate, decay, beta_2=0.99, global_clipnorm=1.0)


def _muon(rate: Any, decay: float) -> Any:
    return keras.optimizers.Muon(
        rate,
        weight_decay=decay,
        adam_weight_decay=decay,
        adam_beta_2=0.99,
        global_clipnorm=1.0,
        ns_steps=4,
    )


@dataclass(frozen=True)
class Method:
    cell: str
    optimizer: Callable[[Any, float], Any]
    fall_weight: float  # of a second loss, which asks only whether a bin is a fall


METHODS = {"doppler": Method("gru", _muon, 8.0), "points": Method("lstm", _adam, 0.0)}


def allowed_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy of the allowed labels taken together."""
    right = ops.logsumexp(ops.where(allowed, logits, -1e4), axis=-1)
    return ops.mean(ops.logsumexp(logits, axis=-1) - right)


def fit(
    corpus: Corpus,
    recipe: Recipe,
    work: Path,
    start: Weights | None = None,
) -> StreamingNetwork:
    keras.utils.set_random_seed(recipe.seed)
    schedule, batches = recipe.schedule, Batches(corpus, recipe)
    method, is_fall = METHODS[recipe.sensor], np.array(corpus.labels) == "fall"
    network = StreamingNetwork(
        teaching_for(recipe.sensor).stem(),
        cell=method.cell,
        units=recipe.network.units,
        look_ahead=recipe.network.look_ahead,
        labels=len(corpus.labels),
        dropout=recipe.network.dropout,
    )
    state = tf.Variable(tf.zeros((schedule.batch, network.state_width)))
    network(batches.draw(0)[0][:, :1], state.value())
    if start:
        for variable, values in zip(network.weights, start.for_labels(corpus.labels), strict=True):
            variable.assign(values)
    warm_up = round(WARM_UP * schedule.steps)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0,
        schedule.steps - warm_up,
        0.01,
        warmup_target=schedule.learning_rate,
        warmup_steps=max(1, warm_up),
    )
    optimizer = method.optimizer(rate, schedule.weight_decay)
    optimizer.build(network.trainable_variables)

    def learn(features: Tensor, allowed: Tensor, carried: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            logits, last = network(features, state * carried, training=True)
            loss = allowed_loss(logits, allowed)
            if method.fall_weight:
                may_fall, may_not = (
                    ops.any(allowed & side, -1, keepdims=True) for side in (is_fall, ~is_fall)
                )
                loss += method.fall_weight * allowed_loss(
                    logits, ops.where(is_fall, may_fall, may_not)
                )
        optimizer.apply(
            tape.gradient(loss, network.trainable_variables), network.trainable_variables
        )
        state.assign(last)
        return loss

    variables = [*network.variables, *optimizer.variables, state]
    before = start and start.arrays[-1].tobytes()
    checkpoint = work / f"checkpoint-{fingerprint(recipe, before, corpus.fingerprint)}.npz"
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            for variable, values in zip(variables, saved.values(), strict=True):
                variable.assign(values)
    compiled, done = tf.function(learn, autograph=False), int(optimizer.iterations.numpy())
    saved_at, mean_loss = time.monotonic(), None
    coming = batches.ahead(range(done, schedule.steps))
    progress = tqdm(coming, "Training", schedule.steps, initial=done, mininterval=1)
    for step, batch in enumerate(progress, done):
        carried = (
            np.random.default_rng([recipe.seed, 3, step]).random((schedule.batch, 1)) < CARRY_CHANCE
        )
        loss = float(compiled(*batch, carried.astype(np.float32)))
        mean_loss = loss if mean_loss is None else 0.98 * mean_loss + 0.02 * loss
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if time.monotonic() - saved_at > CHECKPOINT_EVERY_S or step == schedule.steps - 1:
            with replacing(checkpoint) as file:
                np.savez(file, *(variable.numpy() for variable in variables))
            saved_at = time.monotonic()
    return network
