"""A recording's events as lines of text: a timeline to read, JSON lines, or CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from radarhar.events import Bin, Event, Fall
from radarhar.stream import BIN_S

CSV_COLUMNS = ("file", "type", "t", "activity", "confidence", "present", "stage", "simulated")


def _record(name: str, event: Event, simulated: bool) -> dict[str, Any]:
    record: dict[str, Any] = {"file": name, "type": "fall" if isinstance(event, Fall) else "bin"}
    record["t"] = round(event.time_s, 1)
    if isinstance(event, Fall):
        record["stage"] = event.stage.value
    else:
        record["activity"] = event.activity
        record["confidence"] = event.confidence and round(event.confidence, 3)
        record["present"] = event.present
    if simulated:
        record["simulated"] = True
    return record


def jsonl_lines(name: str, events: Iterable[Event], *, simulated: bool) -> Iterator[str]:
    return (json.dumps(_record(name, event, simulated)) for event in events)


def csv_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe, and stays text."""
    if isinstance(value, bool):
        return str(value).lower()
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky else value


def csv_lines(name: str, events: Iterable[Event], *, simulated: bool) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for event in events:
        record = _record(name, event, simulated)
        line.seek(0)
        line.truncate()
        writer.writerow([csv_cell(record.get(column)) for column in CSV_COLUMNS])
        yield line.getvalue().removesuffix("\r\n")


def clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}".removeprefix("0:")


def timeline_lines(name: str, events: Iterable[Event], *, simulated: bool) -> Iterator[str]:
    """A line for each spell of one activity and each stage of a fall, in order of time."""
    heading = [f"{name} (simulated)" if simulated else name]
    first: Bin | None = None
    falls: list[Fall] = []
    count, total = 0, 0.0

    def spell(until_s: float) -> Iterator[str]:
        if first:
            yield from heading
            heading.clear()
            sure = f"{total / count:4.0%}" if first.activity else ""
            span = f"{clock(first.time_s)} - {clock(first.time_s + count * BIN_S)}"
            yield f"  {span}  {first.activity or '(no data)':<9} {sure}".rstrip()
        while falls and falls[0].time_s < until_s:
            fall = falls.pop(0)
            yield f"  {clock(fall.time_s):<17}  ** FALL {fall.stage.upper()} **"

    for event in events:
        if isinstance(event, Fall):
            falls.append(event)
            continue
        if not first or event.activity != first.activity:
            yield from spell(event.time_s)
            first, count, total = event, 0, 0.0
        count, total = count + 1, total + (event.confidence or 0)
    yield from spell(float("inf"))


FORMATS = {"timeline": timeline_lines, "jsonl": jsonl_lines, "csv": csv_lines}
