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


def emulate(kind: str, recording: Recording, playback: Playback) -> None:
    """Returns when the recording has been played, or `playback.stop` is set."""
    if recording.sensor != KINDS[kind]:
        raise RecordingError(
            f"{recording.path}: a {kind} board cannot play {recording.sensor} data"
        )
    importlib.import_module(f"{__name__}.{kind}").play(recording, playback)
