"""Point clouds as CSV: `time_s,x_m,y_m,z_m,doppler_mps,snr_db`, a row for each point."""

import gzip
import statistics
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from radarhar.errors import RecordingError
from radarhar.recordings.iq import MAX_GAP_S, SIMULATED
from radarhar.recordings.tables import read_numbers
from radarhar.settings import RadarSettings
from radarhar.stream import POINT_COLUMNS, Chunk, Floats, Frame, Gap, Y, duration_s

REQUIRED = ("time_s", "y_m")
USUAL_FRAME_S = 0.1
SLOWEST_FRAME_S = 1.05  # a longer step is always lost data
LOST_FRAMES = 2.5  # and so is a step this many times the usual one
MAX_FRAME_POINTS = 100_000
MAX_MEDIAN_M = 30  # no room is this long, so the unit is wrong


def read_points_csv(path: Path, settings: RadarSettings) -> Iterator[Chunk]:
    return timed(path, _frames(path))


def _frames(path: Path) -> Iterator[tuple[float, Floats]]:
    held: Floats = np.zeros((0, 1 + len(POINT_COLUMNS)))
    for block in read_numbers(path, ("time_s", *POINT_COLUMNS), REQUIRED):
        block = np.concatenate([held, block])
        starts = [0, *(np.flatnonzero(np.diff(block[:, 0])) + 1).tolist()]
        held = block[starts[-1] :]
        if len(held) > MAX_FRAME_POINTS:
            raise RecordingError(f"{path}: over {MAX_FRAME_POINTS} points share one time_s")
        real = ~np.isnan(block[:, 1 + Y])
        if real.any() and np.median(np.abs(block[real, 1 + Y])) > MAX_MEDIAN_M:
            raise RecordingError(
                f"{path}: most points are over {MAX_MEDIAN_M} m away. Is y_m in metres?"
            )
        points, before = block[real, 1:], (real.cumsum() - real)[starts].tolist()
        for time_s, first, last in zip(block[starts, 0].tolist(), before, before[1:], strict=False):
            yield time_s, points[first:last]
    if len(held):
        yield float(held[0, 0]), held[~np.isnan(held[:, 1 + Y]), 1:]


def timed(path: Path, frames: Iterable[tuple[float, Floats]]) -> Iterator[Chunk]:
    """The stream for frames that carry their own times. It starts at the first."""
    steps = deque[float](maxlen=15)
    last: tuple[float, Floats] | None = None
    usual_s, fastest_s = USUAL_FRAME_S, SLOWEST_FRAME_S
    for frame in frames:
        if last:
            step_s = round(frame[0], 6) - round(last[0], 6)
            if not 0 <= step_s <= MAX_GAP_S:
                raise RecordingError(
                    f"{path}: the time goes backwards, or leaps over a day, at {frame[0]:g}"
                )
            steps.append(step_s)
            fastest_s = min(fastest_s, step_s)
            if len(steps) == steps.maxlen and fastest_s >= SLOWEST_FRAME_S:
                raise RecordingError(f"{path}: under one frame a second. Is time_s in seconds?")
            usual_s = min(statistics.median_low(steps), SLOWEST_FRAME_S)
            lost = step_s > min(LOST_FRAMES * usual_s, SLOWEST_FRAME_S)
            yield Frame(last[1], usual_s if lost else step_s)
            if lost:
                yield Gap(step_s - usual_s)
        last = frame
    if last is None:
        raise RecordingError(f"{path}: the recording holds no frames")
    yield Frame(last[1], usual_s)


def csv_header(*, simulated: bool) -> str:
    return f"# {SIMULATED}\n" * simulated + ",".join(("time_s", *POINT_COLUMNS)) + "\n"


def csv_rows(time_s: float, points: Floats) -> str:
    """One frame. What was not measured is blank."""
    finite = np.where(np.isinf(points), np.nan, points).tolist() or [[np.nan] * len(POINT_COLUMNS)]
    return "".join(
        f"{time_s:.4f},{x:.3f},{y:.3f},{z:.3f},{speed:.3f},{snr:.1f}\n"
        for x, y, z, speed, snr in finite
    ).replace("nan", "")


def write_points_csv(path: Path, chunks: Iterable[Chunk], *, simulated: bool = False) -> None:
    """Gzipped if the name ends in `.gz`."""
    time_s = 0.0
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding="utf-8") as file:
        file.write(csv_header(simulated=simulated))
        for chunk in chunks:
            if isinstance(chunk, Frame):
                file.write(csv_rows(time_s, chunk.points))
            time_s += duration_s(chunk)


def is_simulated_csv(path: Path) -> bool:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        return SIMULATED.encode() in file.readline(100)
