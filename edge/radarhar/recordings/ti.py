"""TI's own files: raw bytes from the data port, and the visualizer's `replay_N.json`."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from radarhar.drivers.ti_decoder import TiDecoder
from radarhar.drivers.ti_protocol import Packet
from radarhar.errors import RecordingError
from radarhar.recordings.points import timed
from radarhar.settings import RadarSettings
from radarhar.stream import DOPPLER, POINT_COLUMNS, SNR, Chunk, Floats, Frame, Gap, Y, Z
from radarhar.ti_config import BoardConfig, parse_config, read_config

BLOCK_BYTES = 65_536
MAX_LOG_BYTES = 50_000_000  # the visualizer starts a new file every 100 frames


def capture_packets(
    path: Path, settings: RadarSettings, *, live: bool = False
) -> Iterator[tuple[Packet, list[Frame | Gap]]]:
    decoder = TiDecoder(read_config(settings.cfg), live=live)
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            yield from decoder.decode(block)
    if not decoder.counters.frames:
        raise RecordingError(
            f"{path}: no whole frame of TI's out-of-box or people-tracking firmware is in it"
        )


def read_capture(path: Path, settings: RadarSettings) -> Iterator[Chunk]:
    return (chunk for _, chunks in capture_packets(path, settings) for chunk in chunks)


class _Frame(msgspec.Struct, rename="camel"):
    point_cloud: list[list[float | None]] = []
    track_data: list[list[float | None]] = []  # each an id, then x, y and z


class _Entry(msgspec.Struct, rename="camel"):
    timestamp: float  # milliseconds
    frame_data: _Frame


class _Log(msgspec.Struct):
    cfg: list[str]
    data: list[_Entry]
    demo: str = ""


def _read_log(path: Path) -> tuple[_Log, BoardConfig]:
    if path.stat().st_size > MAX_LOG_BYTES:
        raise RecordingError(f"{path}: over {MAX_LOG_BYTES // 10**6} MB, too large for a log")
    try:
        text = path.read_text(encoding="utf-8-sig")  # from Python, so it may hold NaN
        log = msgspec.convert(json.loads(text, parse_constant=lambda _: None), _Log)
    except (ValueError, RecursionError) as error:
        raise RecordingError(f"{path}: not a log of TI's visualizer: {error}") from None
    return log, parse_config(log.cfg, str(path)) if log.cfg else BoardConfig()


def log_config(path: Path) -> BoardConfig:
    return _read_log(path)[1]


def read_log(path: Path, settings: RadarSettings) -> Iterator[Chunk]:
    """The visualizer turns each frame into the room's axes in place, as it draws it.

    It saves the file before it draws the last frame, so that one alone is as the board sent it.
    """
    log, config = _read_log(path)
    frames, tracks = [], []
    for entry in log.data:
        points = _columns(path, entry.frame_data.point_cloud, 0)
        tracks.append(_columns(path, entry.frame_data.track_data, 1))
        if "tracking" in log.demo.casefold():
            points[:, SNR] = 10 * np.log10(np.maximum(points[:, SNR], 1))
        if entry is not log.data[-1]:
            _to_sensor_axes(points, config)
            _to_sensor_axes(tracks[-1], config)
        frames.append((entry.timestamp / 1000, points))
    for chunk in timed(path, frames):
        yield replace(chunk, tracks=tracks.pop(0)) if isinstance(chunk, Frame) else chunk


def _columns(path: Path, rows: list[list[float | None]], first: int) -> Floats:
    end = first + len(POINT_COLUMNS)
    if any(len(row) < end for row in rows):
        raise RecordingError(f"{path}: a point or a track has fewer than {end} values")
    return np.array([row[first:end] for row in rows], float).reshape(-1, len(POINT_COLUMNS))


def _to_sensor_axes(points: Floats, config: BoardConfig) -> None:
    tilt = math.radians(config.tilt_deg or 0)
    points[:, Z] -= config.height_m or 0
    turn = [[math.cos(tilt), math.sin(tilt)], [-math.sin(tilt), math.cos(tilt)]]
    points[:, Y:DOPPLER] = points[:, Y:DOPPLER] @ turn
