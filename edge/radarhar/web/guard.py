"""Who may see a page and press its buttons.

Another site in the same browser can send requests to any address, with the saved password. It can
also point a name of its own at loopback, and so pass for the page. The headers that a browser
sets, and no script can, give both away.
"""

import base64
import hmac
import time
from urllib.parse import urlsplit

from aiohttp import web

from radarhar.web.address import is_loopback

GUESSES, GUESS_WINDOW_S = 10, 60.0  # wrong passwords from one address
MAX_GUESSERS = 1000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, password: bytes | None) -> None:
        self._password = password
        self._wrong: dict[str | None, int] = {}
        self._counted_from_s = time.monotonic()

    def check(self, request: web.Request) -> None:
        """Raises the refusal, if there is one."""
        if not self._password and not is_loopback(_host_name(request.host)):
            raise web.HTTPForbidden(text="With no password, this page answers only as localhost.")
        if _is_from_another_site(request):
            raise web.HTTPForbidden(text="Other sites may not use this page.")
        if request.method not in ("GET", "HEAD") and request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")  # no form can
        if self._password:
            self._check_password(request, self._password)

    def _check_password(self, request: web.Request, password: bytes) -> None:
        if time.monotonic() - self._counted_from_s > GUESS_WINDOW_S:
            self._wrong, self._counted_from_s = {}, time.monotonic()
        wrong = self._wrong.get(request.remote, 0)
        if wrong >= GUESSES or len(self._wrong) >= MAX_GUESSERS:
            raise web.HTTPTooManyRequests(text="Too many wrong passwords. Wait a minute.")
        if login := request.headers.get("Authorization"):
            if hmac.compare_digest(_password_in(login), password):
                return
            self._wrong[request.remote] = wrong + 1
        raise web.HTTPUnauthorized(
            text="This page needs its password. Any user name will do.",
            headers={"WWW-Authenticate": 'Basic realm="radarhar", charset="UTF-8"'},
        )


def _is_from_another_site(request: web.Request) -> bool:
    headers = request.headers
    if (origin := headers.get("Origin")) and origin.partition("://")[2] != request.host:
        return True
    by_link = request.path == "/" and headers.get("Sec-Fetch-Dest") == "document"
    return headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not by_link


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _password_in(login: str) -> bytes:
    try:
        return base64.b64decode(login.partition(" ")[2]).partition(b":")[2]
    except ValueError:
        return b""
