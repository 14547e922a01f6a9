"""The page's server in the real service, without a browser."""

import base64
import socket
from urllib.parse import urlsplit

import pytest

from radarhar.errors import SettingsError
from radarhar.service.config import Config
from radarhar.web.address import Listen
from radarhar.web.server import Server
from support import wait_for
from support.scripted import Room
from support.web import first_news, request, url_of


@pytest.fixture
def serve():
    servers = []

    def start(**settings):
        config = Config(**{"http": 0} | settings)
        servers.append(Server(config, home="sensor.html", news=lambda: iter([{}]), routes=[]))
        return servers[-1].url

    yield start
    for server in servers:
        server.close()


def test_addresses_as_people_type_them():
    for text in (8080, " 8080", ":8080", "localhost:8080", "http://127.0.0.1:8080/"):
        assert str(Listen.parse(text)) == "127.0.0.1:8080"
    assert Listen.parse("[::1]:80") == Listen(host="::1", port=80)
    for text in ("", "pi", "70000", "a:b@pi:80", "80/x"):
        with pytest.raises(SettingsError, match="HOST:PORT"):
            Listen.parse(text)


def test_other_sites_are_refused(serve):
    url = serve()
    assert request(f"{url}news", headers={"Origin": url[:-1]})[0] == 200
    for headers in (
        {"Host": "other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert request(f"{url}news", headers=headers)[0] == 403
    assert request(url, {}, {"Content-Type": "text/plain"})[0] == 415
    by_link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert request(url, headers=by_link)[0] == 200


def test_the_network_needs_a_password_and_a_busy_port_is_named(serve):
    with pytest.raises(SettingsError, match="needs a password"):
        serve(http="0.0.0.0:0")
    with pytest.raises(SettingsError, match="already in use"):
        serve(http=urlsplit(serve()).port)


def test_a_password_from_systemd_guards_everything_and_guesses_run_out(
    serve, tmp_path, monkeypatch
):
    (tmp_path / "http-password").write_bytes("grüne:wiese\r\n".encode("utf-8-sig"))
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    url = serve()

    def status(password):
        login = base64.b64encode(f"me:{password}".encode()).decode()
        return request(url, headers={"Authorization": f"Basic {login}"})[0]

    assert (request(f"{url}news")[0], status("grüne:wiese")) == (401, 200)
    assert [status("wrong") for _ in range(11)] == [401] * 10 + [429]


def test_a_stuck_viewer_delays_no_alarm_and_erase_leaves_only_the_alarm(tmp_path, broker, radarhar):
    heard, state = broker.subscribe(), tmp_path / "state"
    with Room(tmp_path, speed=4) as room, socket.socket() as stuck:
        url = url_of(room.start(broker.url, "--http", 0, "--confirm-delay-s", 1))
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stuck.connect(("127.0.0.1", urlsplit(url).port))
        stuck.sendall(b"GET /news HTTP/1.1\r\nHost: localhost\r\n\r\n")
        room.show("fall")
        heard.wait("fall", "ON")
        (clip,) = wait_for(lambda: first_news(url)["clips"], "the clip")
        assert request(f"{url}clips/{clip['id']}")[0] == 200
        assert request(f"{url}clips/{clip['id']}.wav")[0] == 409
        assert request(f"{url}areas", {"beds": [[1, 0, 0, 1]], "ignore": []})[0] == 400
        assert radarhar("erase", "--state-dir", state, "--yes").wait() == 0
        after = first_news(url)
        assert (after["clips"], bool(after["state"]["alarm"])) == ([], True)
        assert "fall" not in {spell[2] for spell in after["spells"]}
        assert not list(state.rglob("*.wav"))


def test_erase_leaves_no_trace_of_a_stopped_sensors_day(tmp_path, broker, radarhar):
    state = tmp_path / "state"
    with Room(tmp_path, speed=4) as room:
        room.show("sit_down")
        broker.kill()  # so the events stay on the disk
        url = url_of(room.start(broker.url, "--http", 0))
        wait_for(lambda: first_news(url).get("state", {}).get("activity") == "sit_down")
        room.service.stop()

    def traces():
        return [p for p in state.rglob("*") if p.is_file() and b"sit_down" in p.read_bytes()]

    assert len(traces()) >= 2
    assert radarhar("erase", "--state-dir", state, "--yes").wait() == 0
    assert not traces()
