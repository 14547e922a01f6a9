"""A recipe: everything, apart from the data, that decides what training produces."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from radarhar.errors import SettingsError

RECIPES = Path(__file__).parent / "recipes"
Count = Annotated[int, msgspec.Meta(ge=1)]
Amount = Annotated[float, msgspec.Meta(ge=0)]
Fraction = Annotated[float, msgspec.Meta(ge=0, lt=1)]


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Dataset(Section, frozen=True):
    """How to use the dataset folder of this name."""

    share: Amount = 0.3  # of each batch, relative to the other shares
    copies: Count = 8  # of each recording, each through another simulated receiver
    plain_share: Fraction = 0.0  # of the draws are not varied further
    hold_out: list[str] | None = None  # people, or unnamed people's files; by default one in five
    skip: list[str] = []  # activities not to learn from


class Simulation(Section, frozen=True):
    share: Amount = 0.0
    minutes: Count = 60
    hold_out: list[str] = []  # motion capture subjects


class Network(Section, frozen=True):
    units: Count = 64
    look_ahead: list[Count] = msgspec.field(default_factory=lambda: [3, 3, 3])  # bins, per layer
    dropout: Fraction = 0.1


class Schedule(Section, frozen=True):
    steps: Count = 2000
    batch: Count = 40
    window_bins: Count = 72
    learning_rate: Amount = 0.002
    weight_decay: Amount = 0.05


class Recipe(Section, frozen=True):
    version: Literal[1] = 1
    sensor: Literal["doppler", "points"] = "doppler"
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    datasets: dict[str, Dataset] = {}
    simulation: Simulation = Simulation()
    network: Network = Network()
    schedule: Schedule = Schedule()


def load_recipe(name_or_path: str) -> Recipe:
    """One of the recipes in the package by name, or a TOML file."""
    shipped = RECIPES / f"{name_or_path}.toml"
    path = shipped if shipped.is_file() else Path(name_or_path)
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Recipe)
    except OSError as error:
        names = ", ".join(sorted(recipe.stem for recipe in RECIPES.glob("*.toml")))
        raise SettingsError(f"{path}: {error.strerror}. Built-in recipes: {names}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path}: {error}") from None
