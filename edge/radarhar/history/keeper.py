"""Decides what is kept. The disk has a thread of its own, which detection never waits for."""

import logging
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, TypeVar

import msgspec

from radarhar.errors import RadarharError, RecordingError
from radarhar.files import replace_file
from radarhar.history.clips import FALL, Clips
from radarhar.history.erase import history_folder, remove_folder
from radarhar.history.recent import Excerpt, Recent
from radarhar.history.timeline import JOIN_S, Timeline, within
from radarhar.recordings.dataset import Span
from radarhar.service.config import Config
from radarhar.service.messages import EventType, Notice, State
from radarhar.stream import BIN_S, BINS_PER_S

BEFORE_BINS, AFTER_BINS = 15 * BINS_PER_S, 10 * BINS_PER_S  # around a suspected fall
LEAD_BINS, TAIL_BINS = 10 * BINS_PER_S, 2 * BINS_PER_S  # around a correction, for the front end
SAVE_S = 300.0  # spares the card. A power cut loses this much of the timeline
TIMELINE_SHARE = 0.01  # of the cap, with TIMELINE_BYTES: the timeline, indexes and labels
TIMELINE_BYTES = 2_500_000
_STAGES = (EventType.FALL_SUSPECTED, EventType.FALL_CLEARED, EventType.FALL_CONFIRMED)

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class _Saved(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    simulated: bool
    spells: list[Span]


@dataclass
class _Fall:
    clip_id: str
    suspected: int  # the bin's number
    outcome: str = "suspected"
    whole: bool = False


class Keeper:
    def __init__(self, config: Config, sensor: str) -> None:
        self.recent = Recent(sensor, config.radar_settings)
        self.revision = 0  # rises when the past changes
        self.problem: str | None = None
        self._folder = history_folder(config.state_dir, config.name)
        self._simulated = config.simulated
        cap_bytes = config.storage_mb * 1e6 * (1 - TIMELINE_SHARE) - TIMELINE_BYTES
        self.clips = Clips(self._folder, sensor, cap_bytes=cap_bytes, simulated=config.simulated)
        self.timeline = Timeline(self._saved_spells())
        self._falls: dict[str, _Fall] = {}
        self._saved_s = time.monotonic()
        self._disk = ThreadPoolExecutor(1, "history")
        self.later(self.clips.load)

    def later(self, work: Callable[[], Result], *, changes: bool = True) -> Future[Result]:
        """Run it on the disk's thread. The methods below `close` must be called so."""

        def guarded() -> Result:
            try:
                return work()
            except OSError as error:
                raise self._failed(error.strerror or error) from None
            finally:
                self.revision += changes

        return self._disk.submit(guarded)

    def update(self, state: State, notices: Sequence[Notice]) -> None:
        for view in self.recent.settle(blind=bool(state.problem) and state.activity is None):
            if view.activity:
                self.timeline.add(Span(view.time, round(view.time + BIN_S, 2), view.activity))
        for notice in notices:
            if notice.alarm_id and notice.event_type in _STAGES and not notice.test:
                self._follow(notice.alarm_id, notice.event_type.removeprefix("fall_"))
        for alarm_id, fall in self._falls.items():
            if not fall.whole and self.recent.bins >= fall.suspected + AFTER_BINS:
                self._keep(alarm_id, fall)
        self._falls = {
            key: fall
            for key, fall in self._falls.items()
            if not fall.whole or fall.outcome == "suspected"
        }
        if time.monotonic() - self._saved_s >= SAVE_S:
            self._saved_s = time.monotonic()
            self.later(self._save_timeline, changes=False)

    def forget(self) -> Future[None]:
        def erase() -> None:
            self.clips.listing = {}
            remove_folder(self._folder)

        self.recent.forget()
        self.timeline.clear()
        self._falls = {}
        return self.later(erase)

    def close(self) -> None:
        for alarm_id, fall in self._falls.items():
            self._keep(alarm_id, fall)
        self.later(self._save_timeline)
        self._disk.shutdown()

    def correct(self, span: Span) -> bool:
        """Label a stretch of the day. Returns whether its signal was still there to learn from."""
        if not self.timeline.correct(span):
            raise RecordingError("The sensor saw nothing in that time.")
        self._save_timeline()
        covered = taught = False
        for clip in list(self.clips.listing.values()):
            own = Span(span.start_s - clip.time, span.end_s - clip.time, span.activity)
            for part in within([own], 0, clip.seconds):
                if part.end_s - part.start_s > JOIN_S:
                    taught |= self.clips.label(clip, part).example
                    covered |= part == own
        return taught if covered else self._keep_correction(span) or taught

    def label(self, clip_id: str, span: Span) -> bool:
        """Label a stretch of a clip. Returns whether the clip is now an example."""
        clip = self.clips.get(clip_id)
        inside = within([span], 0, clip.seconds)
        if not inside or inside[0].end_s - inside[0].start_s < JOIN_S:
            raise RecordingError("That time is outside the clip.")
        clip = self.clips.label(clip, inside[0])
        self._reflect(clip.time, inside)
        return clip.example

    def judge(self, clip_id: str, *, fall: bool) -> None:
        before = self.clips.get(clip_id)
        after = self.clips.judge(before, fall=fall)
        falls = [s for s in (after if fall else before).labels if s.activity == FALL]
        name = FALL if fall else "other"
        self._reflect(after.time, [Span(s.start_s, s.end_s, name) for s in falls])

    def _reflect(self, start: float, spans: list[Span]) -> None:
        for span in spans:
            self.timeline.correct(Span(start + span.start_s, start + span.end_s, span.activity))
        self._save_timeline()

    def _keep_correction(self, span: Span) -> bool:
        chosen = [v for v in self.recent.views() if span.start_s <= v.time + BIN_S / 2 < span.end_s]
        if not chosen:
            return False
        first, end = chosen[0].number, chosen[-1].number + 1
        excerpt = self.recent.excerpt(first - LEAD_BINS, end + TAIL_BINS)
        if not excerpt or excerpt.views[0].number >= end:
            return False
        self.clips.check_room(0)
        clip, zero = self.clips.keep(_clip_id(), excerpt), excerpt.views[0].number
        own = Span(max(first - zero, 0) * BIN_S, (end - zero) * BIN_S, span.activity)
        try:
            return self.clips.label(clip, own).example
        except RecordingError:
            self.clips.delete(clip)
            raise

    def _follow(self, alarm_id: str, outcome: str) -> None:
        """A fall is saved at each later stage too, so that an alarm can be replayed at once."""
        if outcome == "suspected":
            self._falls[alarm_id] = _Fall(_clip_id(), self.recent.bins)
        elif fall := self._falls.get(alarm_id):
            fall.outcome = outcome
            self._keep(alarm_id, fall)

    def _keep(self, alarm_id: str, fall: _Fall) -> None:
        first, end = fall.suspected - BEFORE_BINS, fall.suspected + AFTER_BINS
        excerpt = None if fall.whole else self.recent.excerpt(first, end)
        fall.whole = self.recent.bins >= end
        self.later(lambda: self._save_fall(alarm_id, fall, excerpt))

    def _save_fall(self, alarm_id: str, fall: _Fall, excerpt: Excerpt | None) -> None:
        try:
            if excerpt:
                self.clips.keep(fall.clip_id, excerpt, alarm_id)
            if clip := self.clips.listing.get(fall.clip_id):
                self.clips.change(clip, outcome=fall.outcome)
        except RadarharError as error:
            self._failed(error)

    def _save_timeline(self) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        saved = _Saved(simulated=self._simulated, spells=self.timeline.between())
        replace_file(self._folder / "timeline.json", msgspec.json.encode(saved))
        self.problem = None

    def _saved_spells(self) -> list[Span]:
        """A simulated day never shows as part of a real one."""
        try:
            saved = msgspec.json.decode((self._folder / "timeline.json").read_bytes(), type=_Saved)
        except FileNotFoundError:
            return []
        except (OSError, msgspec.DecodeError, UnicodeError) as error:
            log.warning("The timeline in %s starts afresh: %s", self._folder, error)
            return []
        return saved.spells if saved.simulated == self._simulated else []

    def _failed(self, cause: object) -> RecordingError:
        problem = f"the history cannot be saved: {cause}"
        if problem != self.problem:
            log.warning("Detection goes on, but %s", problem)
        self.problem = problem
        return RecordingError(problem)


def _clip_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
