"""The units, rules, example config and shell scripts, as they stand in the checkout."""

import json
import re
import shutil

import pytest

from radarhar.doctor.boards import KNOWN
from radarhar.service.config import KEYS, Config, load
from support.flash import CHECKOUT, mock, succeed

DEPLOY = CHECKOUT / "deploy"
UNITS = ["radarhar.service", "radarhar@hall.service"]


def test_the_template_is_as_hardened_as_the_unit():
    assert (DEPLOY / "radarhar@.service").read_text() == (DEPLOY / "radarhar.service").read_text()


def test_the_example_config_changes_nothing_and_each_example_is_valid(tmp_path):
    assert load(DEPLOY / "radarhar.toml") == Config()
    text = re.sub(r"(?m)^#(\w+ = )", r"\1", (DEPLOY / "radarhar.toml").read_text())
    (tmp_path / "all.toml").write_text(text)
    assert load(tmp_path / "all.toml", {"broker": "mqtts://hub"}).name == "living_room"
    assert set(re.findall(r"(?m)^(\w+) = ", text)) <= set(KEYS)


def test_udev_and_the_doctor_know_the_same_boards():
    rules = (DEPLOY / "70-radarhar.rules").read_text()
    pairs = re.findall(r'VENDOR_ID}=="(.+?)", ENV{ID_MODEL_ID}=="(.+?)".*SYMLINK', rules)
    named = {
        (int(vendor, 16), int(model, 16))
        for vendors, models in pairs
        for vendor in vendors.split("|")
        for model in models.split("|")
    }
    assert named == set(KNOWN)


@pytest.mark.system
def test_every_shell_script_is_clean_under_shellcheck():
    listed = succeed(
        "git", "ls-files", "-co", "--exclude-standard", "*.sh", ".ci/run", cwd=CHECKOUT
    )
    assert "tools/flash.sh" in listed.split()
    succeed("shellcheck", "--external-sources", *listed.split(), cwd=CHECKOUT)


@pytest.mark.system
def test_systemd_accepts_the_units(tmp_path):
    shutil.copytree(
        DEPLOY,
        tmp_path / "etc/systemd/system",
        ignore=lambda _, names: [name for name in names if not name.endswith(".service")],
    )
    for program in ("opt/radarhar/current/bin/radarhar", "bin/bash"):
        mock(tmp_path / program, "")
    for unit in [*UNITS, "radarhar-setup.service"]:
        succeed("systemd-analyze", "verify", "--recursive-errors=no", f"--root={tmp_path}", unit)


@pytest.mark.system
def test_the_exposure_is_at_most_3_and_devices_stay_in_reach():
    command = ["systemd-analyze", "security", "--offline=true", DEPLOY / "radarhar.service"]
    succeed(*command, "--threshold=30")
    checks = {
        row["json_field"]: row["set"] for row in json.loads(succeed(*command, "--json=short"))
    }
    assert not any(checks[name] for name in ("PrivateDevices", "ProtectClock", "ProcSubset"))
