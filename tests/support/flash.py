"""Runs tools/flash.sh, with stand-ins for the programs that must not touch this machine."""

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
FLASH = CHECKOUT / "tools/flash.sh"


def run(*command, mocks=None, stdin="", env=None, cwd=None):
    """`mocks` is a folder of programs that come first on the PATH."""
    path = ":".join(map(str, filter(None, [mocks, "/usr/sbin:/usr/bin:/sbin:/bin"])))
    return subprocess.run(
        list(map(str, command)),
        input=stdin,
        env=os.environ | {"PATH": path} | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
    )


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def refusal(*command, **options):
    """The one plain message with which the command fails."""
    result = run(*command, **options)
    assert result.returncode, result.stdout
    (message,) = (line for line in result.stderr.splitlines() if line.startswith("Error: "))
    return message


def mock(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)
    return path.parent
