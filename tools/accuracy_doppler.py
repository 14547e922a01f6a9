"""Measures every figure in the Doppler model's card, on recordings that it never learned from."""

import csv
import dataclasses
import functools
import runpy
import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile

from radarhar.cli.options import FOLDER, model_option
from radarhar.events import Event
from radarhar.model import Model
from radarhar.parallel import in_parallel
from radarhar.pipeline import Pipeline
from radarhar.recordings.dataset import Entry, Span
from radarhar.recordings.iq import rescale
from radarhar.settings import RadarSettings
from radarhar.simulator.doppler import Site
from radarhar.stream import RATE_HZ
from radarhar_training.evaluate import events_of, held_out, score
from radarhar_training.recipe import load_recipe
from radarhar_training.scoring import FALL_SLACK_S, Score
from radarhar_training.simulate import Plan

COMMAND_WINDOW_S = 10  # PARrad has only the times at which each fall was called for
SCENE_S = 300
SEED = 2027  # training and tuning used others


def show(title: str, result: Score) -> None:
    click.echo(f"{title}: {result.recordings} recordings")
    click.echo("".join(f"  {line}\n" for line in result.lines()))


def as_iq(entries: list[Entry], shared: Path, scratch: Path) -> list[Entry]:
    """Spectrograms go through the data's own reference conversion, not through ours."""
    to_iq = runpy.run_path(str(shared / "tools/to_iq.py"))["to_iq"]
    converted = []
    for entry in entries:
        if entry.path.suffix == ".npz":
            path = scratch / f"{entry.path.stem}.wav"
            soundfile.write(path, to_iq(**np.load(entry.path)), RATE_HZ)
            entry = dataclasses.replace(entry, path=path)
        converted.append(entry)
    return converted


def real(shared: Path, model: Model, scratch: Path) -> None:
    def strangers(name: str) -> list[Entry]:
        return as_iq(held_out(shared / "data/doppler" / name, model), shared, scratch)

    for name in ("glasgow", "ipm365", "bumblebee", "bgt60-iq"):
        show(name, score(strangers(name), model))
    gestures = [entry for entry in strangers("bgt60") if entry.activity != "fall"]
    show("bgt60, all but falls", score(gestures, model))
    show("bgt60, waving", score([entry for entry in gestures if entry.note == "wave"], model))

    with (shared / "data/doppler/parrad/commands.csv").open(encoding="utf-8") as file:
        called_s = [float(r["time_s"]) for r in csv.DictReader(file) if "fall" in r["command"]]
    spans = [Span(at, at + COMMAND_WINDOW_S - FALL_SLACK_S, "fall") for at in called_s]
    result, entries = Score(), strangers("parrad")
    for entry, events in zip(entries, events_of(entries, model), strict=True):
        result.add(entry, spans, events)
    result.recall.clear()  # the spans are windows, not labels
    show("parrad", result)


def _scene(plan: Plan, model: Path, number: int) -> tuple[list[Span], list[Event]]:
    rng = np.random.default_rng([SEED, number])
    site = Site.random(rng)
    motion = plan.perform(site.floor, rng)
    chunks = rescale([site.render(motion, rng)], RATE_HZ, RadarSettings())
    return motion.spans(), list(Pipeline(model=Model(model)).run(chunks))


def simulated(shared: Path, model: Model, scene: str, hours: float) -> None:
    actors = tuple(load_recipe("doppler").simulation.hold_out)
    plan = Plan(scene=scene, seconds=SCENE_S, mocap=shared / "data/mocap", actors=actors)
    result, numbers = Score(), range(round(hours * 3600 / SCENE_S))
    for spans, events in in_parallel(functools.partial(_scene, plan, model.path), numbers):
        result.add(Entry(path=Path(scene), simulated=True), spans, events)
    if numbers:
        show(f"Simulated {scene}, with bodies and rooms held out", result)


@click.command(help=__doc__)
@click.argument("shared", type=FOLDER)
@model_option
@click.option("--everyday-hours", default=100.0, show_default=True)
@click.option("--drill-hours", default=4.0, show_default=True)
def main(shared: Path, model: Path | None, everyday_hours: float, drill_hours: float) -> None:
    loaded = Model(model) if model else Model.shipped("doppler")
    with tempfile.TemporaryDirectory() as scratch:
        real(shared, loaded, Path(scratch))
    simulated(shared, loaded, "drill", drill_hours)
    simulated(shared, loaded, "everyday", everyday_hours)


if __name__ == "__main__":
    main()
