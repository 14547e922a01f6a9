"""RadHAR, in its authors' format: Train and Test folders of activities, each file a ROS dump."""

import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from radarhar.errors import RecordingError
from radarhar.stream import Floats

HEIGHT_M = 1.3  # of its tripod, from the paper
FRAME_S = 1 / 30
_POINT = re.compile(
    rb" secs: *(\d+)\s+nsecs: *(\d+)\s+frame_id:.*\s+point_id: (\d+)\s+x: (\S+)\s+y: (\S+)\s+"
    rb"z: (\S+)\s+range:.*\s+velocity: (\S+)\s+doppler_bin:.*\s+bearing:.*\s+intensity: (\S+)"
)


@dataclass(frozen=True)
class Take:
    name: str
    activity: str
    test: bool  # it is in the Test folder
    start_s: float  # Unix time
    frames: list[Floats]  # each [points, POINT_COLUMNS], in our axes


def read_radhar(source: Path) -> Iterator[Take]:
    """From the unpacked folder, or its archive."""
    found = False
    for name, text in _files(source):
        *_, split, activity, _ = ("", "", *name.parts)
        if split.casefold() in ("train", "test"):
            found = True
            yield _take(name, text, activity, split.casefold() == "test")
    if not found:
        raise RecordingError(f"{source}: not RadHAR, as it has no Train/ACTIVITY/NAME.txt files")


def _files(source: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    try:
        if source.is_dir():
            for path in sorted(source.rglob("*.txt")):
                yield PurePosixPath(path.as_posix()), path.read_bytes()
            return
        with tarfile.open(source, "r|*") as archive:
            for member in archive:
                if member.name.endswith(".txt") and (file := archive.extractfile(member)):
                    yield PurePosixPath(member.name), file.read()
    except (OSError, tarfile.TarError, EOFError) as error:
        raise RecordingError(f"{source}: {getattr(error, 'strerror', None) or error}") from None


def _take(name: PurePosixPath, text: bytes, activity: str, test: bool) -> Take:
    try:
        seconds, _, number, ahead, left, up, speed, level = np.array(_POINT.findall(text), float).T
    except ValueError:
        raise RecordingError(f"{name}: no points in RadHAR's format") from None
    points = np.column_stack([-left, ahead, up, speed, level])
    frames = np.split(points, np.flatnonzero(number[1:] == 0) + 1)
    return Take(name.stem, activity, test, float(seconds[0]), frames)
