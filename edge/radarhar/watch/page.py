"""The board as a page."""

import asyncio
import time
from collections.abc import Iterator

import msgspec
from aiohttp import web

from radarhar.service.config import Config
from radarhar.watch.board import Row
from radarhar.watch.log import Log
from radarhar.watch.watcher import Watcher
from radarhar.web.server import STALLED_S, Server, body, reply


class _Press(msgspec.Struct):
    key: str
    alarm_id: str | None


def serve(config: Config, watcher: Watcher, log: Log) -> Server:
    def news() -> Iterator[object]:
        sent: dict[str, Row] = {}
        while True:
            snapshot, now_s = watcher.snapshot, time.monotonic()
            before, sent = sent, {row.key: row for row in snapshot.rows}
            stalled = now_s - snapshot.at_s > STALLED_S
            yield {
                "now_s": now_s,
                "problem": "radarhar watch has stalled" if stalled else snapshot.problem,
                "fresh": not before,
                "rows": [row for row in snapshot.rows if before.get(row.key) != row],
                "gone": list(before.keys() - sent.keys()),
            }

    async def acknowledge(request: web.Request) -> web.Response:
        press = await body(request, _Press)
        if not watcher.acknowledge(press.key, press.alarm_id):
            raise web.HTTPConflict(text="Not sent: that alarm is over, or the broker is away.")
        return reply()

    async def export(_: web.Request) -> web.Response:
        headers = {"Content-Disposition": 'attachment; filename="radarhar-log.csv"'}
        content = await asyncio.to_thread(log.export)
        return web.Response(body=content, content_type="text/csv", headers=headers)

    routes = [web.post("/acknowledge", acknowledge), web.get("/log.csv", export)]
    return Server(config, home="watch.html", news=news, routes=routes)
