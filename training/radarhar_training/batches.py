"""Cuts and joins examples into batches of equal windows. A batch depends only on its seed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radarhar.simulator.motion import Rng
from radarhar.stream import Flags, Floats
from radarhar_training.corpus import Corpus, Source
from radarhar_training.examples import Example, teaching_for
from radarhar_training.recipe import Recipe

EDGE_CHANCE = 0.08  # of a window at a long example's very start, and of one at its very end
FLUSH_CHANCE = 0.7  # that an example ends as a file does, rather than run on into the next
CANDIDATES = 3
STRETCH_ROOM = 1.2  # a variation may shorten an example by this much


class Batches:
    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self._corpus, self._recipe = corpus, recipe
        self._teaching = teaching_for(recipe.sensor)
        shares = np.array([source.share for source in corpus.sources])
        self._shares = shares / shares.sum()
        self._lengths = [np.cumsum([len(e) for e in source.examples]) for source in corpus.sources]
        window = recipe.schedule.window_bins
        self._only_clips = [max(map(len, source.examples)) <= window for source in corpus.sources]
        self._rarity = [_rarity(source) for source in corpus.sources]

    def ahead(self, steps: range) -> Iterator[tuple[NDArray[Any], Flags]]:
        """Each step's batch, drawn on a thread while the one before it is learned."""
        with ThreadPoolExecutor(1) as thread:
            drawn = (thread.submit(self.draw, step) for step in steps)
            coming = next(drawn, None)
            while coming:
                batch, coming = coming.result(), next(drawn, None)
                yield batch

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
        """One of a few, and more likely one with rare activities in it."""
        count = 1 if self._only_clips[source] else CANDIDATES
        pieces = [self._cut(source, round(room * STRETCH_ROOM), rng) for _ in range(count)]
        worth = np.array([(_sure(piece) @ self._rarity[source]).mean() for piece in pieces]) + 1e-9
        piece = pieces[worth.cumsum().searchsorted(rng.random() * worth.sum())]
        if (plain := self._corpus.sources[source].plain_share) and rng.random() < plain:
            return piece[:room]
        return self._teaching.varied(piece, self._corpus.labels, rng)[:room]

    def _cut(self, source: int, bins: int, rng: Rng) -> Example:
        examples, ends = self._corpus.sources[source].examples, self._lengths[source]
        example = examples[ends.searchsorted(rng.integers(ends[-1]), "right")]
        if len(example) <= self._recipe.schedule.window_bins:
            return example
        edge = rng.random()
        if edge < EDGE_CHANCE:
            return example[:bins]
        if edge > 1 - EDGE_CHANCE:
            return example[-max(1, bins // 2) :]
        start = rng.integers(max(1, len(example) - bins))
        return example[start : start + bins]


def _sure(example: Example) -> Flags:
    """The bins that allow just one label."""
    return example.allowed & (example.allowed.sum(axis=1, keepdims=True) == 1)


def _rarity(source: Source) -> Floats:
    """Of each label, within limits: one in a thousand counts little more than one in a hundred."""
    counts = np.sum([_sure(example).sum(axis=0) for example in source.examples], axis=0)
    return (counts + 0.01 * counts.sum() + 1) ** -1.0
