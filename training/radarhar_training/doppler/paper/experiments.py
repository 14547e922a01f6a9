"""Which networks run on which folds. Each result is kept, so an interrupted study resumes."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from radarhar.files import replacing
from radarhar.stream import Ints
from radarhar_training.corpus import fingerprint
from radarhar_training.doppler.paper.groups import UNLABELLED, Group, Study
from radarhar_training.doppler.paper.networks import KINDS, OURS, Design, predict

SWEEPS: dict[str, tuple[float, ...]] = {
    "layers": (1, 2, 3, 4),
    "units": (32, 64, 128),
    "learning_rate": (1e-1, 1e-2, 1e-3, 1e-4),
}


@dataclass(frozen=True)
class Effort:
    steps: int
    our_steps: int
    folds_run: int
    sweep_folds: int


@dataclass(frozen=True)
class Outcome:
    """One held-out group, and what a network made of it."""

    fold: int
    group: Group
    prediction: Ints

    def accuracy(self, label: int | None = None) -> float:
        """Over the labelled bins, or over one activity's. NaN if there are none."""
        truth = self.group.truth
        counted = truth != UNLABELLED if label is None else truth == label
        return float((self.prediction == truth)[counted].mean()) if counted.any() else np.nan


Results = dict[Design, list[Outcome]]


def swept(setting: str, value: float) -> Design:
    return dataclasses.replace(Design(), **{setting: value})  # type: ignore[arg-type]


def run_study(study: Study, effort: Effort, work: Path) -> Results:
    folds = range(min(effort.folds_run, len(study.folds)))
    runs = [(Design(kind), fold) for kind in KINDS for fold in folds]
    for setting, values in SWEEPS.items():
        runs += [(swept(setting, v), fold) for v in values for fold in folds[: effort.sweep_folds]]
    results: Results = {}
    key = study.fingerprint
    for design, fold in tqdm(list(dict.fromkeys(runs)), study.title, unit="run"):
        known, unknown = study.split(fold)
        steps = effort.our_steps if design.kind == OURS else effort.steps
        path = work / f"run-{fingerprint(key, design, study.folds[fold], steps)}.npz"
        if not path.exists():
            predictions = predict(design, study.labels, known, unknown, steps)
            with replacing(path) as file:
                np.savez(file, *predictions)
        with np.load(path) as saved:
            pairs = zip(unknown, saved.values(), strict=True)
            results.setdefault(design, []).extend(Outcome(fold, *pair) for pair in pairs)
    return results


def bin_accuracy(outcomes: list[Outcome], label: int | None = None) -> float:
    truth = np.concatenate([outcome.group.truth for outcome in outcomes])
    prediction = np.concatenate([outcome.prediction for outcome in outcomes])
    whole = dataclasses.replace(outcomes[0].group, truth=truth)
    return Outcome(0, whole, prediction).accuracy(label)
