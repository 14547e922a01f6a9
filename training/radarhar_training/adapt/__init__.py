"""Teaches a model one radar and room from a few minutes of recordings.

Simulated scenes fill half of each batch, so that what the user did not record is not forgotten.
"""

import dataclasses
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from radarhar.errors import RecordingError, SettingsError
from radarhar.model import Model
from radarhar.recordings.dataset import Entry, read_index
from radarhar.tracker.activity import NO_MOVEMENT
from radarhar_training.adapt.holdout import Part, held_out_score, split
from radarhar_training.adapt.verdict import Marks, Verdict
from radarhar_training.corpus import gather_entries
from radarhar_training.evaluate import events_of, score
from radarhar_training.recipe import Dataset, Recipe, Schedule, Simulation
from radarhar_training.simulate import Plan, simulate
from radarhar_training.train import train_on
from radarhar_training.weights import Weights, weights_path

STEPS = 300
RATE, NEW_ACTIVITY_RATE = 5e-4, 1.5e-3
REHEARSAL_MINUTES = 100
DRILL_SCENES, DRILL_S = 40, 20


def adapt(
    folders: Sequence[Path],
    old: Model,
    out: Path,
    *,
    steps: int = STEPS,
    rehearsal_minutes: int = REHEARSAL_MINUTES,
    drill_scenes: int = DRILL_SCENES,
) -> Verdict:
    """Writes `out` only if the verdict has no objection."""
    if out.resolve() == old.path.resolve():
        raise SettingsError(f"{out} is the model to start from. Name another file, to keep it")
    out.parent.mkdir(parents=True, exist_ok=True)
    start, sensor = Weights.load(old), old.info.sensor
    parts = _split(folders, old)
    named = {span.activity for own in parts.values() for part in own for span in part.taught}
    rate = NEW_ACTIVITY_RATE if named - {*start.labels, *NO_MOVEMENT, ""} else RATE
    recipe = Recipe(
        sensor=sensor,  # type: ignore[arg-type]
        seed=2,  # the shipped models' scenes would teach nothing new
        datasets={
            folder.resolve().name: Dataset(share=0.5 / len(folders), copies=6) for folder in folders
        },
        simulation=Simulation(share=0.5, minutes=rehearsal_minutes),
        network=start.network,
        schedule=Schedule(steps=steps, batch=32, window_bins=50, learning_rate=rate),
    )
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        taught = {folder: [part for part in own if part.taught] for folder, own in parts.items()}
        corpus = gather_entries(recipe, taught, None, work, known=start.labels)
        learned = {**old.info.learned_from, **corpus.learned_from}
        train_on(
            dataclasses.replace(corpus, learned_from=learned), recipe, work / "new", work, start
        )
        plan = Plan(scene="falls", sensor=sensor, seconds=DRILL_S)
        drill = simulate(work / "drill", plan, drill_scenes)
        tests = [part for own in parts.values() for part in own if part.held]
        verdict = Verdict(_marks(old, tests, drill), _marks(Model(work / "new"), tests, drill))
        if not verdict.objections:
            shutil.copy(weights_path(work / "new"), weights_path(out))
            shutil.copy(work / "new", out)
    return verdict


def _split(folders: Sequence[Path], model: Model) -> dict[Path, list[Part]]:
    indexes = {folder: read_index(folder) for folder in folders}
    entries = [entry for index in indexes.values() for entry in index]
    parts = split(entries, events_of(entries, model))
    if not any(part.held for part in parts):
        raise RecordingError(
            "too little to check a new model on: record an activity twice, or for 15 s or more"
        )
    remaining = iter(parts)
    return {folder: [next(remaining) for _ in index] for folder, index in indexes.items()}


def _marks(model: Model, tests: Sequence[Part], drill: Sequence[Entry]) -> Marks:
    return Marks(held_out_score(tests, events_of(tests, model)), score(drill, model))
