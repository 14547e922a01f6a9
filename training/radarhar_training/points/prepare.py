"""Lays the public point-cloud sets out as the shipped recipe learns from them."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radarhar.recordings import open_recording
from radarhar.recordings.dataset import INDEX, Entry, read_index, write_index
from radarhar.recordings.points import write_points_csv
from radarhar.settings import RadarSettings
from radarhar.stream import Frame, Gap
from radarhar_training.points import radhar

AS_THEY_ARE = ("mmgait", "mars", "kirti")
IN_PARTS = ("kano", "wudao")  # one recording of each activity: only a part of it can be held out
PARTS = 6


def prepare(data: Path, out: Path) -> list[Path]:
    """The dataset folders to train on. Those that are already in `out` are kept."""
    made = {f"{name}-parts": _parts(data / name, out / f"{name}-parts") for name in IN_PARTS}
    made["radhar-train"] = _radhar(data / "radhar.tar.xz", out / "radhar-train")
    for name, entries in made.items():
        if not (out / name / INDEX).exists():
            (out / name).mkdir(parents=True, exist_ok=True)
            write_index(out / name, list(entries))
    return [out / name for name in made] + [data / name for name in AS_THEY_ARE]


def _parts(source: Path, folder: Path) -> Iterator[Entry]:
    for entry in read_index(source):
        chunks = list(open_recording(entry.path, entry.settings).chunks())
        ends_s = np.cumsum([chunk.seconds for chunk in chunks if isinstance(chunk, Frame | Gap)])
        cuts = ends_s.searchsorted(np.linspace(0, ends_s[-1], PARTS + 1))
        for number, (first, last) in enumerate(itertools.pairwise(cuts), 1):
            name = f"{entry.path.name.partition('.')[0]}-{number}"
            write_points_csv(folder / f"{name}.csv", chunks[first:last])
            yield dataclasses.replace(entry, path=folder / f"{name}.csv", subject="")


def _radhar(source: Path, folder: Path) -> Iterator[Entry]:
    """Its exercises show what is not a fall. Its walkers turn every step or two."""
    for number, take in enumerate(radhar.read_radhar(source)):
        if not take.test:
            path = folder / f"{take.activity}-{number:03}.csv"
            write_points_csv(path, (Frame(points, radhar.FRAME_S) for points in take.frames))
            note = "pacing" if take.activity == "walk" else "exercise"
            yield Entry(path=path, note=note, settings=RadarSettings(height_m=radhar.HEIGHT_M))
