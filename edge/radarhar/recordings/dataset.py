"""Dataset folders: `index.csv`, the recordings that it lists, and their label files."""

import csv
import dataclasses
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from radarhar.errors import RecordingError, SettingsError
from radarhar.recordings.tables import Row, as_name, folded, read_rows
from radarhar.settings import RadarSettings

INDEX = "index.csv"
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float
    activity: str


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A recording, and what its dataset says of it."""

    path: Path
    subject: str = ""
    activity: str = ""  # blank: no one activity, and no fall
    note: str = ""
    simulated: bool = False
    settings: RadarSettings = RadarSettings()

    @property
    def labels_path(self) -> Path:
        return self.path.with_name(self.path.name + ".labels.csv")

    def spans(self) -> list[Span]:
        """The labelled spans in order of time; none if there is no label file."""
        if not self.labels_path.exists():
            return []
        spans = []
        for row in read_rows(self.labels_path, ["start_s", "end_s", "activity"]):
            span = Span(row.number("start_s"), row.number("end_s"), as_name(row.text("activity")))
            if not 0 <= span.start_s < span.end_s:
                raise row.error("a span needs start_s of 0 or more, and end_s after it")
            spans.append(span)
        spans.sort(key=lambda span: span.start_s)
        for one, other in itertools.pairwise(spans):
            if other.start_s < one.end_s and other.activity != one.activity:
                raise RecordingError(
                    f"{self.labels_path}: {one.activity} and {other.activity} overlap "
                    f"at {other.start_s:g} s"
                )
        return spans

    def write_spans(self, spans: Iterable[Span]) -> None:
        with self.labels_path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["start_s", "end_s", "activity"])
            writer.writerows((f"{s.start_s:.2f}", f"{s.end_s:.2f}", s.activity) for s in spans)


def read_index(folder: Path, defaults: RadarSettings | None = None) -> list[Entry]:
    """The folder's recordings. Settings in the index win over the defaults."""
    if not (folder / INDEX).is_file():
        raise RecordingError(
            f"{folder}: not a dataset folder, as it has no {INDEX}. Add one, or name its files"
        )
    entries = [
        _entry(row, defaults or RadarSettings()) for row in read_rows(folder / INDEX, ["file"])
    ]
    if not entries:
        raise RecordingError(f"{folder / INDEX}: it lists no recordings")
    return entries


def write_index(folder: Path, entries: Iterable[Entry]) -> None:
    rows = [
        {
            "file": entry.path.relative_to(folder).as_posix(),
            "subject": entry.subject,
            "activity": entry.activity,
            "simulated": entry.simulated,
            "note": entry.note,
            **{key: value for key, value in vars(entry.settings).items() if key in _COLUMNS},
        }
        for entry in entries
    ]
    with (folder / INDEX).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _yes_or_no(row: Row, column: str) -> bool:
    answer = _YES_NO.get(row.text(column).casefold() or "no")
    if answer is None:
        raise row.error(f"{column} is {row.text(column)!r}: write true or false")
    return answer


def _number(row: Row, column: str) -> float:
    if math.isnan(value := row.number(column)):
        raise row.error(f"{column} is not a number")
    return value


def _cfg(row: Row, column: str) -> str:
    """A file beside the index, or else a shipped profile's name."""
    path = row.path.parent / row.text(column).replace("\\", "/")
    return str(path) if path.suffix or path.exists() else row.text(column)


_COLUMNS = {
    "carrier_ghz": _number,
    "invert": _yes_or_no,
    "height_m": _number,
    "tilt_deg": _number,
    "cfg": _cfg,
}


def _entry(row: Row, defaults: RadarSettings) -> Entry:
    if not row.text("file"):
        raise row.error("no file is named")
    given: dict[str, Any] = {key: read(row, key) for key, read in _COLUMNS.items() if row.text(key)}
    try:
        settings = dataclasses.replace(defaults, **given)
    except SettingsError as error:
        raise row.error(str(error)) from None
    return Entry(
        path=row.path.parent / row.text("file").replace("\\", "/"),
        subject=folded(row.text("subject")),
        activity=as_name(row.text("activity")),
        note=row.text("note"),
        simulated=_yes_or_no(row, "simulated"),
        settings=settings,
    )
