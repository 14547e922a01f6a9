"""Two ways to use a page: plain requests, and Chromium."""

import contextlib
import json
import re
import shutil
import urllib.error
import urllib.request

from support import TIMEOUT_S, wait_for

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


def url_of(process):
    found = wait_for(lambda: re.search(r"http://\S+/", process.output), lambda: process.output)
    return found[0]


def request(url, value=None, headers=None):
    """The status and the body."""
    data = None if value is None else json.dumps(value).encode()
    headers = {"Content-Type": "application/json"} | (headers or {})
    try:
        with _DIRECT.open(urllib.request.Request(url, data, headers), timeout=TIMEOUT_S) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()


def news(url):
    with _DIRECT.open(f"{url}news", timeout=TIMEOUT_S) as lines:
        yield from (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))


def first_news(url):
    with contextlib.closing(news(url)) as stream:
        return next(stream)


@contextlib.contextmanager
def browser_page(url, **options):
    """It fails if a script throws, or anything is loaded from elsewhere."""
    from playwright.sync_api import expect, sync_playwright

    program, faults = shutil.which("chromium"), []
    assert program, "these tests need Chromium: apt install chromium"
    expect.set_options(timeout=TIMEOUT_S * 1000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page(**options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url)
        try:
            yield page
        finally:
            assert not faults, faults


def drag(page, element, start, end):
    """Between two places, given as shares of the element's width and height."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    for (x, y), button in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        button()
