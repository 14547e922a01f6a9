"""The training loop. Run again after an interruption, it ends with the same weights."""

import time
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import ops
from tqdm import tqdm

from radarhar_training.batches import Batches
from radarhar_training.corpus import Corpus, fingerprint
from radarhar_training.examples import teaching_for
from radarhar_training.recipe import Recipe
from radarhar_training.recurrent import StreamingNetwork, Tensor

CHECKPOINT_EVERY_S = 30
CARRY_CHANCE = 0.4  # a window starts in another's final state, as a stream that never ends does
WARM_UP = 0.04
CELLS = {"doppler": "gru", "points": "lstm"}


def allowed_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy of the allowed labels taken together."""
    right = ops.logsumexp(ops.where(allowed, logits, -1e4), axis=-1)
    return ops.mean(ops.logsumexp(logits, axis=-1) - right)


def fit(corpus: Corpus, recipe: Recipe, work: Path) -> StreamingNetwork:
    keras.utils.set_random_seed(recipe.seed)
    schedule, batches = recipe.schedule, Batches(corpus, recipe)
    network = StreamingNetwork(
        teaching_for(recipe.sensor).stem(),
        cell=CELLS[recipe.sensor],
        units=recipe.network.units,
        look_ahead=recipe.network.look_ahead,
        labels=len(corpus.labels),
        dropout=recipe.network.dropout,
    )
    state = tf.Variable(tf.zeros((schedule.batch, network.state_width)))
    network(batches.draw(0)[0][:, :1], state.value())
    warm_up = round(WARM_UP * schedule.steps)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0,
        schedule.steps - warm_up,
        0.01,
        warmup_target=schedule.learning_rate,
        warmup_steps=max(1, warm_up),
    )
    optimizer = keras.optimizers.AdamW(
        rate, schedule.weight_decay, beta_2=0.99, global_clipnorm=1.0
    )
    optimizer.build(network.trainable_variables)

    def learn(features: Tensor, allowed: Tensor, carried: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            logits, last = network(features, state * carried, training=True)
            loss = allowed_loss(logits, allowed)
        optimizer.apply(
            tape.gradient(loss, network.trainable_variables), network.trainable_variables
        )
        state.assign(last)
        return loss

    variables = [*network.variables, *optimizer.variables, state]
    checkpoint = work / f"checkpoint-{fingerprint(recipe, corpus.fingerprint)}.npz"
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            for variable, values in zip(variables, saved.values(), strict=True):
                variable.assign(values)
    compiled, done = tf.function(learn, autograph=False), int(optimizer.iterations.numpy())
    saved_at, mean_loss = time.monotonic(), None
    progress = tqdm(
        range(done, schedule.steps), "Training", schedule.steps, initial=done, mininterval=1
    )
    for step in progress:
        carried = (
            np.random.default_rng([recipe.seed, 3, step]).random((schedule.batch, 1)) < CARRY_CHANCE
        )
        loss = float(compiled(*batches.draw(step), carried.astype(np.float32)))
        mean_loss = loss if mean_loss is None else 0.98 * mean_loss + 0.02 * loss
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if time.monotonic() - saved_at > CHECKPOINT_EVERY_S or step == schedule.steps - 1:
            partial = checkpoint.with_suffix(".partial.npz")
            np.savez(partial, *(variable.numpy() for variable in variables))
            partial.replace(checkpoint)
            saved_at = time.monotonic()
    return network
