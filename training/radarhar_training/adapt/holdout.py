"""Sets a quarter of a user's few recordings aside, for every activity, to compare models on."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from radarhar.events import Bin, Event, Fall, Stage
from radarhar.recordings.dataset import Entry, Span
from radarhar.stream import BIN_S
from radarhar_training.examples import UNKNOWN
from radarhar_training.scoring import FALL_SLACK_S, Score

ONE_IN = 4
LONG_S = 12  # a longer take gives its last quarter; shorter ones are held out whole, in turn


@dataclass(frozen=True, kw_only=True)
class Part(Entry):
    """A recording of which training may know only some labels."""

    taught: tuple[Span, ...]
    held: tuple[Span, ...]

    def spans(self) -> list[Span]:
        return [*self.taught, *(Span(s.start_s, s.end_s, UNKNOWN) for s in self.held)]


def split(entries: Sequence[Entry], events: Sequence[Sequence[Event]]) -> list[Part]:
    """`events` are any model's, and give each recording's length."""
    turns = Counter[str]()
    parts = []
    for entry, own in zip(entries, events, strict=True):
        seconds = sum(isinstance(event, Bin) for event in own) * BIN_S
        taught, held = [], []
        for take in entry.spans() or [Span(0, seconds, entry.activity)]:
            length_s = min(take.end_s, seconds) - take.start_s
            if length_s > LONG_S and take.activity != "fall":
                cut_s = take.start_s + length_s * (1 - 1 / ONE_IN)
                taught.append(Span(take.start_s, cut_s, take.activity))
                held.append(Span(cut_s, take.end_s, take.activity))
            else:
                turns[take.activity] += 1
                (held if turns[take.activity] % ONE_IN == 2 else taught).append(take)
        parts.append(Part(**vars(entry), taught=tuple(taught), held=tuple(held)))
    return parts


def held_out_score(parts: Sequence[Part], events: Sequence[Sequence[Event]]) -> Score:
    result = Score()
    for part, own in zip(parts, events, strict=True):
        if part.held:
            falls = [event for event in own if isinstance(event, Fall)]
            counted = {
                fall.number
                for fall, span in itertools.product(falls, part.held)
                if fall.stage is Stage.SUSPECTED
                and span.start_s <= fall.time_s <= span.end_s + FALL_SLACK_S
            }
            result.add(
                part, part.held, [e for e in own if isinstance(e, Bin) or e.number in counted]
            )
    return result
