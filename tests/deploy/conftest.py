import functools
import platform
import struct

import pytest

from support.flash import FLASH, succeed

SECTOR, BOOT_START, ROOT_SECTORS = 512, 8192, 2048
CMDLINE = "console=tty1 root=PARTUUID=0a1b2c3d-02 rootwait quiet resize"


@pytest.fixture(scope="session")
def bundle_for(tmp_path_factory):
    @functools.cache
    def make(release, arch):
        path = tmp_path_factory.mktemp("bundle") / f"{release}-{arch}.tar"
        succeed(FLASH, "bundle", "--output", path, "--os", release, "--arch", arch)
        return path

    return make


@pytest.fixture
def bundle(bundle_for):
    """For the machine that the tests run on."""
    arch = succeed("dpkg", "--print-architecture").strip()
    return bundle_for(platform.freedesktop_os_release()["VERSION_CODENAME"], arch)


@pytest.fixture
def os_image(tmp_path):
    """Makes a file with the partitions and boot files of Raspberry Pi OS, and nothing else."""

    def make(name="raspios.img", boot_mb=40, date="2025-10-01"):
        path, sectors = tmp_path / name, boot_mb * 2048
        parts = [(0x0C, BOOT_START, sectors), (0x83, BOOT_START + sectors, ROOT_SECTORS)]
        table = b"".join(struct.pack("<4xB3xII", *part) for part in parts).ljust(64, b"\0")
        with path.open("wb") as file:
            file.write(bytes(446) + table + b"\x55\xaa")
            file.seek((BOOT_START + sectors) * SECTOR)
            file.write(b"root" * (ROOT_SECTORS * SECTOR // 4))
        boot = f"{path}@@{BOOT_START * SECTOR}"
        succeed("mformat", "-i", boot, "-F", "-T", sectors, "-h", 64, "-s", 32, "-c", 1, "::")
        for file, text in {"cmdline": CMDLINE, "issue": f"Raspberry Pi reference {date}"}.items():
            succeed("mcopy", "-i", boot, "-", f"::{file}.txt", stdin=text + "\n")
        return path

    return make


@pytest.fixture
def boot_files(tmp_path_factory):
    """Copies an image's boot partition into a folder."""

    def copy(image):
        folder = tmp_path_factory.mktemp("boot")
        succeed("mcopy", "-s", "-i", f"{image}@@{BOOT_START * SECTOR}", "::*", folder)
        return folder

    return copy


@pytest.fixture
def ssh_key(tmp_path):
    succeed("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    return tmp_path / "key.pub"
