"""Logins, TLS and removal, against a real Mosquitto."""

import contextlib
import socket
import threading
from pathlib import Path

import pytest

from radarhar.errors import SettingsError
from radarhar.outputs.mqtt_link import BrokerError, Link
from radarhar.service.config import Config
from support.mosquitto import Mosquitto
from support.network import PASSWORD, as_flags, certificate, guard
from support.scripted import Room


@contextlib.contextmanager
def guarded(folder, *, tls):
    settings, keys = guard(folder, tls=tls)
    with Mosquitto(folder, settings) as broker:
        yield broker, keys | {"broker": f"mqtt{'s' * tls}://127.0.0.1:{broker.guarded_port}"}


def connect(keys):
    with contextlib.closing(Link(Config(name="test", **keys))) as link:
        return link.connect(60).is_connected()


def test_a_refused_login_says_so_and_no_password_shows(tmp_path):
    with guarded(tmp_path, tls=False) as (broker, keys), Room(tmp_path) as room:
        with pytest.raises(BrokerError, match="refused the login without a user name"):
            connect({"broker": keys["broker"]})
        keys["password_file"].write_text(PASSWORD + " battery")
        service = room.start(broker.url, *as_flags(keys))
        service.says("refused the login of 'sensor'")
        arguments = Path(f"/proc/{service.popen.pid}/cmdline").read_text()
        assert PASSWORD not in service.output + arguments


def test_the_password_may_be_a_systemd_credential_saved_by_any_editor(tmp_path, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    (tmp_path / "mqtt-password").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())
    with guarded(tmp_path, tls=False) as (_, keys):
        assert connect(keys | {"password_file": None})


def test_tls_verifies_both_ends(tmp_path):
    certificate(tmp_path, "stranger")
    with guarded(tmp_path, tls=True) as (broker, keys):
        assert connect(keys)
        plain = dict.fromkeys(["ca_file", "cert_file", "key_file"])
        for change, message in [
            ({"ca_file": None}, "certificate is not trusted"),
            ({"ca_file": tmp_path / "stranger.crt"}, "certificate is not trusted"),
            ({"broker": f"mqtts://localhost:{broker.guarded_port}"}, "Hostname mismatch"),
            ({"cert_file": None, "key_file": None}, "client certificate"),
            ({"broker": f"mqtt://127.0.0.1:{broker.guarded_port}"} | plain, "want TLS"),
            ({"broker": f"mqtts://127.0.0.1:{broker.port}"}, "its TLS port"),
        ]:
            with pytest.raises(BrokerError, match=message):
                connect(keys | change)
        for change, message in [
            ({"ca_file": tmp_path / "absent"}, "ca_file .* No such file"),
            ({"key_file": tmp_path / "stranger.key"}, "not a matching pair"),
            ({"password_file": tmp_path / "absent"}, "password_file cannot be read"),
        ]:
            with pytest.raises(SettingsError, match=message):
                connect(keys | change)


def test_a_server_that_is_no_broker_is_named():
    def answer(server):
        with server.accept()[0] as line:
            line.recv(1000)
            line.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n" * 10)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, args=[server], daemon=True).start()
        with pytest.raises(BrokerError, match="is this its MQTT port"):
            connect({"broker": f"127.0.0.1:{server.getsockname()[1]}"})


def test_remove_clears_one_stopped_sensor_and_nothing_else(tmp_path, broker, radarhar):
    def remove():
        command = radarhar("remove", "--name", "test", "--broker", broker.url)
        return command.wait(), command.output

    broker.subscribe("test2").send("fall", "ON", retain=True)
    with Room(tmp_path) as room:
        room.start(broker.url)
        broker.subscribe().wait("availability", "online")
        assert remove() == (1, "Error: test is online, and would come back. Stop it first\n")
        room.service.stop()
    assert remove()[0] == 0
    assert broker.retained() == {"radarhar/test2/fall": "ON"}
    assert "no sensor named test" in remove()[1]
