"""The one way through: front end, model, tracker. The same for a board, a file and a test."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from radarhar.errors import ModelError, RecordingError
from radarhar.events import Event
from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.model import Model
from radarhar.recordings import open_recording
from radarhar.settings import RadarSettings
from radarhar.stream import BINS_PER_S, Chunk, Features, Gap
from radarhar.tracker import Tracker, TrackerSettings

GAP_PIECE_S = 60.0  # a long gap is taken in pieces, to keep memory flat


class Pipeline:
    """Feed it a radar's stream in chunks of any size, and it returns what it has decided.

    >>> pipeline = Pipeline()
    >>> events = pipeline.feed(iq)  # integer [samples, 2] at 2,500 Hz
    >>> events += pipeline.finish()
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
        self.front_end = DopplerFrontEnd()
        self.model = model or Model.shipped(sensor)
        info = self.model.info
        if info.sensor != sensor:
            raise ModelError(f"{self.model.path}: a {info.sensor} model cannot read {sensor} data")
        if info.front_end != self.front_end.settings:
            raise ModelError(
                f"{self.model.path}: trained on the front end {info.front_end}, "
                f"but this one is {self.front_end.settings}. Train it again"
            )
        self.model.reset()
        self.tracker = Tracker(tracker or TrackerSettings())
        self._bins = 0
        self._steps = 0  # since the model's state was fresh

    @property
    def time_s(self) -> float:
        """The stream's clock: the end of the last whole bin."""
        return self._bins / BINS_PER_S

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
        for values, seen in zip(features.values, features.seen.tolist(), strict=True):
            self._bins += 1
            if seen:
                events += self._track(self.model.step(values).tolist())
            else:
                events += self._drain() + self.tracker.update(None, self.time_s)
        return events

    def _track(self, probabilities: list[float]) -> list[Event]:
        self._steps += 1
        if self._steps <= self.model.info.look_ahead_bins:
            return []
        by_name = dict(zip(self.model.info.labels, probabilities, strict=True))
        return self.tracker.update(by_name, self.time_s)

    def _drain(self) -> list[Event]:
        events = []
        if self._steps:
            for _ in range(self.model.info.look_ahead_bins):
                events += self._track(self.model.step(self.model.blank).tolist())
            self.model.reset()
            self._steps = 0
        return events


def classify(
    path: Path | str,
    *,
    model: Model | None = None,
    radar: RadarSettings | None = None,
    tracker: TrackerSettings | None = None,
) -> Iterator[Event]:
    """Every bin and fall stage of a recording, in the order that they were decided."""
    recording = open_recording(path, radar)
    pipeline = Pipeline(recording.sensor, model=model, radar=recording.settings, tracker=tracker)
    yield from pipeline.run(recording.chunks())
    if not pipeline.time_s:
        raise RecordingError(f"{path}: too short: it holds under 0.1 s of signal")
