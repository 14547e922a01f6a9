"""The package, installed outside the checkout as users install it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from radarhar.recordings.iq import write_wav
from signals import visit

pytestmark = pytest.mark.system
ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).parent / "uv"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def from_wheel(folder):
    run(UV, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT, cwd=folder)
    return [next(folder.glob("*.whl"))]


def from_git(folder):
    return [f"radarhar @ git+{ROOT.as_uri()}"]


def with_the_oldest_dependencies(folder):
    return [
        "--resolution",
        "lowest-direct",
        "--requirements",
        shutil.copy(ROOT / "pyproject.toml", folder),
        *from_wheel(folder),
    ]


@pytest.mark.parametrize("source", [from_wheel, from_git, with_the_oldest_dependencies])
def test_it_finds_a_fall_without_tensorflow(tmp_path, source):
    run(UV, "venv", "--quiet", "--python", sys.executable, "env", cwd=tmp_path)
    run(UV, "pip", "install", "--quiet", "--python", "env", *source(tmp_path), cwd=tmp_path)
    assert "tensorflow" not in run(UV, "pip", "freeze", "--python", "env", cwd=tmp_path)

    write_wav(tmp_path / "a.wav", visit()[1], simulated=True)
    lines = run("env/bin/radarhar", "classify", "a.wav", "--format", "jsonl", cwd=tmp_path)
    records = [json.loads(line) for line in lines.splitlines()]
    assert "walk" in {record.get("activity") for record in records}
    assert [record["stage"] for record in records if "stage" in record] == [
        "suspected",
        "confirmed",
    ]

    command = ["env/bin/radarhar-train", "train", "--out", "m"]
    refusal = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "pip install '.[train]'" in refusal
