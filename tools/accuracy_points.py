"""Measures every figure in the point-cloud model's card, with TI's height rule beside it."""

import functools
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import numpy as np

from radarhar.cli.options import FOLDER, model_option
from radarhar.events import Event, Fall, Stage
from radarhar.model import Model
from radarhar.parallel import in_parallel
from radarhar.pipeline import Pipeline
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry, Span, read_index
from radarhar.settings import RadarSettings
from radarhar.simulator.points import PointSite
from radarhar.simulator.postures import with_postures
from radarhar.stream import Chunk
from radarhar_training.evaluate import held_out
from radarhar_training.points import height_rule
from radarhar_training.points.lanes import features_of
from radarhar_training.points.prepare import prepare
from radarhar_training.recipe import load_recipe
from radarhar_training.scoring import FALL_SLACK_S, Score
from radarhar_training.simulate import Plan

FIVE = ("walk", "run", "stand", "sit", "lie")
SCENE_S, SEED = 300, 2027  # training and tuning used other seeds

Outcome = tuple[Entry, list[Span], list[Event], list[Event], float | None]


def tuned_on(entry: Entry) -> bool:
    """The recordings of the two unseen boards that designs were chosen by."""
    if entry.subject:
        return entry.subject == "s1"
    name, _, number = entry.path.name.partition(".")[0].rpartition("-")
    return int(number) % 2 == 1 and name not in ("circle", "work_switch")


def _outcome(
    model: Path, entry: Entry, spans: list[Span], chunks: Iterable[Chunk], radar: RadarSettings
) -> Outcome:
    features = features_of(chunks, radar)
    pipeline = Pipeline("points", model=Model(model), radar=radar)
    ours = pipeline.decide(features) + pipeline.finish()
    theirs = [event for event in ours if not isinstance(event, Fall)] + height_rule.falls(features)
    return entry, spans, ours, theirs, height_rule.landing_s(features)


def _recording(model: Path, entry: Entry) -> Outcome:
    recording = open_recording(entry.path, entry.settings)
    return _outcome(model, entry, entry.spans(), recording.chunks(), recording.settings)


def _scene(model: Path, plan: Plan, number: int) -> Outcome:
    rng = np.random.default_rng([SEED, number])
    site = PointSite.random(rng)
    motion = plan.perform(site.floor, rng)
    entry, spans = Entry(path=Path(plan.scene), simulated=True), with_postures(motion).spans()
    return _outcome(model, entry, spans, site.render([motion], rng), site.settings)


def _delays_s(outcomes: list[Outcome]) -> Iterator[float]:
    for entry, _, ours, _, landing_s in outcomes:
        times_s = [e.time_s for e in ours if isinstance(e, Fall) and e.stage is Stage.SUSPECTED]
        if entry.activity == "fall" and times_s and landing_s is not None:
            yield times_s[0] - landing_s


def show(title: str, outcomes: list[Outcome]) -> None:
    ours, theirs = Score(), Score()
    for entry, spans, events, ruled, _ in outcomes:
        ours.add(entry, spans, events)
        theirs.add(entry, spans, ruled)
    lines = [line for line in ours.lines() if line.startswith(("Falls", "False", "Bins", "Empty"))]
    lines += [f"Height rule: {x}" for x in theirs.lines() if x.startswith(("Falls", "False"))]
    if delays_s := list(_delays_s(outcomes)):
        timely = sum(delay_s <= FALL_SLACK_S for delay_s in delays_s)
        median_s = statistics.median(delays_s)
        lines.append(
            f"Within 2.5 s of landing: {timely} of {len(delays_s)}; median {median_s:.1f} s"
        )
    if all(ours.recall[name].total for name in FIVE):
        lines.append(f"Mean of five: {statistics.mean(ours.recall[n].ratio for n in FIVE):.1%}")
    click.echo(f"{title}: {len(outcomes)} recordings\n" + "".join(f"  {x}\n" for x in lines))


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@model_option
@click.option("--work", type=Path, default=Path("runs/points"), show_default=True)
@click.option(
    "--tuning", is_flag=True, help="Score the part of the unseen boards that is for tuning."
)
@click.option("--hours", default=4.0, show_default=True, help="Of each kind of simulated scene.")
def main(data: Path, model: Path | None, work: Path, tuning: bool, hours: float) -> None:
    loaded = Model(model) if model else Model.shipped("points")
    sets = {
        name: [entry for entry in read_index(data / "points" / name) if tuned_on(entry) == tuning]
        for name in ("ropehar", "ti-pose")
    }
    for folder in prepare(data / "points", work / "data"):
        if folder.name != "radhar-train":
            sets[folder.name] = held_out(folder, loaded)
    everything: list[Outcome] = []
    for name, entries in sets.items():
        outcomes = list(in_parallel(functools.partial(_recording, loaded.path), entries))
        show(name, outcomes)
        everything += outcomes
    show("All real recordings", everything)
    actors = tuple(load_recipe("points").simulation.hold_out)
    for scene in ("drill", "everyday") if hours else ():
        plan = Plan(scene=scene, seconds=SCENE_S, mocap=data / "mocap", actors=actors)
        numbers = range(round(hours * 3600 / SCENE_S))
        outcomes = list(in_parallel(functools.partial(_scene, loaded.path, plan), numbers))
        show(f"Simulated {scene}, with bodies, boards and rooms held out", outcomes)


if __name__ == "__main__":
    main()
