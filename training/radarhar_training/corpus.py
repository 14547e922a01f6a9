"""Turns dataset folders and the simulator into examples, on all cores, and keeps them on disk."""

import functools
import hashlib
import importlib.util
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from radarhar.errors import RecordingError
from radarhar.files import replacing
from radarhar.parallel import in_parallel
from radarhar.recordings.dataset import Entry, read_index
from radarhar.recordings.tables import folded
from radarhar.simulator.mocap import Library, load_libraries
from radarhar_training.examples import UNKNOWN, Example, teaching_for
from radarhar_training.recipe import Dataset, Recipe

HOLD_OUT_ONE_IN = 5
SHARD_SIZE = 50  # recordings, or simulated minutes: what an interruption can cost


@dataclass(frozen=True)
class Source:
    share: float
    examples: list[Example]
    plain_share: float = 0.0


@dataclass(frozen=True)
class Corpus:
    labels: list[str]
    sources: list[Source]
    learned_from: dict[str, list[str]]
    fingerprint: str


def group_of(entry: Entry) -> str:
    """What is held out together: a person, or a file where nobody is named."""
    return entry.subject or folded(entry.path.stem)


def fingerprint(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


def training_entries(folder: Path, use: Dataset) -> list[Entry]:
    entries = read_index(folder)
    groups = sorted(
        {group_of(entry) for entry in entries}, key=lambda g: (zlib.crc32(g.encode()), g)
    )
    default = groups[1::HOLD_OUT_ONE_IN] if len(groups) > 2 else []
    held = {folded(group) for group in (default if use.hold_out is None else use.hold_out)}
    kept = [
        entry for entry in entries if group_of(entry) not in held and entry.activity not in use.skip
    ]
    if not kept:
        raise RecordingError(f"{folder}: the recipe leaves nothing of it to learn from")
    return kept


def gather(recipe: Recipe, folders: Sequence[Path], mocap: Path | None, cache: Path) -> Corpus:
    chosen = {folder: training_entries(folder, _use(recipe, folder)) for folder in folders}
    return gather_entries(recipe, chosen, mocap, cache)


def _use(recipe: Recipe, folder: Path) -> Dataset:
    return recipe.datasets.get(folder.resolve().name, Dataset())


def gather_entries(
    recipe: Recipe,
    chosen: Mapping[Path, Sequence[Entry]],
    mocap: Path | None,
    cache: Path,
    known: Sequence[str] = (),
) -> Corpus:
    """`known` are labels to keep, whether or not the data has them."""
    if not importlib.util.find_spec("tensorflow"):  # say so now, not after minutes of preparing
        raise ModuleNotFoundError("training needs TensorFlow", name="tensorflow")
    chosen = {folder: entries for folder, entries in chosen.items() if entries}
    activities = {
        activity
        for entries in chosen.values()
        for entry in entries
        for activity in (entry.activity, *(span.activity for span in entry.spans()))
    }
    simulation = recipe.simulation
    labels = teaching_for(recipe.sensor).labels(
        {*activities, *known} - {"", UNKNOWN}, simulated=simulation.share > 0
    )
    if len(labels) < 2 or not (chosen or simulation.share):
        raise RecordingError("nothing to learn: give dataset folders with labelled activities")

    cache.mkdir(parents=True, exist_ok=True)
    common = (recipe.sensor, recipe.seed, labels)
    plans: list[tuple[Dataset, dict[Path, Callable[[], list[Example]]]]] = []
    for folder, entries in chosen.items():
        shards: dict[Path, Callable[[], list[Example]]] = {}
        for first in range(0, len(entries), SHARD_SIZE):
            some, copies = entries[first : first + SHARD_SIZE], _use(recipe, folder).copies
            facts = [(str(e.path), _stamp(e.path), e.activity, e.settings, e.spans()) for e in some]
            key = fingerprint(common, copies, facts)
            shards[cache / f"{folder.resolve().name}-{key}.npz"] = functools.partial(
                _recorded, *common, some, copies
            )
        plans.append((_use(recipe, folder), shards))
    if simulation.share:
        bodies = (mocap, tuple(simulation.hold_out))
        clips = [(entry, _stamp(entry.path)) for entry in read_index(mocap)] if mocap else []
        shards = {}
        for first in range(0, simulation.minutes, SHARD_SIZE):
            minutes = range(first, min(first + SHARD_SIZE, simulation.minutes))
            key = fingerprint(common, bodies, clips, minutes)
            shards[cache / f"simulated-{key}.npz"] = functools.partial(
                _simulated, *common, bodies, minutes
            )
        plans.append((Dataset(share=simulation.share), shards))

    missing = [shard for _, shards in plans for shard in shards.items() if not shard[0].exists()]
    for _ in tqdm(in_parallel(_make, missing), "Preparing", len(missing), unit="shard"):
        pass
    learned_from: dict[str, list[str]] = {}
    for folder, entries in chosen.items():
        learned_from.setdefault(folder.resolve().name, []).extend(
            sorted({group_of(e) for e in entries})
        )
    return Corpus(
        labels,
        [
            Source(use.share, [e for path in shards for e in _load(path)], use.plain_share)
            for use, shards in plans
        ],
        learned_from,
        fingerprint([path.name for _, shards in plans for path in shards]),
    )


@functools.cache
def bodies_for_training(mocap: Path | None, hold_out: tuple[str, ...]) -> Library:
    libraries = load_libraries(mocap) if mocap else {}
    return Library.merged([library for name, library in libraries.items() if name not in hold_out])


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _recorded(
    sensor: str, seed: int, labels: list[str], entries: Sequence[Entry], copies: int
) -> list[Example]:
    examples = []
    for entry in entries:
        rng = np.random.default_rng([seed, zlib.crc32(entry.path.name.encode())])
        examples += teaching_for(sensor).recorded(entry, labels, copies, rng)
    return examples


def _simulated(
    sensor: str,
    seed: int,
    labels: list[str],
    bodies: tuple[Path | None, tuple[str, ...]],
    minutes: range,
) -> list[Example]:
    library = bodies_for_training(*bodies)
    return [
        teaching_for(sensor).simulated(library, labels, np.random.default_rng([seed, 1, minute]))
        for minute in minutes
    ]


def _make(shard: tuple[Path, Callable[[], list[Example]]]) -> None:
    path, make = shard
    examples = make()
    with replacing(path) as file:
        np.savez(
            file,
            features=np.concatenate([example.features for example in examples]),
            allowed=np.concatenate([example.allowed for example in examples]),
            ends=np.cumsum([len(example) for example in examples]),
        )


def _load(path: Path) -> list[Example]:
    with np.load(path) as shard:
        cuts = shard["ends"][:-1]
        return list(
            map(Example, np.split(shard["features"], cuts), np.split(shard["allowed"], cuts))
        )
