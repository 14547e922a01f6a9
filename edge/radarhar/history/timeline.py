"""Spells of activity, in order of time. Where there is none, the sensor saw nothing."""

import bisect
import threading
from collections.abc import Iterable

from radarhar.recordings.dataset import Span

KEPT_S = 26 * 3600  # the longest day, and a little more
MAX_SPELLS = 30_000  # a restless day has a fifth of this
JOIN_S = 0.05  # bins' times are steered and rounded, so they do not quite meet


def _overlap(spans: list[Span], start_s: float, end_s: float) -> slice:
    return slice(
        bisect.bisect_right(spans, start_s, key=lambda span: span.end_s),
        bisect.bisect_left(spans, end_s, key=lambda span: span.start_s),
    )


def within(spans: list[Span], start_s: float, end_s: float) -> list[Span]:
    return [
        Span(max(span.start_s, start_s), min(span.end_s, end_s), span.activity)
        for span in spans[_overlap(spans, start_s, end_s)]
    ]


def paint(spans: list[Span], new: Span) -> None:
    """Put `new` over whatever was there, and join it to neighbours of the same activity."""
    touched = _overlap(spans, new.start_s - JOIN_S, new.end_s + JOIN_S)
    start_s, end_s, before, after = new.start_s, new.end_s, [], []
    for old in spans[touched]:
        if old.activity == new.activity:
            start_s, end_s = min(start_s, old.start_s), max(end_s, old.end_s)
            continue
        if old.start_s < new.start_s:
            before.append(Span(old.start_s, min(old.end_s, new.start_s), old.activity))
        if old.end_s > new.end_s:
            after.append(Span(max(old.start_s, new.end_s), old.end_s, old.activity))
    spans[touched] = [
        *(span for span in before if span.end_s <= start_s),
        Span(start_s, end_s, new.activity),
        *(span for span in after if span.start_s >= end_s),
    ]


class Timeline:
    """Times are seconds since 1970. Any thread may use it."""

    def __init__(self, spells: Iterable[Span] = ()) -> None:
        self._spells, self._lock = list(spells), threading.Lock()

    def add(self, spell: Span) -> None:
        with self._lock:
            spells = self._spells
            last = spells[-1] if spells else spell
            if last.activity == spell.activity and abs(spell.start_s - last.end_s) < JOIN_S:
                spells[-1:] = [Span(last.start_s, spell.end_s, spell.activity)]  # as nearly always
            else:
                paint(spells, spell)
            while len(spells) > MAX_SPELLS or spells[0].end_s <= spell.end_s - KEPT_S:
                del spells[0]

    def correct(self, span: Span) -> bool:
        """Whether anything was seen then. Time that the sensor did not see stays unknown."""
        seen = self.between(span.start_s, span.end_s)
        for old in seen:
            with self._lock:
                paint(self._spells, Span(old.start_s, old.end_s, span.activity))
        return bool(seen)

    def between(self, start_s: float = 0, end_s: float = float("inf")) -> list[Span]:
        with self._lock:
            overlap = self._spells[_overlap(self._spells, start_s, end_s)]
        return within(overlap, start_s, end_s)

    def clear(self) -> None:
        with self._lock:
            self._spells.clear()
