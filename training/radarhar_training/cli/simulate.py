from pathlib import Path
from typing import Any

import click

from radarhar.cli.options import FOLDER
from radarhar_training.simulate import SCENES, SUFFIXES, Plan, simulate


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--scene",
    type=click.Choice(SCENES),
    default="drill",
    help="drill: every activity, and many falls. falls: nothing else. everyday: home life with no "
    "fall. empty: nobody. visit: the demo's scene. paper: the CW paper's 40 s groups.",
)
@click.option("--sensor", type=click.Choice(list(SUFFIXES)), default="doppler")
@click.option(
    "--count",
    type=click.IntRange(1, 100_000),
    default=20,
    help="Recordings; for paper, groups a person.",
)
@click.option("--seconds", type=click.FloatRange(1, 1800), default=60.0, help="Of each recording.")
@click.option("--mocap", type=FOLDER, help="A dataset folder of motion capture (.bvh, .npz).")
@click.option("--actor", "actors", multiple=True, help="Use only these of its subjects.")
@click.option("--seed", type=click.IntRange(0), default=0)
def command(folder: Path, count: int, **plan: Any) -> None:
    """Write simulated recordings, with exact labels, into the new dataset FOLDER."""
    entries = simulate(folder, Plan(**plan), count)
    click.echo(f"Wrote {len(entries)} simulated recordings to {folder}")
