"""Erases what is kept of people's days. A file that it looks for asks a running service to."""

import contextlib
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from radarhar.errors import RadarharError, SettingsError
from radarhar.service.store import Store

WATCH_FOLDER = "watch"
ANSWER_S = 30.0


def history_folder(state_dir: Path, name: str) -> Path:
    return state_dir / f"{name}.history"


def request_file(state_dir: Path, name: str) -> Path:
    return state_dir / f"{name}.erase"


def remove_folder(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder)


def sensors_in(state_dir: Path) -> list[str]:
    """A sensor is known by its lock file, so nothing else in the folder is ever taken for one."""
    paths = set(state_dir.iterdir()) if state_dir.exists() else set()
    return sorted(
        path.stem
        for path in paths
        if path.suffix == ".lock"
        and {path.with_suffix(".sqlite"), path.with_suffix(".history")} & paths
    )


def watch_logs(state_dir: Path) -> Iterator[Path]:
    return (state_dir / WATCH_FOLDER).glob("log*.csv")


def erase(state_dir: Path, name: str) -> None:
    """Open alarms, alarms not yet sent, and settings stay."""
    try:
        store = Store(state_dir, name)
    except SettingsError:
        _ask_service(request_file(state_dir, name))
    else:
        with contextlib.closing(store):
            store.forget()
        if store.problem:
            raise RadarharError(store.problem)
    remove_folder(history_folder(state_dir, name))


def _ask_service(request: Path) -> None:
    request.touch()
    deadline_s = time.monotonic() + ANSWER_S
    while request.exists():
        if time.monotonic() > deadline_s:
            request.unlink(missing_ok=True)
            raise RadarharError(
                f"the sensor {request.stem} does not answer. Stop it, and try again"
            )
        time.sleep(0.1)
