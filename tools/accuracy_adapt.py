"""Adapts the shipped models on three minutes of a radar new to them, and scores the rest."""

import dataclasses
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from radarhar.cli.options import FOLDER
from radarhar.model import Model
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry, read_index, write_index
from radarhar.recordings.points import write_points_csv
from radarhar.simulator import scenes
from radarhar.simulator.doppler import Site
from radarhar.simulator.echo import Mounting
from radarhar.simulator.receiver import Receiver
from radarhar.simulator.stage import Floor
from radarhar.stream import Frame, Gap
from radarhar_training.adapt import adapt
from radarhar_training.doppler.simulate import write
from radarhar_training.evaluate import model_for, score

Split = tuple[list[Entry], list[Entry]]  # to adapt on, and the rest

# Outside what training drew: on the ceiling, with its wires swapped, and a large mirror image.
NEW_ROOM = Site(
    floor=Floor(2.5, 1.2, 3.5),
    mounting=Mounting(height_m=2.9, tilt_deg=45),
    receiver=Receiver(imbalance=1.8, flicker_hz=150),
    echo_db=24,
)


def cut(entry: Entry, at_s: float, folder: Path) -> tuple[Entry, Entry]:
    chunks = list(open_recording(entry.path, entry.settings).chunks())
    at = np.cumsum([c.seconds for c in chunks if isinstance(c, Frame | Gap)]).searchsorted(at_s)
    first, rest = (folder / f"{name}-{entry.path.name}" for name in ("first", "rest"))
    write_points_csv(first, chunks[:at])
    write_points_csv(rest, chunks[at:])
    return dataclasses.replace(entry, path=first), dataclasses.replace(entry, path=rest)


def ti_pose(data: Path, folder: Path) -> Split:
    """A minute each of one person standing, sitting and lying; then the two other people."""
    entries = read_index(data / "points/ti-pose")
    own = [cut(e, 60, folder)[0] for e in entries if e.subject == "s1" and e.activity != "fall"]
    return own, [entry for entry in entries if entry.subject != "s1"]


def ropehar(data: Path, folder: Path) -> Split:
    """The first 36 s of its five long recordings; then their rest, and every trial."""
    entries = read_index(data / "points/ropehar")
    long = [
        e for e in entries if e.activity not in ("", "fall") or e.note in ("circle", "work_switch")
    ]
    own, rest = zip(*(cut(entry, 36, folder) for entry in long), strict=True)
    return list(own), [*rest, *(entry for entry in entries if entry not in long)]


def simulated_room(data: Path, folder: Path) -> Split:
    """Three simulated minutes of a CW radar; then thirty more."""
    entries = []
    for number in range(33):
        rng, path = np.random.default_rng([2027, 7, number]), folder / f"{number}.wav"
        write(path, scenes.life(rng, 60, NEW_ROOM.floor), NEW_ROOM.floor, rng, NEW_ROOM)
        entries.append(Entry(path=path, simulated=True))
    return entries[:3], entries[3:]


CASES: dict[str, Callable[[Path, Path], Split]] = {
    "ti-pose": ti_pose,
    "ropehar": ropehar,
    "simulated-room": simulated_room,
}


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
def main(data: Path, cases: tuple[str, ...]) -> None:
    for case in cases or CASES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            own, rest = CASES[case](data, folder)
            write_index(folder, own)
            old, started_s = model_for(folder, None), time.monotonic()
            verdict = adapt([folder], old, folder / "new.tflite")
            click.echo(f"{case}: adapted in {time.monotonic() - started_s:.0f} s")
            click.echo("\n".join(verdict.lines() + [f"Refused: {o}" for o in verdict.objections]))
            for model in [old] if verdict.objections else [old, Model(folder / "new.tflite")]:
                result = score(rest, model)
                click.echo(
                    f"The rest, {model.path.name}: {result.wrong_bins:.1%} of bins wrong; falls "
                    f"found {result.falls_found}; {result.false_alarms['suspected']} false"
                )


if __name__ == "__main__":
    main()
