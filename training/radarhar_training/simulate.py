"""Writes the simulator's scenes as a dataset folder."""

import functools
import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from radarhar.errors import SettingsError
from radarhar.parallel import in_parallel
from radarhar.recordings.dataset import Entry, write_index
from radarhar.simulator import scenes
from radarhar.simulator.body import Person
from radarhar.simulator.mocap import Library, load_libraries
from radarhar.simulator.motion import Motion, Rng
from radarhar.simulator.stage import Floor

SCENES = ("drill", "falls", "everyday", "empty", "visit", "paper")
SUFFIXES = {"doppler": ".wav", "points": ".csv.gz"}

libraries_in = functools.cache(load_libraries)


@dataclass(frozen=True, kw_only=True)
class Plan:
    scene: str = "drill"
    sensor: str = "doppler"
    seconds: float = 60
    seed: int = 0
    mocap: Path | None = None
    actors: tuple[str, ...] = ()  # subjects of the motion capture; by default all

    def libraries(self) -> dict[str, Library]:
        known = libraries_in(self.mocap) if self.mocap else {}
        if unknown := [actor for actor in self.actors if actor not in known]:
            raise SettingsError(f"the motion capture has no usable clips of {', '.join(unknown)}")
        return {actor: known[actor] for actor in self.actors} or known

    def perform(self, floor: Floor, rng: Rng) -> Motion:
        """Any scene but the paper's."""
        if self.scene == "empty":
            return scenes.nobody(self.seconds)
        if self.scene == "visit":
            return scenes.visit(rng)
        library = Library.merged(list(self.libraries().values()))
        if self.scene == "falls":
            return scenes.life(rng, self.seconds, floor, library=library, mix={"fall": 1})
        if self.scene == "drill":
            return scenes.life(rng, self.seconds, floor, library=library)
        mix, stay_s = scenes.EVERYDAY, scenes.EVERYDAY_STAY_S
        return scenes.life(rng, self.seconds, floor, library=library, mix=mix, stay_s=stay_s)


def simulate(folder: Path, plan: Plan, count: int) -> list[Entry]:
    """`count` recordings, each of another person, room and radar; for `paper`, groups a person."""
    if folder.exists() and any(folder.iterdir()):
        raise SettingsError(f"{folder} is not empty. Name a new folder")
    if plan.scene == "paper" and plan.sensor != "doppler":
        raise SettingsError("the paper's protocol is for the sensor 'doppler'")
    actors = _paper_actors(plan.libraries()) if plan.scene == "paper" else [""]
    jobs = [(a, actor, number) for a, actor in enumerate(actors) for number in range(count)]
    folder.mkdir(parents=True, exist_ok=True)
    work = functools.partial(_record, folder, plan)
    entries = list(tqdm(in_parallel(work, jobs), "Simulating", len(jobs), unit="recording"))
    write_index(folder, entries)
    return entries


def _paper_actors(libraries: dict[str, Library]) -> Sequence[str]:
    """Those who squat, jump and run. With no motion capture, five parametric bodies."""
    able = [
        name
        for name, library in sorted(libraries.items())
        if library.episodes.get("squat")
        and library.episodes.get("jump")
        and library.gaits.get("run")
    ]
    if libraries and not able:
        raise SettingsError("no actor in the motion capture has clips of squat, jump and run")
    return able or [f"body-{number}" for number in range(1, 6)]


def _record(folder: Path, plan: Plan, job: tuple[int, str, int]) -> Entry:
    actor_number, actor, number = job
    rng = np.random.default_rng([plan.seed, 4, actor_number, number])
    subject = actor or f"seed{plan.seed}-body{number + 1}"
    path = (
        folder / f"simulated-{plan.scene}-{actor_number + 1}-{number + 1:04}{SUFFIXES[plan.sensor]}"
    )
    writer = importlib.import_module(f"radarhar_training.{plan.sensor}.simulate")
    if plan.scene == "paper":
        own = np.random.default_rng([plan.seed, 5, actor_number])
        person = Person(height_m=own.uniform(1.62, 1.88), pace=own.uniform(0.85, 1.15))
        motion = scenes.paper_group(rng, person, plan.libraries().get(actor, Library()))
        settings = writer.write(
            path, scenes.labelled_as_in_paper(motion), Floor(), rng, writer.PAPER_SITE
        )
    else:
        floor = Floor() if plan.scene == "visit" else Floor.random(rng)
        settings = writer.write(path, plan.perform(floor, rng), floor, rng)
    activity = "empty" if plan.scene == "empty" else ""
    return Entry(path=path, subject=subject, activity=activity, simulated=True, settings=settings)
