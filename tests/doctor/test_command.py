"""`radarhar doctor` against emulated boards and a real Mosquitto."""

import contextlib
import functools
import re
import subprocess

import numpy as np
import pytest

from radarhar.doctor import APPROACH_S, GET_READY_S, LISTEN_S
from radarhar.drivers import open_driver
from radarhar.emulator import emulate
from radarhar.recordings import Recording
from radarhar.settings import RadarSettings
from radarhar.stream import RATE_HZ
from support import free_port
from support.cw_boards import emulated, read_until, saved, seconds_of, serving, simulated_approach
from support.mosquitto import Mosquitto


@pytest.fixture
def doctor(radarhar, broker, tmp_path):
    """Its exit code, and each topic's verdict with the text and advice."""
    config = tmp_path / "radarhar.toml"
    config.write_text(f'port = "{tmp_path}/port"\nbroker = "{broker.url}"\nname = "test"\n')

    def run(*flags):
        process = radarhar("doctor", "--config", config, *flags)
        code = process.wait()
        assert "Traceback" not in process.output
        rows = re.findall(r"(?m)^(ok|warn|FAIL) +(.{10}) (.*(?:\n {17}.*)?)", process.output)
        return code, {topic.strip(): f"{verdict} {text}" for verdict, topic, text in rows}

    return run


def guided_walk():
    """Simulated: someone who does as the doctor says."""
    approach = simulated_approach()
    quiet = np.random.default_rng(0).normal(0, approach[:RATE_HZ].std(), (30 * RATE_HZ, 2))
    before = round((LISTEN_S + GET_READY_S) * RATE_HZ)
    return np.concatenate([quiet[:before], approach, quiet[: round(2 * APPROACH_S * RATE_HZ)]])


@pytest.mark.parametrize("kind", ["sampler", "kld7", "soundcard"])
def test_a_sound_installation_passes(doctor, tmp_path, kind):
    with emulated(kind, saved(tmp_path, guided_walk()), tmp_path / "port", speed=8):
        code, found = doctor("--radar", kind, "--walk")
    assert "data rate" in found  # the emulator runs fast, or on a loaded machine slow
    assert code == found["data rate"].startswith("FAIL")
    for topic in ("permission", "link", "clipping", "hum", "walk", "model", "broker"):
        assert found[topic].startswith("ok"), found


def test_a_ti_board_is_named_and_its_height_settled(doctor, tmp_path, pacing):
    recording = Recording(tmp_path, "points", RadarSettings(), lambda *_: iter(pacing))
    play = functools.partial(emulate, "ti", recording)
    with serving(play, tmp_path / "port", speed=8, loop=True):
        _, found = doctor("--radar", "ti", "--height-m", 2.5, "--tilt-deg", 10, "--walk")
    assert "6843" in found["firmware"]
    assert found["link"].startswith("ok")
    assert re.search(r"FAIL .* not 2.5\s.*height_m = (1.[6-9]|2.0)", found["height"], re.DOTALL)


def test_swapped_wires_fail_with_the_line_to_set(doctor, tmp_path):
    with emulated("sampler", saved(tmp_path, guided_walk()[:, ::-1]), tmp_path / "port", speed=8):
        code, found = doctor("--walk")
    assert code == 1
    assert "Set: invert = true" in found["walk"]


def test_a_missing_port_model_and_broker_are_all_reported(doctor, tmp_path):
    code, found = doctor("--model", tmp_path / "no.tflite", "--broker", f"127.0.0.1:{free_port()}")
    assert code == 1
    assert "plugged in" in found["data"]
    assert found["model"].startswith("FAIL")
    assert "connection refused" in found["broker"]


def test_a_port_that_the_service_holds_is_explained(doctor, tmp_path):
    service = open_driver("sampler", str(tmp_path / "port"), RadarSettings())
    path = saved(tmp_path, simulated_approach())
    with emulated("sampler", path, tmp_path / "port", loop=True), contextlib.closing(service):
        read_until(service, seconds_of(0.1))
        assert "systemctl stop radarhar" in doctor()[1]["data"]


def test_the_installed_password_is_used_and_a_missing_right_named(doctor, tmp_path):
    passwords, rights = tmp_path / "passwords", tmp_path / "rights"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "sensor", "right"], check=True)
    rights.write_text("user sensor\ntopic radarhar/test/#\n")
    with Mosquitto(tmp_path, [f"password_file {passwords}", f"acl_file {rights}"]) as guarded:
        (tmp_path / "radarhar.toml").write_text(
            f'port = "{tmp_path}/port"\nname = "test"\nusername = "sensor"\n'
            f'broker = "127.0.0.1:{guarded.guarded_port}"\n'
        )
        (tmp_path / "radarhar.password").write_text("wrong\n")
        assert "refused the login" in doctor()[1]["broker"]
        (tmp_path / "radarhar.password").write_text("right\n")
        assert doctor()[1]["broker"].startswith("ok")
        assert "access list" in doctor("--name", "other")[1]["broker"]
        assert "refused" in doctor("--broker", f"localhost:{guarded.guarded_port}")[1]["broker"]


def test_the_self_test_needs_no_radar_or_broker(doctor):
    code, found = doctor("--self-test")
    assert (code, list(found)) == (0, ["model"])
    code, found = doctor("--self-test", "--radar", "ti")
    assert code == 1
    assert "height" in found["settings"]
