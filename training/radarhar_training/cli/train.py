from pathlib import Path

import click
import msgspec

from radarhar.cli.options import FOLDER
from radarhar_training.recipe import load_recipe
from radarhar_training.train import train


@click.command()
@click.argument("folders", nargs=-1, type=FOLDER)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The model file to write.",
)
@click.option(
    "--recipe",
    default="doppler",
    show_default=True,
    help="A built-in recipe's name, or a TOML file.",
)
@click.option("--mocap", type=FOLDER, help="A dataset folder of motion capture, for the simulator.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs",
    show_default=True,
    help="Where examples and checkpoints are kept.",
)
@click.option(
    "--steps", type=click.IntRange(1), help="Train for this many steps, not the recipe's."
)
@click.option("--seed", type=click.IntRange(0), help="Use this seed, not the recipe's.")
def command(
    folders: tuple[Path, ...],
    out: Path,
    recipe: str,
    mocap: Path | None,
    work: Path,
    steps: int | None,
    seed: int | None,
) -> None:
    """Train a quantized model on dataset FOLDERS, and on the simulator if the recipe says so.

    After an interruption, run the same command again: it goes on where it stopped.
    """
    plan, replace = load_recipe(recipe), msgspec.structs.replace
    if steps:
        plan = replace(plan, schedule=replace(plan.schedule, steps=steps))
    if seed is not None:
        plan = replace(plan, seed=seed)
    train(plan, folders, mocap=mocap, out=out, work=work)
    click.echo(f"Wrote {out} ({out.stat().st_size / 1000:.0f} KB). Next: radarhar-train evaluate")
