"""Emulated boards: a recording played in a board's own protocol, on a pseudo-terminal.

Each kind of radar is the module of its name, with a function `play`.
"""

import importlib
import threading
from dataclasses import dataclass, field
from pathlib import Path

from radarhar.drivers import KINDS
from radarhar.errors import RecordingError
from radarhar.recordings import Recording


@dataclass(frozen=True, kw_only=True)
class Playback:
    link: Path  # where the pseudo-terminal appears
    speed: float = 1.0
    loop: bool = False
    stop: threading.Event = field(default_factory=threading.Event)


def check(kind: str, recording: Recording) -> None:
    """Refuse a recording that this board cannot play."""
    if recording.sensor != KINDS[kind]:
        fitting = " or ".join(name for name, sensor in KINDS.items() if sensor == recording.sensor)
        raise RecordingError(
            f"{recording.path}: a {kind} board cannot play {recording.sensor} data. "
            f"Use --radar {fitting}"
        )


def emulate(kind: str, recording: Recording, playback: Playback) -> None:
    """Returns when the recording has been played, or `playback.stop` is set."""
    check(kind, recording)
    importlib.import_module(f"{__name__}.{kind}").play(recording, playback)
