"""CSV as people and spreadsheets save it: the one reader for signals, indexes and labels."""

import csv
import gzip
import io
import itertools
import math
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarhar.errors import RecordingError
from radarhar.files import replace_file
from radarhar.stream import Floats

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_LINE_CHARS = 10_000
BLOCK_CHARS = 400_000
MAX_NUMBER = 1e15  # beyond any clock or converter, and far from overflow
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")


@dataclass(frozen=True)
class Row:
    """One line of a table, which can name itself in an error."""

    path: Path
    line: int
    cells: dict[str, str]

    def error(self, cause: str) -> RecordingError:
        return RecordingError(f"{self.path}, line {self.line}: {cause}")

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        """The cell's value, with a decimal point or comma. A blank cell is NaN."""
        text = self.text(column)
        if (grouped := _GROUPED.fullmatch(text)) and self._has_decimal(grouped[1] == ","):
            raise self.error(
                f"{column} is {text!r}, beside numbers with another decimal mark. "
                "Write numbers without a thousands separator"
            )
        try:
            value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-") or "nan")
        except ValueError:
            value = math.inf
        if abs(value) > MAX_NUMBER:
            raise self.error(f"{column} is {text!r}, which is not a plain number")
        return value

    def _has_decimal(self, point: bool) -> bool:
        number = r"-?\d+\.\d+" if point else r"-?\d+,\d+"
        return any(re.fullmatch(number, cell) for cell in self.cells.values())


def folded(text: str) -> str:
    """One spelling, whatever the letter case, and however the keyboard made its accents."""
    return unicodedata.normalize("NFKC", text).casefold()


def as_name(text: str) -> str:
    """The spelling that column and activity names are compared in: 'Sit down' is 'sit_down'."""
    return re.sub(r"[\W_]+", "_", folded(text)).strip("_")


class _Table:
    def __init__(self, path: Path, text: io.TextIOBase, required: Sequence[str]) -> None:
        self.path = path
        self.line = 0
        self._text = text
        self.lines = self._bounded()
        for line in itertools.islice(self.lines, MAX_TITLE_LINES):
            for self.separator in SEPARATORS:
                cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
                self.columns = [as_name(cell) for cell in cells]
                if set(required) <= set(self.columns):
                    named = [column for column in self.columns if column]
                    if len(named) > len(set(named)):
                        raise RecordingError(f"{path}: the header names a column twice")
                    return
        cause = "it has no header with the columns " + ", ".join(required)
        raise RecordingError(f"{path}: {cause if self.line else 'the file is empty'}")

    def _bounded(self) -> Iterator[str]:
        while line := self._text.readline(MAX_LINE_CHARS):
            self._count([line])
            yield line

    def block(self) -> str:
        """The next whole lines."""
        text = self._text.read(BLOCK_CHARS) + self._text.readline(MAX_LINE_CHARS)
        self._count(text.splitlines())
        return text

    def _count(self, lines: list[str]) -> None:
        if max(map(len, lines), default=0) >= MAX_LINE_CHARS:
            line = self.line + 1 + lines.index(max(lines, key=len))
            raise RecordingError(
                f"{self.path}, line {line}: longer than {MAX_LINE_CHARS} characters"
            )
        self.line += len(lines)

    def _is_header(self, cells: list[str]) -> bool:
        return len(cells) == len(self.columns) and all(
            as_name(cell) == column for cell, column in zip(cells, self.columns, strict=True)
        )

    def rows(self, lines: Iterator[str], after_line: int) -> Iterator[Row]:
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if not any(cells) or self._is_header(cells):  # files may be joined end to end
                continue
            row = Row(
                self.path,
                after_line + reader.line_num,
                dict(zip(self.columns, cells, strict=False)),
            )
            if any(cells[len(self.columns) :]):
                raise row.error("more cells than the header has. Quote any that hold the separator")
            yield row


@contextmanager
def _open(path: Path, required: Sequence[str]) -> Iterator[_Table]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as text:
            yield _Table(path, text, required)
    except UnicodeDecodeError:
        raise RecordingError(f"{path}: not UTF-8 text. Save it as 'CSV UTF-8'") from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise RecordingError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_header(path: Path, required: Sequence[str]) -> list[str]:
    with _open(path, required) as table:
        return table.columns


def read_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    with _open(path, required) as table:
        yield from table.rows(table.lines, table.line)


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(text := io.StringIO()).writerows(rows)
    replace_file(path, text.getvalue().encode())


def read_numbers(path: Path, columns: Sequence[str], required: Sequence[str]) -> Iterator[Floats]:
    """Blocks of [rows, columns]. Blank cells and absent columns are NaN, but never the first."""
    with _open(path, required) as table:
        present = [column in table.columns for column in columns]
        places = [table.columns.index(column) for column in itertools.compress(columns, present)]
        while text := table.block():
            plain = _plain_numbers(text, table)
            if plain is None or np.isnan(plain[:, places[0]]).any():
                lines = text.splitlines()
                rows = table.rows(iter(lines), table.line - len(lines))
                block = np.array([_numbers(row, columns) for row in rows])
            else:
                block = np.full((len(plain), len(columns)), np.nan)
                block[:, present] = plain[:, places]
            if len(block):
                yield block


def _numbers(row: Row, columns: Sequence[str]) -> list[float]:
    values = [row.number(column) for column in columns]
    if math.isnan(values[0]):
        raise row.error(f"the row has no {columns[0]}")
    return values


def _plain_numbers(text: str, table: _Table) -> Floats | None:
    """NumPy's parser, ten times as fast, for a block of nothing but finite numbers and blanks."""
    if text.isspace():
        return None
    mark = table.separator
    if mark != "," and "." not in text:
        text = text.replace(",", ".")
    for after in (mark, mark, "\n"):  # twice, as blanks side by side share their separators
        text = text.replace(mark + after, f"{mark}nan{after}")
    try:
        block = np.loadtxt(text.splitlines(), delimiter=mark, comments=None, quotechar='"', ndmin=2)
    except ValueError:
        return None
    plain = block.shape[1] == len(table.columns) and not (np.abs(block) > MAX_NUMBER).any()
    return block if plain else None
