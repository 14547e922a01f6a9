"""Events that the broker has yet to accept, in the order that they were made."""

import itertools
from collections.abc import Iterable

from radarhar.service.messages import EventType, Notice

MAX_EVENTS = 5000  # about a busy day; `store.RESERVED_BYTES` holds them
ROUTINE, NOTABLE, ALARM = range(3)


def rank(notice: Notice) -> int:
    if notice.event_type is EventType.ACTIVITY:
        return ROUTINE
    alarming = notice.event_type in (EventType.FALL_CONFIRMED, EventType.FALL_ACKNOWLEDGED)
    return ALARM if alarming and not notice.test else NOTABLE


class Outbox:
    """When it is full, the oldest event of the lowest rank goes. `Store` mirrors it on disk."""

    def __init__(self, notices: Iterable[Notice] = (), *, limit: int = MAX_EVENTS) -> None:
        self.waiting: dict[str, Notice] = {}
        self.dropped = 0
        self._limit = limit
        self._by_rank: list[dict[str, None]] = [{}, {}, {}]
        for notice in notices:
            self.add(notice)

    def add(self, notice: Notice) -> None:
        self.waiting[notice.id] = notice
        self._by_rank[rank(notice)][notice.id] = None
        if len(self.waiting) > self._limit:
            self.remove(next(itertools.chain(*self._by_rank)))
            self.dropped += 1

    def remove(self, event_id: str) -> None:
        if notice := self.waiting.pop(event_id, None):
            del self._by_rank[rank(notice)][event_id]

    def oldest(self, count: int) -> list[Notice]:
        return list(itertools.islice(self.waiting.values(), count))
