"""What the page's buttons do. None of these sends raw signal."""

import asyncio
from collections.abc import Callable
from typing import Annotated, TypeVar

import msgspec
from aiohttp import web

from radarhar.history.keeper import Keeper
from radarhar.recordings.dataset import Span
from radarhar.recordings.tables import as_name
from radarhar.service.areas import Areas
from radarhar.service.messages import Action, Command
from radarhar.web.server import body, reply

Result = TypeVar("Result")
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e11)]
Word = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]


class Acknowledge(msgspec.Struct):
    alarm_id: Word  # never "the current one": that may be a fall that the viewer has yet to see


class Label(msgspec.Struct):
    start_s: Seconds
    end_s: Seconds
    activity: Annotated[str, msgspec.Meta(max_length=40)]

    def span(self) -> Span:
        if self.end_s <= self.start_s or not as_name(self.activity):
            raise web.HTTPBadRequest(text="Choose a stretch of time, and name its activity.")
        return Span(self.start_s, self.end_s, as_name(self.activity))


class Verdict(msgspec.Struct):
    fall: bool


class Routes:
    def __init__(self, keeper: Keeper, obey: Callable[[Command | Areas], None]) -> None:
        self._keeper, self._obey = keeper, obey

    def table(self) -> list[web.RouteDef]:
        return [
            web.post("/acknowledge", self._acknowledge),
            web.post("/areas", self._areas),
            web.post("/timeline/label", self._correct),
            web.get("/clips/{id}", self._replay),
            web.post("/clips/{id}/label", self._label),
            web.post("/clips/{id}/verdict", self._judge),
            web.post("/clips/{id}/delete", self._delete),
        ]

    async def _acknowledge(self, request: web.Request) -> web.Response:
        alarm_id = (await body(request, Acknowledge)).alarm_id
        self._obey(Command(Action.ACKNOWLEDGE, alarm_id, by="page"))
        return reply()

    async def _areas(self, request: web.Request) -> web.Response:
        self._obey(await body(request, Areas))
        return reply()

    async def _correct(self, request: web.Request) -> web.Response:
        span = (await body(request, Label)).span()
        return reply({"example": await self._on_disk(lambda: self._keeper.correct(span))})

    async def _replay(self, request: web.Request) -> web.Response:
        clips, clip_id = self._keeper.clips, request.match_info["id"]
        return reply(await self._on_disk(lambda: clips.views(clip_id), changes=False))

    async def _label(self, request: web.Request) -> web.Response:
        span, clip_id = (await body(request, Label)).span(), request.match_info["id"]
        return reply({"example": await self._on_disk(lambda: self._keeper.label(clip_id, span))})

    async def _judge(self, request: web.Request) -> web.Response:
        fall, clip_id = (await body(request, Verdict)).fall, request.match_info["id"]
        await self._on_disk(lambda: self._keeper.judge(clip_id, fall=fall))
        return reply()

    async def _delete(self, request: web.Request) -> web.Response:
        clips, clip_id = self._keeper.clips, request.match_info["id"]
        await self._on_disk(lambda: clips.delete(clips.get(clip_id)))
        return reply()

    async def _on_disk(self, work: Callable[[], Result], *, changes: bool = True) -> Result:
        return await asyncio.wrap_future(self._keeper.later(work, changes=changes))
