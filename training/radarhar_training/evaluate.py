"""Runs a model on the people it never saw, through the device's own pipeline."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path

from radarhar.errors import RecordingError
from radarhar.events import Event
from radarhar.model import Model
from radarhar.parallel import in_parallel
from radarhar.pipeline import classify
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry, read_index
from radarhar_training.corpus import group_of
from radarhar_training.scoring import Score

log = logging.getLogger(__name__)
_load_model = functools.cache(Model)


def _events(model: Path, entry: Entry) -> list[Event]:
    warn = log.debug if entry.simulated else log.warning  # the simulator mounts badly on purpose
    return list(classify(entry.path, model=_load_model(model), radar=entry.settings, warn=warn))


def events_of(entries: Sequence[Entry], model: Model) -> list[list[Event]]:
    return list(in_parallel(functools.partial(_events, model.path), entries))


def score(entries: Sequence[Entry], model: Model) -> Score:
    result = Score()
    for entry, events in zip(entries, events_of(entries, model), strict=True):
        result.add(entry, entry.spans(), events)
    return result


def model_for(folder: Path, path: Path | None) -> Model:
    first = read_index(folder)[0]
    return Model(path) if path else Model.shipped(open_recording(first.path, first.settings).sensor)


def held_out(folder: Path, model: Model) -> list[Entry]:
    """The recordings of people whom the model's file does not list under this folder's name."""
    seen = set(model.info.learned_from.get(folder.resolve().name, []))
    entries = [entry for entry in read_index(folder) if group_of(entry) not in seen]
    if not entries:
        raise RecordingError(f"{folder}: the model learned from all of it, so it cannot be scored")
    return entries
