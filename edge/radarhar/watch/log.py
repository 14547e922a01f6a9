"""The CSV log of alarms, faults and outages. What people do all day stays out of it."""

import csv
import io
import os
from pathlib import Path

from radarhar.outputs.text import csv_cell
from radarhar.service.messages import timestamp

HEADER = b"time,sensor,event,detail,alarm_id,sensor_time,simulated\r\n"
MAX_BYTES = 10_000_000  # of each of the two files


class Log:
    def __init__(self, folder: Path) -> None:
        self.problem: str | None = None
        self._older, self._path = folder / "log-older.csv", folder / "log.csv"

    def add(self, *cells: object) -> None:
        """The cells that follow the time. No fault of the disk stops the watch."""
        line = io.StringIO()
        csv.writer(line).writerow([timestamp(), *map(csv_cell, cells)])
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write((b"" if file.tell() else HEADER) + line.getvalue().encode())
                full = file.tell() > MAX_BYTES
            if full:
                self._path.replace(self._older)
            self.problem = None
        except OSError as error:
            self.problem = f"the log {self._path} cannot be written: {error.strerror}"

    def export(self) -> bytes:
        paths = filter(os.path.exists, (self._older, self._path))
        return HEADER + b"".join(path.read_bytes().removeprefix(HEADER) for path in paths)
