from pathlib import Path

import click

from radarhar.cli.options import FOLDER, model_option
from radarhar_training.corpus import group_of
from radarhar_training.evaluate import held_out, model_for, score


@click.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@model_option
def command(folders: tuple[Path, ...], model: Path | None) -> None:
    """Score a model on dataset FOLDERS, leaving out everyone that it learned from.

    A model knows its datasets by their folders' names, so keep those.
    """
    for folder in folders:
        loaded = model_for(folder, model)
        entries = held_out(folder, loaded)
        result = score(entries, loaded)
        simulated = f", {result.simulated} of them simulated" if result.simulated else ""
        groups = len({group_of(entry) for entry in entries})
        click.echo(
            f"{folder}: {len(entries)} recordings{simulated}; {groups} people or files held out"
        )
        for line in result.lines():
            click.echo(f"  {line}")
