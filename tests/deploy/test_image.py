"""tools/flash.sh image, on image files only. The disks here exist only in a stand-in for lsblk."""

import configparser
import re
import tarfile

import pytest

from support.flash import CHECKOUT, FLASH, mock, refusal, run, succeed

pytestmark = pytest.mark.system


@pytest.fixture
def write(os_image, ssh_key, tmp_path):
    plain = os_image()

    def write(*options, expect=succeed, **settings):
        command = [FLASH, "image", "--from", plain, "--to", "out.img", "--hostname", "hall"]
        return expect(*command, "--ssh-key", ssh_key, *options, cwd=tmp_path, **settings)

    return write


def test_the_first_boot_gets_the_name_key_wifi_and_sensor(write, boot_files, ssh_key, tmp_path):
    (tmp_path / "psk").write_text(" back\\slash #1;\r\n", "utf-8-sig")
    succeed("xz", "-0", "--keep", tmp_path / "raspios.img")
    output = write(
        *("--from", "raspios.img.xz", "--wifi", "Café;$(x)", "--wifi-password-file", "psk"),
        *("--country", "gb", "--name", "gran", "--broker", "mqtt://127.0.0.1"),
        stdin="yes\n",
    )
    image = tmp_path / "out.img"
    boot = boot_files(image)
    (cmdline,) = (boot / "cmdline.txt").read_text().splitlines()
    assert re.match(
        r"console=tty1 .* resize systemd.run=/boot/firmware/radarhar/first-boot", cmdline
    )
    assert (boot / "radarhar/hostname").read_text() == "hall\n"
    assert (boot / "radarhar/authorized_keys").read_text() == ssh_key.read_text()
    wifi = configparser.RawConfigParser()
    wifi.read(boot / "radarhar/wifi.nmconnection")
    assert bytes(map(int, wifi["wifi"]["ssid"].split(";")[:-1])).decode() == "Café;$(x)"
    assert wifi["wifi-security"]["psk"] == r"\sback\\slash\s#1;"
    with tarfile.open(boot / "radarhar/kit.tar") as kit:
        assert b"'name=gran'" in kit.extractfile("install.sh").read()
    (password,) = re.findall(r"login pi .*: (\w{20})\n", output)
    hashed = (boot / "radarhar/login").read_text().removeprefix("pi:")
    assert succeed("openssl", "passwd", "-6", "-salt", hashed.split("$")[2], password) == hashed
    assert image.read_bytes()[-(2**20) :] == b"root" * 2**18
    assert image.stat().st_mode & 0o077 == 0


def test_each_device_has_passwords_of_its_own(write):
    outputs = write("--local-broker", "--yes") + write("--local-broker", "--yes")
    assert len(set(re.findall(r": (\w{20})\n", outputs))) == 4


def test_a_dry_run_or_any_answer_but_yes_writes_nothing(write, tmp_path):
    (tmp_path / "out.img").write_text("precious")
    assert "out.img (8). IT WILL BE REPLACED" in write("--local-broker", "--dry-run", "--yes")
    for answer in ("", "y\n", "no\n"):
        assert "not confirmed" in write("--local-broker", expect=refusal, stdin=answer)
    assert (tmp_path / "out.img").read_text() == "precious"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--to", "raspios.img"], "being read"),
        (["--to", "."], "neither a card nor an image"),
        (["--ssh-key", "key"], "not a public key"),
        (["--hostname", "my pi"], "letters, digits"),
        (["--wifi", "home", "--country", "GB"], "--wifi-password-file"),
        (["--hotspot"], "--country"),
        (["--hotspot", "--country", "GB"], "--bundle"),
        (["--radar", "ti"], "height_m"),
        (["--set", "hieght_m=2"], "no such key"),
        (["--set", "height_m=210"], "give metres"),
        (["--set", "confirm_delay_s=ten"], "give a number"),
        (["--set", "invert=yes"], "true or false"),
        (["--set", "beds=[1, 2, 3, 4]"], "give boxes"),
        (["--from", "key.pub"], "not a Raspberry Pi OS image"),
        (["--from", "old.img"], "Use Bookworm or Trixie"),
        (["--from", "cut.img"], "cut short"),
        (["--from", "cut.img.xz"], "damaged"),
    ],
)
def test_bad_input_gets_one_message_and_the_target_stays(write, os_image, tmp_path, options, words):
    (tmp_path / "cut.img").write_bytes(os_image("old.img").read_bytes()[:6_000_000])
    os_image("old.img", date="2023-05-03")
    (tmp_path / "cut.img.xz").write_bytes(b"\xfd7zXZ\0")
    (tmp_path / "out.img").write_text("precious")
    assert words in write("--local-broker", "--yes", *options, expect=refusal)
    assert [path.read_text() for path in tmp_path.glob("out.img*")] == ["precious"]


def on_a_pretend_disk(folder, script, **facts):
    facts = {"TYPE": "disk\npart", "RM,HOTPLUG": "1 1", "RO": "0", "SIZE": "9999999"} | facts
    (folder / "facts").mkdir()
    for column in ("MOUNTPOINT", "FSTYPE", *facts):
        (folder / "facts" / column).write_text(facts.get(column, "") + "\n")
    lsblk = f'[ "$1" = --nodeps ] && n=1; head -n "${{n:-9}}" "{folder}/facts/${{*: -3:1}}"'
    start = "set -euo pipefail; source tools/flash/common.sh; source tools/flash/disk.sh"
    return run(
        "bash", "-c", f"{start}; {script}", mocks=mock(folder / "bin/lsblk", lsblk), cwd=CHECKOUT
    )


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"MOUNTPOINT": "\n/boot/firmware\n/"}, "system disk"),
        ({"MOUNTPOINT": "\n[SWAP]"}, "system disk"),
        ({"MOUNTPOINT": "\n/media/me/bootfs"}, "mounted at /media/me/bootfs"),
        ({"TYPE": "part"}, "not a whole disk"),
        ({"TYPE": "disk\npart\ncrypt"}, "encrypted"),
        ({"FSTYPE": "\nzfs_member"}, "ZFS"),
        ({"RM,HOTPLUG": "0 0"}, "not removable"),
        ({"RO": "1"}, "read-only"),
        ({"SIZE": "4"}, "smaller than the image"),
    ],
)
def test_an_unsafe_disk_is_refused(tmp_path, facts, words):
    (tmp_path / "card").write_text("precious")
    result = on_a_pretend_disk(tmp_path, f"write_card LICENSE {tmp_path}/card", **facts)
    assert result.returncode
    assert words in result.stderr
    assert (tmp_path / "card").read_text() == "precious"


def test_a_card_is_written_and_read_back(tmp_path):
    (tmp_path / "card").write_bytes(bytes(20_000))
    assert on_a_pretend_disk(tmp_path, f"write_card LICENSE {tmp_path}/card").returncode == 0
    assert (tmp_path / "card").read_bytes() == (CHECKOUT / "LICENSE").read_bytes().ljust(
        20_000, b"\0"
    )
