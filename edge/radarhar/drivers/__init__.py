"""Drivers: a live board in, the stream out. Each kind of radar is the module of its name."""

import importlib
from dataclasses import dataclass
from typing import Protocol

from radarhar.errors import SettingsError
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk

# Each kind of radar, and the sensor (front end and model) that it needs.
KINDS = {"sampler": "doppler", "kld7": "doppler", "soundcard": "doppler", "ti": "points"}
RESTART_GAP_S = 0.4  # after a cut of unknown length: enough for the pipeline to start afresh


@dataclass
class Counters:
    """Totals since the driver started. They are published as the sensor's health."""

    frames: int = 0
    lost_frames: int = 0
    bad_frames: int = 0  # failed a check
    junk_bytes: int = 0
    overruns: int = 0  # lost on the board itself
    samples: int = 0
    clipped_samples: int = 0
    reconnects: int = 0


class Driver(Protocol):
    counters: Counters
    problem: str | None  # why no data is coming, in words for the user

    def read(self) -> list[Chunk]:
        """What has arrived. It waits a fraction of a second at most, and survives an unplug.

        Time without data comes as gaps, so the stream's clock never stops.
        """

    def close(self) -> None: ...


def open_driver(kind: str, port: str, radar: RadarSettings) -> Driver:
    if kind not in KINDS:
        raise SettingsError(f"radar is {kind!r}: choose from {', '.join(KINDS)}")
    driver: Driver = importlib.import_module(f"{__name__}.{kind}").connect(port, radar)
    return driver
