"""Flags that several commands share."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])
Settings = TypeVar("Settings")

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def add(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return add


# A flag that was not given is None, so that a config file or a default can fill it.
model_option = click.option("--model", type=FILE, help="A model file, in place of the shipped one.")
radar_options = _together(
    click.option("--carrier-ghz", type=float, help="A CW radar's carrier.  [default: 24.125]"),
    click.option("--invert/--no-invert", default=None, help="Swap I and Q: towards becomes away."),
)
tracker_options = _together(
    click.option(
        "--presence-hold-s", type=float, help="How long presence outlasts movement.  [default: 30]"
    ),
    click.option(
        "--confirm-delay-s", type=float, help="From a suspected to a confirmed fall.  [default: 10]"
    ),
    click.option(
        "--fall-threshold",
        type=float,
        help="From 0.05 to 0.99. Lower finds more falls, and more false ones.",
    ),
)


def from_flags(kind: type[Settings], flags: dict[str, Any]) -> Settings:
    """A settings dataclass, from those of its flags that were given."""
    names = (field.name for field in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: flags[name] for name in names if flags.get(name) is not None})
