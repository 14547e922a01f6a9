"""The Pi's own stack: the bundle's aarch64 Python and wheels under qemu, and the 32-bit runtime."""

import json
import shutil
import sys
import tarfile
from collections import Counter

import numpy as np
import pytest

from radarhar.stream import FULL_SCALE
from support.cw_boards import saved, simulated_walk
from support.flash import CHECKOUT, succeed

pytestmark = [pytest.mark.system, pytest.mark.timeout(900)]

# LiteRT crashes without this file. It describes a Pi 4.
CPU = (
    "processor\t: {}\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n"
    "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"
)
FEATURES = """
import hashlib, sys, numpy
from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.recordings import open_recording
for chunks in (open_recording(sys.argv[1]).chunks(), [numpy.load(sys.argv[2])]):
    front_end = DopplerFrontEnd()
    values = numpy.concatenate([front_end.process(chunk).values for chunk in chunks])
    print(values.shape, values.max(), hashlib.sha256(values).hexdigest())
"""
RADARHAR = ["-c", "from radarhar.cli import main; main()"]


def activities(output):
    return [
        line["activity"] for line in map(json.loads, output.splitlines()) if line["type"] == "bin"
    ]


@pytest.fixture(scope="module")
def on_aarch64(bundle_for, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aarch64")
    kit, root, site = folder / "radarhar", folder / "root", folder / "site"
    shutil.unpack_archive(bundle_for("bookworm", "arm64"), folder)
    for deb in kit.glob("debs/*.deb"):
        succeed("dpkg", "-x", deb, root)
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(map(CPU.format, range(4))))
    qemu = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", root, root / "usr/bin/python3.11"]

    def python(*arguments):
        env = {"PYTHONHOME": str(root / "usr"), "PYTHONPATH": str(site)}
        return succeed(*qemu, "-s", *arguments, env=env, cwd=folder)

    (pip,) = kit.glob("wheels/pip-*.whl")
    python(
        *(pip / "pip", "--isolated", "install", "--no-index", "--no-deps", "--no-compile"),
        *("--ignore-requires-python", "--target", site, *kit.glob("wheels/*.whl")),
    )
    assert python("-c", "import platform; print(platform.machine())") == "aarch64\n"
    return python


def test_the_front_end_gives_the_same_bits_on_aarch64(on_aarch64, tmp_path):
    loud = np.random.default_rng(0).choice([-FULL_SCALE, FULL_SCALE], (5000, 2))
    np.save(tmp_path / "loud.npy", np.concatenate([loud // 5000, loud]))
    arguments = ["-c", FEATURES, saved(tmp_path, simulated_walk()), tmp_path / "loud.npy"]
    assert on_aarch64(*arguments) == succeed(sys.executable, *arguments)


def test_the_installed_wheel_classifies_on_aarch64(on_aarch64, tmp_path):
    arguments = [*RADARHAR, "classify", saved(tmp_path, simulated_walk()), "--format", "jsonl"]
    there, here = (
        activities(on_aarch64(*arguments)),
        activities(succeed(sys.executable, *arguments)),
    )
    assert Counter(there).most_common(1)[0][0] == "walk"
    assert np.mean(np.equal(there, here)) >= 0.95  # the model's float sums round differently


def test_every_dependency_has_a_wheel_for_trixie(bundle_for):
    with tarfile.open(bundle_for("trixie", "arm64")) as bundle:
        names = [name.split("/")[-1] for name in bundle.getnames()]
    wheels = [name for name in names if name.endswith(".whl")]
    assert all(name.endswith(("aarch64.whl", "none-any.whl")) for name in wheels)
    assert any(name.startswith("ai_edge_litert") and "cp313" in name for name in wheels)
    assert any(name.startswith("python3.13_") for name in names)


def test_the_shipped_models_run_on_the_32_bit_systems_libraries(tmp_path):
    """tflite-runtime and NumPy 1, as flash.sh installs them, but built for this machine."""
    python = tmp_path / "venv/bin/python"
    succeed("python3", "-m", "venv", tmp_path / "venv")
    succeed(
        *(
            "bash",
            "-ec",
            f"""source tools/flash/common.sh; source tools/flash/release.sh
        work={tmp_path}; install_for_32_bit {python} "$PWD" """,
        ),
        cwd=CHECKOUT,
    )
    assert "litert" not in succeed(python, "-m", "pip", "list")
    arguments = [*RADARHAR, "classify", saved(tmp_path, simulated_walk()), "--format", "jsonl"]
    old, new = (
        activities(succeed(python, *arguments)),
        activities(succeed(sys.executable, *arguments)),
    )
    assert Counter(old).most_common(1)[0][0] == "walk"
    assert np.mean(np.equal(old, new)) >= 0.95
    succeed(python, *RADARHAR, "doctor", "--self-test", "--radar", "ti", "--height-m", "2")
