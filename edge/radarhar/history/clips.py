"""The signal around falls and corrections, as two dataset folders.

`falls` holds what the model alone has called a fall. A clip moves to `examples` once a person has
said what it shows, so `examples` is fit to learn from. `replay` holds what the page needs of both.
"""

import contextlib
import itertools
import logging
from pathlib import Path
from typing import Literal

import msgspec

from radarhar.errors import RecordingError
from radarhar.files import replace_file
from radarhar.history.recent import Excerpt, View
from radarhar.history.timeline import paint, within
from radarhar.recordings.dataset import INDEX, Entry, Span, write_index
from radarhar.recordings.writing import SUFFIXES, check_disk, open_writer, saved_settings
from radarhar.settings import RadarSettings
from radarhar.stream import BIN_S

FALL = "fall"
EXAMPLES_SHARE = 0.8  # of the cap. Examples are never dropped, so falls need room of their own
MAX_FALLS = 200
PIECE_BINS = 50  # are written at a time, to keep memory flat

log = logging.getLogger(__name__)


class Clip(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    id: str
    sensor: str
    time: float  # of its start, in seconds since 1970
    seconds: float
    simulated: bool
    height_m: float | None
    tilt_deg: float | None
    alarm_id: str | None = None
    outcome: str | None = None  # the fall's last stage
    spells: list[Span] = []  # as the model saw them
    labels: list[Span] = []  # as a person gave them, and any fall that the model saw
    example: bool = False
    size: int = 0  # in bytes


class Clips:
    """For one thread. Others may read `listing`, which is replaced and never changed."""

    def __init__(self, folder: Path, sensor: str, *, cap_bytes: float, simulated: bool) -> None:
        self.listing: dict[str, Clip] = {}
        self._folder, self._sensor = folder, sensor
        self._cap_bytes, self._simulated = cap_bytes, simulated

    def load(self) -> None:
        clips = {}
        for path in sorted(self._folder.glob("replay/*.json")):
            try:
                clips[path.stem] = msgspec.json.decode(path.read_bytes(), type=Clip)
            except (msgspec.DecodeError, UnicodeError) as error:
                log.warning("The clip %s is left out: %s", path, error)
        self.listing = clips
        for clip in clips.values():  # a power cut may have come in the middle of a move
            with contextlib.suppress(FileNotFoundError):
                self._entry(clip, example=not clip.example).path.replace(self._entry(clip).path)
        if clips:
            self._make_room()

    def get(self, clip_id: str) -> Clip:
        if clip := self.listing.get(clip_id):
            return clip
        raise RecordingError("This clip is no longer kept.")

    def views(self, clip_id: str) -> msgspec.Raw:
        return msgspec.Raw(self._replay(self.get(clip_id), ".views").read_bytes())

    def keep(self, clip_id: str, excerpt: Excerpt, alarm_id: str | None = None) -> Clip:
        """Save a new clip, or a longer take of one. What a person has said of it stays."""
        for folder in (self._folder, *(self._folder / n for n in ("replay", "falls", "examples"))):
            folder.mkdir(mode=0o700, exist_ok=True)
        check_disk(self._folder)
        spells, mounting = _spells(excerpt.views), saved_settings(self._sensor, excerpt.radar)
        clip = self.listing.get(clip_id) or Clip(
            id=clip_id,
            sensor=self._sensor,
            time=excerpt.views[0].time,
            seconds=0,
            simulated=self._simulated,
            height_m=mounting.height_m,
            tilt_deg=mounting.tilt_deg,
            alarm_id=alarm_id,
        )
        labels = list(clip.labels)
        if not clip.example:
            decided_s = clip.spells[-1].end_s if clip.spells else 0
            for spell in within(spells, decided_s, float("inf")):
                if spell.activity == FALL:
                    paint(labels, spell)
        path = self._entry(clip).path
        draft, views = path.with_name(f".draft{path.suffix}"), msgspec.json.encode(excerpt.views)
        writer = open_writer(draft, excerpt.radar, excerpt.band, simulated=clip.simulated)
        step = len(excerpt.chunks) * PIECE_BINS // len(excerpt.views) + 1
        for first in range(0, len(excerpt.chunks), step):
            writer.append(excerpt.chunks[first : first + step])
        size = draft.replace(path).stat().st_size + len(views)
        replace_file(self._replay(clip, ".views"), views)
        seconds = round(len(excerpt.views) * BIN_S, 1)
        return self.change(clip, seconds=seconds, spells=spells, labels=labels, size=size)

    def label(self, clip: Clip, span: Span) -> Clip:
        """A clip is an example once no fall in it rests on the model's word alone."""
        labels = list(clip.labels)
        paint(labels, span)
        overruled = not _falls(labels) and bool(_falls(clip.labels) or not clip.alarm_id)
        example = clip.example or span.activity == FALL or overruled
        return self.change(clip, labels=labels, example=example)

    def judge(self, clip: Clip, *, fall: bool) -> Clip:
        labels = [span for span in clip.labels if fall or span.activity != FALL]
        if fall and not _falls(labels):
            if not _falls(clip.spells):
                raise RecordingError("Drag over the fall on the clip's timeline, and label it.")
            for span in _falls(clip.spells):
                paint(labels, span)
        return self.change(clip, labels=labels, example=True)

    def change(self, old: Clip, **changes: object) -> Clip:
        clip = msgspec.structs.replace(old, **changes)
        if clip.example and not old.example:
            self.check_room(clip.size)
        entry = self._entry(clip)
        if clip.labels:
            entry.write_spans(clip.labels)
        else:
            entry.labels_path.unlink(missing_ok=True)
        replace_file(self._replay(clip, ".json"), msgspec.json.encode(clip))
        if clip.example != old.example:
            self._entry(old).path.replace(entry.path)
            self._entry(old).labels_path.unlink(missing_ok=True)
        self.listing = self.listing | {clip.id: clip}
        self._make_room()
        return clip

    def check_room(self, size: int) -> None:
        used = sum(clip.size for clip in self.listing.values() if clip.example)
        if used + size > EXAMPLES_SHARE * self._cap_bytes:
            raise RecordingError("The examples are at their cap. Delete some, or raise storage_mb.")

    def delete(self, clip: Clip) -> None:
        self._unlink(clip)
        self._write_indexes()

    def _unlink(self, clip: Clip) -> None:
        entry = self._entry(clip)
        for path in (entry.path, entry.labels_path, *self._folder.glob(f"replay/{clip.id}.*")):
            path.unlink(missing_ok=True)
        self.listing = {key: other for key, other in self.listing.items() if key != clip.id}

    def _make_room(self) -> None:
        falls = [clip for clip in self.listing.values() if not clip.example]
        used = sum(clip.size for clip in self.listing.values())
        while falls and (used > self._cap_bytes or len(falls) > MAX_FALLS):
            used -= falls[0].size
            self._unlink(falls.pop(0))
        self._write_indexes()

    def _write_indexes(self) -> None:
        for name, example in (("falls", False), ("examples", True)):
            if entries := [self._entry(c) for c in self.listing.values() if c.example == example]:
                write_index(self._folder / name, entries)
            else:
                (self._folder / name / INDEX).unlink(missing_ok=True)

    def _entry(self, clip: Clip, *, example: bool | None = None) -> Entry:
        example = clip.example if example is None else example
        folder = self._folder / ("examples" if example else "falls")
        return Entry(
            path=folder / f"{clip.id}{SUFFIXES[clip.sensor]}",
            activity=FALL if _falls(clip.labels) else "",
            note="labelled on the page" if example else "model-labelled",
            simulated=clip.simulated,
            settings=RadarSettings(height_m=clip.height_m, tilt_deg=clip.tilt_deg),
        )

    def _replay(self, clip: Clip, suffix: str) -> Path:
        return self._folder / "replay" / f"{clip.id}{suffix}"


def _falls(spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.activity == FALL]


def _spells(views: list[View]) -> list[Span]:
    spells, first = [], 0
    for activity, run in itertools.groupby(view.activity for view in views):
        end = first + len(list(run))
        if activity:
            spells.append(Span(round(first * BIN_S, 1), round(end * BIN_S, 1), activity))
        first = end
    return spells
