"""Cuts and joins examples into batches of equal windows. A batch depends only on its seed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from radarhar.simulator.motion import Rng
from radarhar.stream import Flags
from radarhar_training.corpus import Corpus
from radarhar_training.examples import Example, teaching_for
from radarhar_training.recipe import Recipe

EDGE_CHANCE = 0.08  # of a window at a long example's very start, and of one at its very end
FLUSH_CHANCE = 0.7  # that an example ends as a file does, rather than run on into the next
STRETCH_ROOM = 1.2  # a variation may shorten an example by this much


class Batches:
    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self._corpus, self._recipe = corpus, recipe
        self._teaching = teaching_for(recipe.sensor)
        shares = np.array([source.share for source in corpus.sources])
        self._shares = shares / shares.sum()
        self._lengths = [np.cumsum([len(e) for e in source.examples]) for source in corpus.sources]

    def draw(self, step: int) -> tuple[NDArray[Any], Flags]:
        """Features [batch, bins, ...], and the labels allowed for each output of the network."""
        rng = np.random.default_rng([self._recipe.seed, 2, step])
        schedule, delay = self._recipe.schedule, sum(self._recipe.network.look_ahead)
        first = self._corpus.sources[0].examples[0].features
        features = np.zeros((schedule.batch, schedule.window_bins, *first.shape[1:]), first.dtype)
        allowed = np.ones(
            (schedule.batch, schedule.window_bins + delay, len(self._corpus.labels)), bool
        )
        for row, source in enumerate(rng.choice(len(self._shares), schedule.batch, p=self._shares)):
            at = 0
            while (room := schedule.window_bins - at) > delay or not at:
                piece = self._piece(source, room, rng)
                features[row, at : at + len(piece)] = piece.features
                allowed[row, at + delay : at + delay + len(piece)] = piece.allowed
                at += len(piece) + delay * (rng.random() < FLUSH_CHANCE)
        return features, allowed[:, : schedule.window_bins]

    def _piece(self, source: int, room: int, rng: Rng) -> Example:
        lengths = self._lengths[source]
        example = self._corpus.sources[source].examples[
            lengths.searchsorted(rng.integers(lengths[-1]), "right")
        ]
        wanted = round(room * STRETCH_ROOM)
        if len(example) > 2 * wanted or len(example) > self._recipe.schedule.window_bins:
            edge = rng.random()
            latest = max(0, len(example) - (room // 2 if edge > 1 - EDGE_CHANCE else wanted))
            start = (
                0
                if edge < EDGE_CHANCE
                else latest
                if edge > 1 - EDGE_CHANCE
                else rng.integers(latest + 1)
            )
            example = example[start : start + wanted]
        return self._teaching.varied(example, self._corpus.labels, rng)[:room]
