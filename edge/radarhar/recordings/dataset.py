"""Dataset folders: `index.csv`, the recordings that it lists, and their label files."""

import dataclasses
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from radarhar.errors import RecordingError, SettingsError
from radarhar.recordings.tables import Row, as_name, folded, read_rows, write_rows
from radarhar.settings import RadarSettings

INDEX = "index.csv"
_SPAN_COLUMNS = ("start_s", "end_s", "activity")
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
        for row in read_rows(self.labels_path, _SPAN_COLUMNS):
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
        rows = [(f"{span.start_s:.2f}", f"{span.end_s:.2f}", span.activity) for span in spans]
        write_rows(self.labels_path, [_SPAN_COLUMNS, *rows])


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
    _write_cells(folder, [_cells(folder, entry) for entry in entries])


def add_to_index(folder: Path, entry: Entry) -> None:
    """The rows that are there keep every cell, in columns of the user's own too."""
    rows = read_rows(folder / INDEX, ["file"]) if (folder / INDEX).exists() else []
    _write_cells(folder, [*(row.cells for row in rows), _cells(folder, entry)])


def _cells(folder: Path, entry: Entry) -> dict[str, Any]:
    return {
        "file": entry.path.relative_to(folder).as_posix(),
        "subject": entry.subject,
        "activity": entry.activity,
        "simulated": entry.simulated,
        "note": entry.note,
        **{key: getattr(entry.settings, key) for key in _COLUMNS},
    }


def _write_cells(folder: Path, rows: list[dict[str, Any]]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    write_rows(folder / INDEX, [columns, *([row.get(key) for key in columns] for row in rows)])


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
