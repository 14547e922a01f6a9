"""The board in a terminal: a whole screen, or a line for each change where the output is a pipe."""

import contextlib
import os
import select
import shutil
import sys
import termios
import tty
from collections import Counter
from collections.abc import Callable, Iterator

import click

from radarhar.watch.board import STATUSES, Row
from radarhar.watch.watcher import Watcher

_COLOURS = {"alarm": "bright_red", "blind": "yellow", "offline": "magenta", "inactive": "yellow"}
Show = Callable[[list[Row]], None]


def last_movement(row: Row, now_s: float) -> str:
    if row.moved_s is None:
        return "now" if row.moving else "not seen"
    seconds = max(0, now_s - row.moved_s)
    size, unit = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 else (1, "s")
    return f"{seconds // size:.0f} {unit} ago"


def line(row: Row, now_s: float) -> str:
    detail = f"{row.detail} (simulated)" if row.simulated else row.detail
    return f"{row.status.upper():<9}{row.key:<24} {last_movement(row, now_s):<14}{detail}"


def lines(watcher: Watcher) -> Show:
    problem: str | None = "connecting"

    def show(changed: list[Row]) -> None:
        nonlocal problem
        if problem != (problem := watcher.snapshot.problem):
            click.echo(f"PROBLEM  {problem}" if problem else "Watching")
        for row in changed:
            click.echo(line(row, watcher.snapshot.at_s))

    return show


class Screen:
    """Each alarm keeps its number, so a list that moves under the typist does no harm."""

    def __init__(self, watcher: Watcher, title: str) -> None:
        self._watcher, self._title = watcher, title
        self._numbers: dict[tuple[str, str | None], int] = {}
        self._typed = self._answer = self._drawn = ""
        self._first = 0

    def __call__(self, changed: list[Row]) -> None:
        width, height = shutil.get_terminal_size()
        snapshot, room = self._watcher.snapshot, max(1, height - 5)
        if any(row.status == "alarm" for row in changed):
            self._first = 0
            click.echo("\a", nl=False)
        while select.select([sys.stdin], [], [], 0)[0] and (keys := os.read(0, 64)):
            for key in keys.decode(errors="ignore"):
                self._press(key, room)
        self._first = self._first if self._first < len(snapshot.rows) else 0
        counts = Counter(row.status for row in snapshot.rows)
        summary = ", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s]) or "no sensors yet"
        texts = [
            click.style(f"{summary}. {self._title}"[:width], bold=True),
            click.style((snapshot.problem or "")[:width], fg="bright_red", reverse=True),
            f"{'#':>4} {'STATUS':<9}{'SENSOR':<24} {'LAST MOVED':<14}"[:width],
        ]
        for row in snapshot.rows[self._first : self._first + room]:
            text = f"{self._number(row):>4} {line(row, snapshot.at_s)}"[:width]
            texts.append(click.style(text, fg=_COLOURS.get(row.status)))
        hint = f"{self._answer}Space: more. Ctrl-C: quit. Acknowledge # and Enter: {self._typed}"
        if (screen := "\x1b[K\n".join([*texts, "", hint[-width + 1 :]])) != self._drawn:
            self._drawn = screen
            click.echo(f"\x1b[H{screen}\x1b[J", nl=False)

    def _number(self, row: Row) -> int | str:
        if row.status != "alarm":
            return ""
        return self._numbers.setdefault((row.key, row.alarm_id), len(self._numbers) + 1)

    def _press(self, key: str, room: int) -> None:
        if key in "0123456789":
            self._typed, self._answer = self._typed + key, ""
        elif key == " ":
            self._first += room
        elif key in "\r\n" and self._typed:
            alarms = [alarm for alarm, n in self._numbers.items() if str(n) == self._typed]
            sent = alarms and self._watcher.acknowledge(*alarms[0])
            self._typed, self._answer = "", "Sent. " if sent else "Not sent. "
        else:
            self._typed = ""


@contextlib.contextmanager
def terminal(watcher: Watcher, title: str) -> Iterator[Show]:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo(title)
        yield lines(watcher)
        return
    modes = termios.tcgetattr(0)
    click.echo("\x1b[?1049h", nl=False)  # the alternate screen
    try:
        tty.setcbreak(0)
        yield Screen(watcher, title)
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, modes)
        click.echo("\x1b[?1049l", nl=False)
