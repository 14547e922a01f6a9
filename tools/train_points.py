"""Rebuilds the shipped point-cloud model: python tools/train_points.py DATA

DATA holds the folders `points` and `mocap` that docs/model-card-points.md lists.
"""

from pathlib import Path

import click

from radarhar.cli.options import FOLDER
from radarhar.model import SHIPPED
from radarhar_training.points.prepare import prepare
from radarhar_training.recipe import load_recipe
from radarhar_training.train import train


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.option("--work", type=Path, default=Path("runs/points"), show_default=True)
@click.option("--out", type=Path, default=SHIPPED / "points.tflite")
@click.option("--recipe", default="points", show_default=True)
def main(data: Path, work: Path, out: Path, recipe: str) -> None:
    folders = prepare(data / "points", work / "data")
    train(load_recipe(recipe), folders, mocap=data / "mocap", out=out, work=work)


if __name__ == "__main__":
    main()
