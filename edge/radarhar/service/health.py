"""The counters on the `health` topic."""

import dataclasses
import time
from collections.abc import Callable

from radarhar.drivers import Counters
from radarhar.service.store import Store

REFRESH_S = 10.0


class Health:
    def __init__(
        self,
        counters: Counters,
        store: Store,
        *,
        simulated: bool,
        since_movement_s: Callable[[], int | None] = lambda: None,
    ) -> None:
        self._since_movement_s = since_movement_s
        self._counters, self._store, self._simulated = counters, store, simulated
        self._started_s = self._refreshed_s = time.monotonic()
        self._frames = 0
        self._frames_per_s: int | None = None
        self._problems: tuple[str | None, ...] = ()
        self._report: dict[str, object] = {}

    def report(self, problem: str | None) -> dict[str, object]:
        """The same object until it is time for a new one, or a problem comes or goes."""
        now_s, store = time.monotonic(), self._store
        if due := now_s - self._refreshed_s >= REFRESH_S:
            frames = self._counters.frames
            self._frames_per_s = round((frames - self._frames) / (now_s - self._refreshed_s))
            self._frames, self._refreshed_s = frames, now_s
        if due or self._problems != (problem, store.problem):
            self._problems = problem, store.problem
            self._report = {
                "problem": problem,
                "storage_problem": store.problem,
                "simulated": self._simulated,
                "uptime_s": round(now_s - self._started_s),
                "since_movement_s": self._since_movement_s(),
                "frames_per_s": self._frames_per_s,
                **dataclasses.asdict(self._counters),
                "queued_events": len(store.outbox.waiting),
                "dropped_events": store.outbox.dropped,
            }
        return self._report
