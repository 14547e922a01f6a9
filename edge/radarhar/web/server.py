"""A page's server, on a thread of its own.

Nothing is pushed to viewers, so nothing queues for them. Each has a generator that is asked for the
news once the last has been sent: a slow viewer gets fewer messages, and a stuck one is dropped.
"""

import asyncio
import dataclasses
import logging
import os
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from radarhar.errors import RadarharError, SettingsError
from radarhar.service.config import Config
from radarhar.service.secrets import read_secret
from radarhar.web.address import Listen, is_loopback
from radarhar.web.guard import HEADERS, Guard

STATIC = Path(__file__).with_name("static")
CREDENTIAL = "http-password"
MIN_PASSWORD_BYTES = 8
MAX_REQUEST_BYTES = 16_384
MAX_VIEWERS = 32
NEWS_S = 0.2
STUCK_S = 10.0  # for a viewer to take one message
STALLED_S = 3.0  # a loop that has not turned for this long no longer vouches for what is shown
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

Body = TypeVar("Body")

log = logging.getLogger(__name__)


async def body(request: web.Request, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(await request.read(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=f"The request is not understood: {error}") from None


def reply(value: object = None) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


class Server:
    """Serves `home` at /, the static files, `routes`, and `news` as server-sent events."""

    def __init__(
        self,
        config: Config,
        *,
        home: str,
        news: Callable[[], Iterator[object]],
        routes: Iterable[web.RouteDef],
    ) -> None:
        assert config.http is not None
        listen = Listen.parse(config.http)
        self._guard, self._news, self._viewers = Guard(_password(config, listen)), news, 0
        listener = _bind(listen)
        self.url = f"http://{dataclasses.replace(listen, port=listener.getsockname()[1])}/"
        app = web.Application(middlewares=[self._admit], client_max_size=MAX_REQUEST_BYTES)
        app.on_response_prepare.append(_add_headers)
        files = [_file(f"/{path.name}", path) for path in STATIC.iterdir() if path.suffix in _TYPES]
        app.add_routes([_file("/", STATIC / home), *files, *routes])
        app.router.add_get("/news", self._stream, allow_head=False)
        self._loop, self._stop = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=[app, listener], daemon=True)
        self._thread.start()
        log.info("The page is at %s", self.url)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def _run(self, app: web.Application, listener: socket.socket) -> None:
        async def serve() -> None:
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=2 * NEWS_S)
            await runner.setup()
            await web.SockSite(runner, listener).start()
            await self._stop.wait()
            await runner.cleanup()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._guard.check(request)
        try:
            return await handler(request)
        except RadarharError as error:
            raise web.HTTPConflict(text=str(error)) from None

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        if self._viewers >= MAX_VIEWERS:
            raise web.HTTPServiceUnavailable(text=f"The page is open {MAX_VIEWERS} times already.")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        self._viewers += 1
        try:
            await response.prepare(request)
            for news in self._news():
                async with asyncio.timeout(STUCK_S):
                    await response.write(b"data: %b\n\n" % msgspec.json.encode(news))
                await asyncio.sleep(NEWS_S)
                if self._stop.is_set():
                    break
        except OSError:  # the viewer has left, or is stuck
            if request.transport:
                request.transport.abort()
        finally:
            self._viewers -= 1
        return response


def _password(config: Config, listen: Listen) -> bytes | None:
    password = read_secret(config.http_password_file, "http_password_file", CREDENTIAL)
    if not password and not is_loopback(listen.host):
        raise SettingsError(
            f"a page on {listen} can be reached from the network, so it needs a password: "
            "put one in a file, and give --http-password-file"
        )
    if (password or config.http_password_file) and len(password or b"") < MIN_PASSWORD_BYTES:
        raise SettingsError(
            f"the page's password must have {MIN_PASSWORD_BYTES} characters or more"
        )
    return password


def _bind(listen: Listen) -> socket.socket:
    family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
    try:
        return socket.create_server((listen.host, listen.port), family=family)
    except OSError as error:
        number = error.errno or 0  # a failed look-up has a negative one
        cause = os.strerror(number) if number > 0 else "its host name is not known"
        raise SettingsError(f"the page cannot listen on {listen}: {cause}") from None


def _file(route: str, path: Path) -> web.RouteDef:
    content = path.read_bytes()  # now, so that a failing card cannot take the page away

    async def send(_: web.Request) -> web.Response:
        return web.Response(body=content, content_type=_TYPES[path.suffix], charset="utf-8")

    return web.get(route, send)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
