"""How fast the simulator makes examples, and how long the optimiser waits for its batches."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import click
import msgspec

from radarhar_training.batches import Batches
from radarhar_training.corpus import gather
from radarhar_training.fit import fit
from radarhar_training.recipe import Simulation, load_recipe
from tools.benchmark.measure import row

MINUTES, STEPS, WARM_UP_STEPS = 20, 45, 5


def _measure(sensor: str, work: Path) -> None:
    shipped, ahead = load_recipe(sensor), Batches.ahead
    schedule = msgspec.structs.replace(shipped.schedule, steps=STEPS)
    simulation = Simulation(share=1, minutes=MINUTES)
    recipe = msgspec.structs.replace(shipped, schedule=schedule, simulation=simulation)
    waits: list[tuple[float, float]] = []

    def timed(batches: Batches, steps: range) -> Iterator[Any]:
        asked_s = time.monotonic()
        for batch in ahead(batches, steps):
            waits.append((asked_s, time.monotonic() - asked_s))
            yield batch
            asked_s = time.monotonic()

    started_s = time.process_time()
    corpus = gather(recipe, [], None, work)
    speed = MINUTES * 60 / (time.process_time() - started_s)
    with mock.patch.object(Batches, "ahead", timed):
        fit(corpus, recipe, work)
    asked_s, waited_s = zip(*waits[WARM_UP_STEPS:], strict=True)
    step_s = (asked_s[-1] - asked_s[0]) / (len(asked_s) - 1)
    share = sum(waited_s) / len(waited_s) / step_s
    row(sensor, f"{speed:,.0f} times real time", f"{step_s:.2f} s", f"{share:.1%}")


@click.command(help=__doc__)
def command() -> None:
    row("", "simulation", "a step", "of it, waiting")
    for sensor in ("doppler", "points"):
        with tempfile.TemporaryDirectory() as work:
            _measure(sensor, Path(work))
