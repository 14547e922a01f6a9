import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from radarhar.cli import main
from radarhar.cli.run import command
from radarhar.errors import SettingsError
from radarhar.service.broker import Address
from radarhar.service.config import KEYS, load


def from_text(tmp_path, text, flags=None):
    (tmp_path / "a.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(tmp_path / "a.toml", flags)


def test_every_flag_is_a_key_and_every_key_is_a_flag_and_is_documented():
    assert {option.name for option in command.params} - {"config"} == set(KEYS)
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == set(KEYS)


def test_flags_win_and_paths_start_at_the_file(tmp_path):
    text = "name = 'hall'\nsimulated = true\nconfirm_delay_s = 20\nstate_dir = 'here'\n"
    flags = {"name": None, "simulated": False, "confirm_delay_s": 0.0}
    config = from_text(tmp_path, text + "beds = [[0, 1, 2, 4]]", flags)
    assert (config.name, config.simulated, config.state_dir) == ("hall", False, tmp_path / "here")
    assert config.tracker_settings.confirm_delay_s == 0
    assert config.tracker_settings.beds == ((0, 1, 2, 4),)


def test_a_file_as_people_type_it_gives_the_same_config(tmp_path):
    clean = from_text(tmp_path, "name = 'hall'\ncarrier_ghz = 10.5\n")
    assert from_text(tmp_path, '\ufeff\r\nName = "hall"\r\n\r\ncarrier-ghz = "10.5"\r\n') == clean


def test_systemd_gives_the_state_directory(monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/radarhar")
    assert load().state_dir == Path("/var/lib/radarhar")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("brokr = 'x'", "unknown key 'brokr': did you mean 'broker'?"),
        ("[mqtt]\nbroker = 'x'", "no [sections]"),
        ("led_pin = 'left'", "led_pin: Expected `int`, got `str`"),
        ("model = 3", "model: Expected a path"),
        ("pause_min = nan", "pause_min is nan"),
        ("name = 'a'\nNAME = 'b'", "name is given twice"),
        ("name = hall", "not valid TOML"),
        ("name = 'hall'".encode("utf-16"), "not UTF-8"),
        pytest.param("#" * 200_000, "too large", id="large"),
        pytest.param("a = " + "[" * 50_000, "nested too deeply", id="deep"),
        ("led_pin = 4\nbutton_pin = 4", "different pins"),
        ("ca_file = 'ca.crt'", "need TLS"),
        ("password_file = 'p'", "password_file needs username"),
        ("discovery_prefix = 'a/#'", "discovery_prefix is"),
        *((f'name = "{name}"', "name is") for name in ("", "a/b", "a+", "#", "../a", "a\\n")),
        *((f"broker = '{url}'", "broker is") for url in ("http://a", "a:b", "mqtt://", "a..b")),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        from_text(tmp_path, text)


def test_all_mistakes_are_named_together(tmp_path):
    with pytest.raises(SettingsError, match=r"nmae.*carrier_ghz.*fall_threshold.*radar is"):
        from_text(tmp_path, "nmae = 'a'\nradar = 'x'\ncarrier_ghz = 0\nfall_threshold = 2")


@pytest.mark.parametrize("text", ["password = 'hunter2'", "broker = 'mqtt://me:hunter2@host'"])
def test_a_password_in_the_wrong_place_is_refused_and_not_repeated(tmp_path, text):
    with pytest.raises(SettingsError, match="password_file") as refusal:
        from_text(tmp_path, text)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "whole"),
    [("pi", "mqtt://pi:1883"), ("MQTTS://Pi/", "mqtts://pi:8883"), ("[::1]:9", "mqtt://[::1]:9")],
)
def test_an_address_is_completed(url, whole):
    assert str(Address.parse(url)) == whole


def test_run_without_a_port_says_so():
    result = CliRunner().invoke(main, ["run"])
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "port is missing" in result.stderr
