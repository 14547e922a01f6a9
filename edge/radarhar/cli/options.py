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


def together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def add(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return add


def _boxes(flag: str, name: str, purpose: str) -> Callable[[Function], Function]:
    return click.option(
        flag,
        name,
        type=float,
        nargs=4,
        multiple=True,
        callback=lambda _context, _option, boxes: boxes or None,
        metavar="LEFT RIGHT NEAR FAR",
        help=f"{purpose}, in metres from a point-cloud radar. May be repeated.",
    )


# A flag that was not given is None, so that a config file or a default can fill it.
model_option = click.option("--model", type=FILE, help="A model file, in place of the shipped one.")
radar_options = together(
    click.option("--carrier-ghz", type=float, help="A CW radar's carrier.  [default: 24.125]"),
    click.option("--invert/--no-invert", default=None, help="Swap I and Q: towards becomes away."),
    click.option("--height-m", type=float, help="A point-cloud radar's height above the floor."),
    click.option("--tilt-deg", type=float, help="Its tilt, downwards.  [default: 0]"),
    click.option("--cfg", metavar="FILE", help="A TI board's .cfg, or 'iwr6843' for our own."),
    click.option("--command-port", metavar="DEV", help="Where a TI board takes its .cfg."),
    click.option("--slice-s", type=float, help="How long points accumulate.  [default: 0.2]"),
    _boxes("--ignore", "ignore", "An area to ignore"),
)
tracker_options = together(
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
    click.option(
        "--floor-delay-s",
        type=float,
        help="Time on the floor that raises the alarm with no fall seen.  [default: 60]",
    ),
    _boxes("--bed", "beds", "A bed or sofa"),
)


def from_flags(kind: type[Settings], flags: dict[str, Any]) -> Settings:
    """A settings dataclass, from those of its flags that were given."""
    names = (field.name for field in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: flags[name] for name in names if flags.get(name) is not None})
