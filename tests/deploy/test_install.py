"""tools/flash.sh install, for real but in a scratch root. Only systemd's manager is a stand-in."""

import hashlib
import os
import shutil
import socket
import tomllib
import zipfile

import pytest

from support import free_port, wait_for
from support.flash import CHECKOUT, FLASH, mock, refusal, run, succeed
from support.processes import Process

pytestmark = [pytest.mark.system, pytest.mark.timeout(900)]
PASSWORD = "p@ss 'w\"ord' $(id) \\"
PORT = "/dev/a \"b\" 'c' \\ & $(id)"

# It enables for real, in the root. Releases named in the file `works` watch; others have `fault`.
SYSTEMCTL = r"""
root=${1#--root=}
[[ $1 = --root=/* ]] || exit 99
release=$(readlink "$root/opt/radarhar/current")
fault=$(grep -qsx "$release" "$root/works" || cat "$root/fault" 2>/dev/null)
case "${*:2}" in
    *enable* | *disable*) exec /usr/bin/systemctl "$@" ;;
    restart*) echo "$3 $release" >>"$root/restarts"; [ "$fault" != start ] ;;
    *NRestarts*) [ "$fault" = crash ] && echo 2 || echo 0 ;;
    *StatusText*) [ "$fault" = blind ] && echo no data || echo watching ;;
esac
"""


class Pi:
    def __init__(self, folder):
        self.root, self.etc = folder / "root", folder / "root/etc/radarhar"
        (self.root / "run/systemd/system").mkdir(parents=True)
        self.mocks = mock(folder / "bin/systemctl", SYSTEMCTL)
        mock(
            folder / "bin/ssh", '[ "$1" = -t ] && shift; [ "$1" = pi@mock ] && exec sh -c "${*:2}"'
        )
        mock(folder / "bin/sudo", 'exec "$@"')

    def install(self, *options, expect=succeed):
        return expect(FLASH, "install", "--root", self.root, *options, mocks=self.mocks)

    @property
    def release(self):
        return str((self.root / "opt/radarhar/current").readlink())

    def config(self, unit="radarhar"):
        return tomllib.loads((self.etc / f"{unit}.toml").read_text())

    def restarts(self):
        return (self.root / "restarts").read_text().splitlines()


@pytest.fixture(scope="module")
def pi(tmp_path_factory):
    """Installed online from the checkout, over SSH. Each test leaves it working."""
    folder = tmp_path_factory.mktemp("pi")
    (folder / "password").write_text(PASSWORD + "\r\n", "utf-8-sig")
    pi = Pi(folder)
    pi.install(
        *("--ssh", "pi@mock", "--name", "007", "--port", PORT, "--broker=mqtt://127.0.0.1:1"),
        *("--username", "sensor", "--password-file", folder / "password", "--set", "invert=true"),
    )
    return pi


def test_a_first_install_makes_the_user_config_credential_rules_and_units(pi):
    assert pi.config() == {
        "name": "007",
        "port": PORT,
        "broker": "mqtt://127.0.0.1:1",
        "username": "sensor",
        "invert": True,
    }
    secret = pi.etc / "radarhar.password"
    assert (secret.read_text(), secret.stat().st_mode & 0o777) == (PASSWORD + "\n", 0o600)
    groups = (pi.root / "etc/group").read_text().splitlines()
    assert {line.split(":")[0] for line in groups if line.endswith(":radarhar")} == {
        "dialout",
        "audio",
        "gpio",
    }
    assert (pi.root / "etc/udev/rules.d/70-radarhar.rules").is_file()
    assert (pi.root / "etc/systemd/system/multi-user.target.wants/radarhar.service").is_symlink()
    assert pi.restarts()[0].startswith("radarhar.service ")
    assert not succeed("find", pi.root / "opt", "!", "-type", "l", "!", "-perm", "-o=r")
    assert "runs" in succeed(pi.root / "usr/local/bin/radarhar", "doctor", "--self-test")
    succeed(
        "systemd-analyze",
        "verify",
        "--recursive-errors=no",
        f"--root={pi.root}",
        "radarhar.service",
    )


def test_an_upgrade_adds_a_radar_and_keeps_config_and_state(pi, bundle):
    state = pi.root / "var/lib/radarhar/007.sqlite"
    state.parent.mkdir(parents=True)
    state.write_text("an open alarm")
    with (pi.etc / "radarhar.toml").open("a") as config:
        config.write("pause_min = 5 # mine\n")
    before, old = (pi.etc / "radarhar.toml").read_text(), pi.release
    pi.install("--bundle", bundle, "--instance", "hall", "--radar", "kld7", "--port", "/dev/hall")
    assert pi.release != old
    assert (pi.root / "opt/radarhar" / old).is_dir()
    assert ((pi.etc / "radarhar.toml").read_text(), state.read_text()) == (before, "an open alarm")
    assert pi.config("radarhar@hall") == {
        "name": "hall",
        "radar": "kld7",
        "port": "/dev/hall",
        "broker": "mqtt://127.0.0.1:1",
        "username": "sensor",
    }
    assert (pi.etc / "radarhar@hall.password").read_text() == PASSWORD + "\n"
    assert pi.restarts()[-2:] == [f"radarhar{n}.service {pi.release}" for n in ("", "@hall")]


