"""A dataset as the paper sees one: groups of labelled bins, in folds that share no person."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarhar.errors import RecordingError
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry, Span, read_index
from radarhar.stream import BINS_PER_S, Ints
from radarhar_training.corpus import fingerprint, group_of
from radarhar_training.doppler.signals import analysed

UNLABELLED = -1


@dataclass(frozen=True)
class Group:
    entry: Entry
    features: Ints
    truth: Ints  # each bin's place in the labels, or UNLABELLED


@dataclass(frozen=True)
class Study:
    name: str
    labels: list[str]
    groups: list[Group]
    folds: list[list[str]]  # the people that each holds out

    @property
    def simulated(self) -> bool:
        return any(group.entry.simulated for group in self.groups)

    @property
    def title(self) -> str:
        return self.name + " (simulated)" * self.simulated

    @property
    def fingerprint(self) -> str:
        groups = [
            (g.entry.path.name, int(g.features.sum()), g.truth.tobytes()) for g in self.groups
        ]
        return fingerprint(self.labels, groups)

    def split(self, fold: int) -> tuple[list[Group], list[Group]]:
        """The groups to learn from, and those to test on."""
        held = set(self.folds[fold])
        return (
            [group for group in self.groups if group_of(group.entry) not in held],
            [group for group in self.groups if group_of(group.entry) in held],
        )


def load_study(folder: Path, name: str, folds: int) -> Study:
    """Each person is a fold, or where there are more people than folds, every nth person."""
    labelled = [
        (entry, spans)
        for entry in read_index(folder)
        if (spans := entry.spans() or [Span(0, np.inf, entry.activity)] * bool(entry.activity))
    ]
    labels = sorted({span.activity for _, spans in labelled for span in spans} - {""})
    people = sorted({group_of(entry) for entry, _ in labelled})
    if len(people) < 2 or len(labels) < 2:
        raise RecordingError(
            f"{folder}: needs labelled recordings of two people and two activities"
        )
    groups = []
    for entry, spans in labelled:
        recording = open_recording(entry.path, entry.settings)
        if recording.sensor != "doppler":
            raise RecordingError(f"{entry.path}: not a CW recording")
        features = analysed(recording.chunks()).values
        time_s = (np.arange(len(features)) + 0.5) / BINS_PER_S
        truth = np.full(len(features), UNLABELLED)
        for span in spans:
            if span.activity:
                truth[(time_s >= span.start_s) & (time_s < span.end_s)] = labels.index(
                    span.activity
                )
        if (truth == UNLABELLED).all():
            raise RecordingError(f"{entry.labels_path}: no label falls inside the recording")
        groups.append(Group(entry, features, truth))
    return Study(name, labels, groups, [people[n::folds] for n in range(min(folds, len(people)))])
