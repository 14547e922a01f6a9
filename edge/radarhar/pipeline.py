"""The one way through: front end, model, tracker. The same for a board, a file and a test."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from radarhar.errors import ModelError, RecordingError, SettingsError
from radarhar.events import Event
from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.frontend.points import PointFrontEnd
from radarhar.model import Model
from radarhar.model.crowd import Crowd
from radarhar.recordings import open_recording
from radarhar.settings import RadarSettings
from radarhar.stream import BINS_PER_S, Chunk, Features, Floats, Gap, Place
from radarhar.tracker import Tracker, TrackerSettings

GAP_PIECE_S = 60.0  # a long gap is taken in pieces, to keep memory flat

log = logging.getLogger(__name__)


class Pipeline:
    """Feed it a radar's stream in chunks of any size, and it returns what it has decided.

    >>> pipeline = Pipeline()
    >>> events = pipeline.feed(iq)  # integer [samples, 2] at 2,500 Hz
    >>> events += pipeline.finish()

    For point clouds, give the sensor "points" and the mounting, and feed it `Frame`s.
    """

    def __init__(
        self,
        sensor: str = "doppler",
        *,
        model: Model | None = None,
        radar: RadarSettings | None = None,
        tracker: TrackerSettings | None = None,
    ) -> None:
        self.radar = radar or RadarSettings()
        if sensor not in ("doppler", "points"):
            raise SettingsError(f"sensor is {sensor!r}: choose doppler or points")
        self.front_end: DopplerFrontEnd | PointFrontEnd = (
            PointFrontEnd(self.radar) if sensor == "points" else DopplerFrontEnd()
        )
        self.model = model or Model.shipped(sensor)
        info = self.model.info
        if info.sensor != sensor:
            raise ModelError(f"{self.model.path}: a {info.sensor} model cannot read {sensor} data")
        if info.front_end != self.front_end.settings:
            raise ModelError(
                f"{self.model.path}: trained on the front end {info.front_end}, "
                f"but this one is {self.front_end.settings}. Train it again"
            )
        self._network = Crowd(self.model) if sensor == "points" else self.model
        self._network.reset()
        self._places: Sequence[Place | None] = ()  # in the newest bin that was seen
        self._held = False
        self.tracker = Tracker(tracker or TrackerSettings(), sensor)
        self._bins = 0
        self._steps = 0  # since the model's state was fresh

    @property
    def time_s(self) -> float:
        """The stream's clock: the end of the last whole bin."""
        return self._bins / BINS_PER_S

    @property
    def problem(self) -> str | None:
        """What is wrong with the installation, in words for the user."""
        return self.front_end.problem if isinstance(self.front_end, PointFrontEnd) else None

    def feed(self, chunk: Chunk) -> list[Event]:
        events = []
        while isinstance(chunk, Gap) and chunk.seconds > GAP_PIECE_S:
            events += self.feed(Gap(GAP_PIECE_S))
            chunk = Gap(chunk.seconds - GAP_PIECE_S)
        return events + self.decide(self.front_end.process(chunk))

    def finish(self) -> list[Event]:
        """The stream has ended: decide the bins that were waiting for their look-ahead."""
        return self.decide(self.front_end.finish()) + self._drain() + self.tracker.flush()

    def run(self, chunks: Iterable[Chunk]) -> Iterator[Event]:
        for chunk in chunks:
            yield from self.feed(chunk)
        yield from self.finish()

    def decide(self, features: Features) -> list[Event]:
        """The stages after the front end."""
        events = []
        for number, seen in enumerate(features.seen.tolist()):
            self._bins += 1
            if seen:
                self._places = features.places[number] if features.places else ()
                self._held = bool(features.held and features.held[number])
                events += self._track(self._network.step(features.values[number]))
            else:
                events += self._drain() + self.tracker.update(None, self.time_s)
        return events

    def _track(self, probabilities: Floats) -> list[Event]:
        self._steps += 1
        if self._steps <= self.model.info.look_ahead_bins:
            return []
        labels, rows = self.model.info.labels, probabilities.tolist()
        if not self._places:
            return self.tracker.update(dict(zip(labels, rows, strict=True)), self.time_s)
        verdicts = [dict(zip(labels, row, strict=True)) for row in rows]
        return self.tracker.update_people(verdicts, self._places, self.time_s, held=self._held)

    def _drain(self) -> list[Event]:
        events = []
        if self._steps:
            for _ in range(self.model.info.look_ahead_bins):
                events += self._track(self._network.step(self._network.blank))
            self._network.reset()
            self._steps = 0
        return events


def classify(
    path: Path | str,
    *,
    model: Model | None = None,
    radar: RadarSettings | None = None,
    tracker: TrackerSettings | None = None,
    warn: Callable[[str], object] = log.warning,
) -> Iterator[Event]:
    """Every bin and fall stage of a recording, in the order that they were decided."""
    recording = open_recording(path, radar)
    try:
        pipeline = Pipeline(
            recording.sensor, model=model, radar=recording.settings, tracker=tracker
        )
    except (SettingsError, ModelError) as error:
        raise type(error)(f"{path}: {error}") from None
    yield from pipeline.run(recording.chunks())
    if pipeline.problem:
        warn(f"{path}: {pipeline.problem}")
    if not pipeline.time_s:
        raise RecordingError(f"{path}: too short: it holds under 0.1 s of signal")