def with_a_damaged_model(bundle, folder):
    shutil.unpack_archive(bundle, folder)
    kit = folder / "radarhar"
    (wheel,) = kit.glob("wheels/radarhar-*.whl")
    old_sum = hashlib.sha256(wheel.read_bytes()).hexdigest()
    with zipfile.ZipFile(wheel) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data[:999] if name.endswith(".tflite") else data)
    assert "damaged" in refusal(kit / "tools/flash.sh", "install", "--root", folder / "unused")
    sums = (kit / "SHA256SUMS").read_text()
    new_sum = hashlib.sha256(wheel.read_bytes()).hexdigest()
    (kit / "SHA256SUMS").write_text(sums.replace(old_sum, new_sum))
    return shutil.make_archive(folder / "damaged", "tar", folder, "radarhar")


@pytest.mark.parametrize(
    ("fault", "options", "words"),
    [
        ("model", ["--name", "new"], "failed its check"),
        ("start", ["--instance", "attic", "--port", "/dev/attic"], "did not start"),
        ("crash", ["--name", "new"], "keeps stopping"),
        ("blind", [], "no longer works: no data"),
    ],
)
def test_a_bad_upgrade_goes_back_to_the_old_version(pi, bundle, tmp_path, fault, options, words):
    def snapshot():
        files = {path: path.read_bytes() for path in pi.etc.iterdir()}
        units = sorted(pi.root.glob("etc/systemd/system/*.wants/*"))
        return pi.release, files, units, sorted(pi.root.glob("opt/radarhar/releases/*"))

    (pi.root / "works").write_text(pi.release + "\n")
    (pi.root / "fault").write_text(fault)
    before = snapshot()
    new = with_a_damaged_model(bundle, tmp_path) if fault == "model" else bundle
    assert words in pi.install("--bundle", new, *options, expect=refusal)
    (pi.root / "fault").unlink()
    assert snapshot() == before
    assert pi.restarts()[-1].endswith(pi.release)


def test_the_local_broker_takes_only_its_generated_passwords(bundle, tmp_path):
    pi, port = Pi(tmp_path), free_port()
    pi.install("--bundle", bundle, "--local-broker")
    config = (pi.root / "etc/mosquitto/conf.d/radarhar.conf").read_text()
    config = config.replace("1883", f"{port} 127.0.0.1").replace("/etc/", f"{pi.root}/etc/")
    (tmp_path / "broker.conf").write_text(config + "user root\n" * (os.geteuid() == 0))
    sensor, viewer = (
        (pi.etc / f"{name}.password").read_text().strip() for name in ("radarhar", "broker-viewer")
    )
    assert len(sensor) == len(viewer) == 20
    assert sensor not in viewer + (pi.root / "etc/mosquitto/radarhar.passwd").read_text()

    def may_publish(*login):
        command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", port, "-t", "x", "-n", *login]
        return run(*command).returncode == 0

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with Process("-c", tmp_path / "broker.conf", program=["/usr/sbin/mosquitto"]):
        wait_for(listens)
        assert may_publish("-u", pi.config()["username"], "-P", sensor)
        assert may_publish("-u", "viewer", "-P", viewer)
        assert not may_publish("-u", "viewer", "-P", sensor)
        assert not may_publish()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--local-broker"),
        (["--broker", "mqtt://me:secret@127.0.0.1"], "must not hold a login"),
        (["--broker", "http://127.0.0.1"], "mqtt://HOST:PORT"),
        (["--local-broker", "--name", "living room"], "A-Z, a-z"),
        (["--local-broker", "--name"], "needs a value"),
        (["--local-broker", "--port", "a\nmodel = 'x'"], "control character"),
        (["--local-broker", "--radar", "soundcard"], "needs --port"),
        (["--local-broker", "--instance", "hall"], "needs --port"),
        (["--local-broker", "--username", "me"], "its own login"),
        (["--local-broker", "--password-file", "secret"], "must name a file"),
        (["--local-broker", "--bundle", CHECKOUT / "LICENSE"], "not a bundle"),
        (["--borker", "x"], "no option '--borker'"),
    ],
)
def test_bad_options_get_one_message_and_change_nothing(tmp_path, options, words):
    message = refusal(FLASH, "install", "--root", tmp_path / "root", *options)
    assert words in message
    assert "secret" not in message
    assert not (tmp_path / "root").exists()
