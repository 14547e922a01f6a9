from pathlib import Path

import click

from radarhar.cli.options import FILE, FOLDER
from radarhar.errors import ModelError
from radarhar_training.adapt import STEPS, adapt
from radarhar_training.evaluate import model_for


@click.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@click.option("--out", required=True, type=FILE, help="The model file to write.")
@click.option("--model", type=FILE, help="Start from this model, not the shipped one.")
@click.option("--steps", type=click.IntRange(1), default=STEPS, show_default=True)
def command(folders: tuple[Path, ...], out: Path, model: Path | None, steps: int) -> None:
    """Teach a model your radar and room, from the labelled recordings in dataset FOLDERS.

    A quarter of each activity is held out. The new model is written only if it does no worse
    there, and still finds simulated falls. An activity with a new name is added.
    """
    verdict = adapt(folders, model_for(folders[0], model), out, steps=steps)
    click.echo("\n".join(verdict.lines()))
    if verdict.objections:
        raise ModelError(
            f"the new model was not kept: {', and '.join(verdict.objections)}. "
            "Check the labels, or record more"
        )
    click.echo(f"Wrote {out}. Use it with: radarhar run --model {out}")
