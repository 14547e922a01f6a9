"""Saves a live stream into a dataset folder, so that whenever it is cut off, it can be read."""

import io
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile
import soxr

from radarhar.errors import RecordingError
from radarhar.frontend.doppler import SPEEDS_MPS
from radarhar.frontend.points.mounting import Room
from radarhar.frontend.rescale import PASSBAND
from radarhar.recordings.iq import SIMULATED
from radarhar.recordings.points import csv_header, csv_rows
from radarhar.settings import RadarSettings
from radarhar.stream import (
    FULL_SCALE,
    HZ_PER_MPS,
    RATE_HZ,
    Band,
    Chunk,
    Frame,
    duration_s,
)
from radarhar.ti_config import with_mounting

SUFFIXES = {"doppler": ".wav", "points": ".csv"}
MAX_WAV_BYTES = 2**32
FREE_BYTES = 50_000_000  # of the disk are left for the system


def saved_settings(sensor: str, radar: RadarSettings) -> RadarSettings:
    """What the index must say. A driver has applied the carrier, `invert` and the .cfg already."""
    if sensor == "doppler":
        return RadarSettings()
    mounted = with_mounting(radar)
    return RadarSettings(height_m=mounted.height_m, tilt_deg=mounted.tilt_deg or 0.0)


def check_disk(folder: Path) -> None:
    if shutil.disk_usage(folder).free < FREE_BYTES:
        raise RecordingError(f"the disk of {folder} is nearly full")


def _append(path: Path, content: bytes) -> int:
    """All of it or none, as half a row would read as a wrong one. Returns the new size."""
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        if file.write(content) != len(content):
            file.truncate(size)
            raise RecordingError(f"{path} cannot be written. Is the disk full?")
        os.fsync(file.fileno())
    return size + len(content)


class IqWriter:
    """A gap holds the last sample, which reads as no data.

    libsndfile finishes a header only on closing, and cannot reopen a file with a comment. So it
    makes the header, and the samples are added here.
    """

    def __init__(self, path: Path, band: Band | None, *, simulated: bool) -> None:
        rate_hz, self._resampler = RATE_HZ, None
        if band and band.top_speed_mps < SPEEDS_MPS[-1]:  # a WAV's rate is all that tells its band
            rate_hz = round(2 * band.top_speed_mps * HZ_PER_MPS / PASSBAND)
            self._resampler = soxr.ResampleStream(RATE_HZ, rate_hz, 2, "float64", "VHQ")
        header = io.BytesIO()
        with soundfile.SoundFile(header, "w", rate_hz, 2, "PCM_24", format="WAV") as sound:
            if simulated:
                sound.comment = SIMULATED
        self._path, self._header_bytes = path, path.write_bytes(header.getvalue())
        self._last = np.zeros((1, 2))
        self._time_s, self._samples = 0.0, 0

    def append(self, chunks: Iterable[Chunk]) -> None:
        content = b"".join(map(self._encoded, chunks))
        if self._path.stat().st_size + len(content) >= MAX_WAV_BYTES:
            raise RecordingError(f"{self._path} has reached 4 GB, all that a WAV file holds")
        size = _append(self._path, content)
        with self._path.open("r+b") as file:
            for at in (4, self._header_bytes - 4):  # the lengths of the file, and of its data
                file.seek(at)
                file.write((size - at - 4).to_bytes(4, "little"))
            file.flush()
            os.fsync(file.fileno())

    def _encoded(self, chunk: Chunk) -> bytes:
        self._time_s += duration_s(chunk)
        if isinstance(chunk, np.ndarray):
            iq = chunk.astype(float)
        else:
            iq = self._last.repeat(max(0, round(self._time_s * RATE_HZ) - self._samples), axis=0)
        if len(iq):
            self._last, self._samples = iq[-1:], self._samples + len(iq)
        if self._resampler:
            iq = self._resampler.resample_chunk(np.ascontiguousarray(iq))
        counts = np.rint(iq).clip(-FULL_SCALE, FULL_SCALE).astype("<i4").reshape(-1, 1)
        return counts.view(np.uint8)[:, :3].tobytes()


class PointWriter:
    """An index cannot name areas to ignore, so their points are left out."""

    def __init__(self, path: Path, radar: RadarSettings, *, simulated: bool) -> None:
        self._path, self._time_s = path, 0.0
        self._room = Room(radar) if radar.ignore else None
        path.write_text(csv_header(simulated=simulated), encoding="utf-8")

    def append(self, chunks: Iterable[Chunk]) -> None:
        rows = []
        for chunk in chunks:
            if isinstance(chunk, Frame):
                points = self._room.place(chunk.points)[0] if self._room else chunk.points
                rows.append(csv_rows(self._time_s, points))
            elif not self._time_s:  # a file's clock starts at its first row
                rows.append(csv_rows(self._time_s, np.zeros(0)))
            self._time_s += duration_s(chunk)
        _append(self._path, "".join(rows).encode())


def open_writer(
    path: Path, radar: RadarSettings, band: Band | None, *, simulated: bool
) -> IqWriter | PointWriter:
    """Each `append` is on the disk, in a whole file, when it returns."""
    if path.suffix == SUFFIXES["doppler"]:
        return IqWriter(path, band, simulated=simulated)
    return PointWriter(path, radar, simulated=simulated)
