"""Records a live radar into a dataset folder. Prompts keep to the stream's clock, as labels do."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from radarhar.drivers import KINDS, Driver
from radarhar.errors import RadarError, RecordingError
from radarhar.recordings import open_recording, writing
from radarhar.recordings.dataset import INDEX, Entry, Span, add_to_index
from radarhar.recordings.tables import read_rows
from radarhar.service.config import Config
from radarhar.stream import Band, Chunk, Gap, duration_s

READY_S = 5.0  # to get into place. It is kept, unlabelled, for the front end to settle on
FIRST_DATA_S, BLIND_S = 20.0, 5.0  # a TI board takes a while to configure
WRITE_S = 1.0

# What to say, and for how many seconds.
PROMPTS = {
    "walk": ("Walk about the room", 12),
    "run": ("Jog about the room", 8),
    "sit_down": ("Sit down, and keep still", 4),
    "stand_up": ("Stand up, and keep still", 4),
    "squat": ("Squat, and stay down", 4),
    "bend": ("Bend as if to pick something up, and straighten", 5),
    "jump": ("Jump on the spot", 4),
    "still": ("Keep still", 5),
    "other": ("Stay in place, and move your arms", 6),
    "stand": ("Stand in one place", 9),
    "sit": ("Be seated", 9),
    "lie": ("Be lying on a bed or sofa", 10),
    "empty": ("Be out of the room", 15),
    "fall": ("Fall onto the mattress, and stay down", 5),
}
OWN_S = 10
# About a minute, with nothing in it that could hurt a frail person.
ROUNDS = {
    "doppler": ("walk", "sit_down", "still", "stand_up", "bend", "other"),
    "points": ("walk", "stand", "sit", "lie"),
}


@dataclass(frozen=True, kw_only=True)
class Take:
    activity: str
    seconds: float
    ready_s: float = 0.0


def prompt(activity: str) -> tuple[str, float]:
    return PROMPTS.get(activity, (f"Do this: {activity}", OWN_S))


def _check_sensor(folder: Path, sensor: str) -> None:
    paths = (folder / row.text("file") for row in read_rows(folder / INDEX, ["file"]))
    first = next((path for path in paths if path.is_file()), None)
    if first and (other := open_recording(first).sensor) != sensor:
        raise RecordingError(
            f"{folder} holds {other} recordings, and no model reads both. Choose another folder"
        )


class Recorder:
    def __init__(
        self, driver: Driver, config: Config, folder: Path, *, subject: str, cap_mb: float
    ) -> None:
        self.entries: list[Entry] = []
        self.stop = threading.Event()
        self._driver, self._config, self._folder = driver, config, folder
        self._subject, self._cap_mb = subject, cap_mb
        self._settings = writing.saved_settings(KINDS[config.radar], config.radar_settings)
        if KINDS[config.radar] == "points" and self._settings.height_m is None:
            raise RecordingError("the radar's height above the floor is not known: give --height-m")
        if (folder / INDEX).exists():
            _check_sensor(folder, KINDS[config.radar])
        self._band: Band | None = None
        self._chunks = self._read()

    def run(self, takes: Sequence[Take], say: Callable[[int, Take, bool], None]) -> None:
        """`say` hears of each take twice: when to get ready (False), and when to go (True)."""
        for number, take in enumerate(takes, 1):
            if take.ready_s:
                say(number, take, False)
            lead = self._next(take.ready_s)
            if self.stop.is_set():
                return
            self._take(take, lead, lambda: say(number, take, True))  # noqa: B023 (called at once)
            if self.stop.is_set():
                return

    def _take(self, take: Take, lead: list[Chunk], go: Callable[[], None]) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        others = sum(path.stat().st_size for path in self._folder.iterdir() if path.is_file())
        self._check_room(others)
        go()
        start_s = sum(map(duration_s, lead))
        chunks = lead + self._next(min(WRITE_S, take.seconds))
        if not chunks:
            return
        entry, config = self._entry(take.activity), self._config
        writer = writing.open_writer(
            entry.path, config.radar_settings, self._band, simulated=config.simulated
        )
        end_s = 0.0
        while chunks:
            writer.append(chunks)
            end_s += sum(map(duration_s, chunks))
            if take.ready_s:
                entry.write_spans([Span(start_s, max(end_s, start_s + 0.01), take.activity)])
            if entry not in self.entries[-1:]:
                add_to_index(self._folder, entry)
                self.entries.append(entry)
            self._check_room(others + entry.path.stat().st_size)
            chunks = self._next(min(WRITE_S, start_s + take.seconds - end_s))

    def _entry(self, activity: str) -> Entry:
        stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{activity or 'free'}"
        suffix = writing.SUFFIXES[KINDS[self._config.radar]]
        paths = (self._folder / f"{stem}-{n}{suffix}" for n in itertools.count(1))
        return Entry(
            path=next(path for path in paths if not path.exists()),
            subject=self._subject,
            activity=activity,
            simulated=self._config.simulated,
            settings=self._settings,
        )

    def _check_room(self, used_bytes: int) -> None:
        if used_bytes >= self._cap_mb * 1e6:
            raise RecordingError(
                f"{self._folder} has reached its cap of {self._cap_mb:g} MB (--max-mb)"
            )
        writing.check_disk(self._folder)

    def _next(self, seconds: float) -> list[Chunk]:
        chunks = []
        while seconds > 1e-6 and (chunk := next(self._chunks, None)) is not None:
            chunks.append(chunk)
            seconds -= duration_s(chunk)
        return chunks

    def _read(self) -> Iterator[Chunk]:
        """The stream, from its first data."""
        begun, deadline_s = False, time.monotonic() + FIRST_DATA_S
        while not self.stop.is_set():
            for chunk in self._driver.read():
                if isinstance(chunk, Band):
                    self._band = chunk
                    continue
                if not isinstance(chunk, Gap):
                    begun, deadline_s = True, time.monotonic() + BLIND_S
                if begun:
                    yield chunk
            problem = self._driver.problem or "the radar gives no data"
            if "another program" in problem:
                raise RadarError(f"{problem}. Stop the service while you record")
            if time.monotonic() > deadline_s:
                raise RadarError(problem)
