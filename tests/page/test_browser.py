"""Chromium on the real service. The signal is simulated."""

import numpy as np
import pytest
from playwright.sync_api import expect

from radarhar.recordings.dataset import read_index
from radarhar.recordings.points import write_points_csv
from support import free_port, wait_for
from support.points import blob, frames
from support.scripted import Room
from support.web import browser_page, drag, first_news, url_of

pytestmark = pytest.mark.system


def test_a_fall_an_acknowledgement_a_relabelling_and_a_lost_connection(tmp_path, broker):
    heard, examples = broker.subscribe(), tmp_path / "state/test.history/examples"
    flags = "--http", free_port(), "--confirm-delay-s", 2
    with (
        Room(tmp_path, speed=2) as room,
        browser_page(url_of(room.start(broker.url, *flags))) as page,
    ):
        expect(page.get_by_text("Simulated data")).to_be_visible()
        room.show("walk")
        expect(page.locator("#activity")).to_have_text("Walking")
        room.show("fall")
        expect(page.get_by_text("Fall detected (simulated)")).to_be_visible()
        page.get_by_role("button", name="Acknowledge").press("Enter")
        assert heard.wait_event("fall_acknowledged")["by"] == "page"
        expect(page.locator("#alarm")).to_be_hidden()

        page.get_by_role("button", name="Replay").click()
        page.locator("#replay").get_by_role("button", name="That was not a fall").click()
        expect(page.locator("#clip-title")).to_contain_text("Not a fall")
        (entry,) = read_index(examples)
        assert (entry.activity, entry.spans(), entry.simulated) == ("", [], True)
        page.locator("#clip-strip canvas").press("ArrowLeft")
        page.locator("#clip-strip").get_by_role("button", name="Sitting down").press("Enter")
        expect(page.locator("#toast")).to_contain_text("Corrected, and kept")
        assert [span.activity for span in entry.spans()] == ["sit_down"]
        page.get_by_role("button", name="Close").click()

        drag(page, page.locator("#day-strip canvas"), (0.5, 0.3), (0.999, 0.3))
        page.locator("#day-strip input").fill("<b>Tai chi")
        page.keyboard.press("Enter")
        expect(page.locator("#totals")).to_contain_text("b tai chi")
        wait_for(lambda: len(read_index(examples)) == 2, "the correction's clip")

        room.service.kill()
        expect(page.get_by_text("Connection lost")).to_be_visible()
        expect(page.locator("#activity")).to_have_text("Unknown")
        room.start(broker.url, *flags)
        expect(page.get_by_text("Connection lost")).to_be_hidden()
        expect(page.locator("#clips li")).to_have_count(2)


def test_drawn_areas_take_effect_and_outlast_a_restart(tmp_path, broker, radarhar):
    rng, link = np.random.default_rng(0), tmp_path / "radar"
    write_points_csv(tmp_path / "a.csv", frames(10, lambda _: [blob(rng, 0, 3)]), simulated=True)
    radarhar(
        "emulate", tmp_path / "a.csv", "--radar", "ti", "--link", link, "--loop", "--height-m", 1
    )
    run = "run", "--radar", "ti", "--port", link, "--height-m", 1, "--broker", broker.url
    service = radarhar(*run, "--http", 0, "--simulated")
    url = url_of(service)

    def people():
        return [view.get("people") for view in first_news(url)["views"] if view["seen"]][-1:]

    wait_for(lambda: any(people()), "someone")
    with browser_page(url, viewport={"width": 390, "height": 844}) as page:
        for number, name in enumerate(("Draw a bed", "Draw an area to ignore"), 1):
            page.get_by_role("button", name=name).click()
            drag(page, page.get_by_label("Points from above"), (0.2, 0.15), (0.8, 0.85))
            expect(page.locator("#area-list button")).to_have_count(number)
        wait_for(lambda: people() == [None], "nobody")
        page.get_by_role("button", name="Delete: Bed").click()
        expect(page.locator("#area-list button")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    service.stop()
    url = url_of(radarhar(*run, "--http", 0, "--simulated"))
    areas = wait_for(lambda: first_news(url).get("status"))["areas"]
    assert (len(areas["beds"]), len(areas["ignore"])) == (0, 1)
    assert wait_for(people) == [None]


def test_watch_shows_and_acknowledges_an_alarm_and_keeps_text_as_text(tmp_path, broker, radarhar):
    other = broker.subscribe("attic")
    for topic, text in {"availability": "online", "health": '{"problem": "<img src=x>"}'}.items():
        other.send(topic, text, retain=True)
    url = url_of(radarhar("watch", "--broker", broker.url, "--http", 0))
    with Room(tmp_path, speed=2) as room, browser_page(url) as page:
        room.start(broker.url, "--confirm-delay-s", 0)
        expect(page.locator("#rows")).to_contain_text("<img src=x>")
        room.show("fall")
        page.get_by_role("button", name="Acknowledge test").click()
        expect(page.locator("#alarms li")).to_have_count(0)
        with page.expect_download() as download:
            page.get_by_text("Export the log").click()
        assert ",test,alarm," in download.value.path().read_text()
        broker.kill()
        expect(page.locator("#warning")).to_contain_text("broker")
        expect(page.locator("#rows .good")).to_have_count(0)
