"""The sensor's live page: an output of the service. docs/page.md describes it."""

import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from radarhar.frontend.doppler import DB_PER_COUNT, SPEEDS_MPS
from radarhar.history.keeper import Keeper
from radarhar.history.recent import KEPT_S
from radarhar.page.routes import Routes
from radarhar.recordings.writing import saved_settings
from radarhar.service.areas import Areas
from radarhar.service.config import Config
from radarhar.service.messages import Command, Notice, State
from radarhar.stream import BINS_PER_S
from radarhar.web.server import STALLED_S, Server

SHOWN_BINS = 20 * BINS_PER_S
RESENT_S = 5.0  # of the timeline go with each message, as bins are decided late


class Status(msgspec.Struct, frozen=True, kw_only=True):
    """What the page shows beside the state."""

    health: dict[str, object]
    broker_problem: str | None
    areas: Areas


class Page:
    def __init__(
        self,
        config: Config,
        keeper: Keeper,
        *,
        sensor: str,
        activities: Sequence[str],
        status: Callable[[State], Status],
        obey: Callable[[Command | Areas], None],
    ) -> None:
        self._keeper, self._status = keeper, status
        self._latest: tuple[State, Status, float] | None = None
        mounting = saved_settings(sensor, config.radar_settings)
        self._about = {
            "name": config.name,
            "radar": config.radar,
            "sensor": sensor,
            "simulated": config.simulated,
            "activities": activities,
            "height_m": mounting.height_m,
            "speeds": len(SPEEDS_MPS),
            "top_speed_mps": float(SPEEDS_MPS[-1]),
            "db_per_count": DB_PER_COUNT,
            "shown_bins": SHOWN_BINS,
            "signal_kept_s": KEPT_S,
            "storage_mb": config.storage_mb,
        }
        routes = Routes(keeper, obey).table()
        self._server = Server(config, home="sensor.html", news=self._news, routes=routes)
        self.url = self._server.url

    def update(self, state: State, notices: Sequence[Notice]) -> None:
        self._latest = state, self._status(state), time.monotonic()

    def close(self) -> None:
        self._server.close()

    def _news(self) -> Iterator[dict[str, object]]:
        """For one viewer: everything at first, and then what has changed."""
        keeper, recent = self._keeper, self._keeper.recent
        news: dict[str, object] = {"about": self._about}
        revision, next_bin, since = -1, 0, 0.0
        while True:
            if revision != keeper.revision or recent.now < since:
                revision, since = keeper.revision, 0.0
                news["clips"] = list(keeper.clips.listing.values())
            now, views = recent.now, recent.views(max(next_bin, recent.bins - SHOWN_BINS))
            spells = [(s.start_s, s.end_s, s.activity) for s in keeper.timeline.between(since, now)]
            news |= {"now": now, "views": views, "since": since, "spells": spells}
            if self._latest:
                state, status, at_s = self._latest
                stalled = time.monotonic() - at_s > STALLED_S
                news |= {"state": state, "status": status, "stalled": stalled}
            yield news | {"history_problem": keeper.problem}
            news, since = {}, now - RESENT_S
            next_bin = views[-1].number + 1 if views else next_bin
