from pathlib import Path

import click

from radarhar.cli.options import FILE
from radarhar_training.points.paper.clips import radhar_splits, simulated_split

TITLE = "Activity recognition from radar point clouds with a Bi-LSTM: the paper's experiments"


@click.command(context_settings={"show_default": True})
@click.argument("radhar", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=FILE, default="report.html")
@click.option(
    "--epochs", type=click.IntRange(1), default=100, help="Of the run on RadHAR's folders."
)
@click.option("--short-epochs", type=click.IntRange(1), default=100, help="Of each other run.")
@click.option("--people", type=click.IntRange(5), default=60, help="Simulated, a minute each.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs",
    help="Where finished runs are kept, to resume from.",
)
def command(
    radhar: Path | None, out: Path, epochs: int, short_epochs: int, people: int, work: Path
) -> None:
    """Train the paper's network, sweep its settings, and try each of its channels alone.

    RADHAR is that dataset's folder or archive. The paper's five classes are also simulated.
    """
    for folder in (work, out.parent):
        folder.mkdir(parents=True, exist_ok=True)
    real, simulated = radhar_splits(radhar) if radhar else [], simulated_split(people)

    # TensorFlow is slow to load, so bad data has been refused first.
    from radarhar_training.points.paper.experiments import Lab
    from radarhar_training.report import Report

    lab, splits = Lab(Report(TITLE), work, short_epochs), [*real, simulated]
    for split in splits:
        first = split is splits[0]
        click.echo(f"{split.name}: {lab.headline(split, epochs if first else short_epochs):.2%}")
        compared = lab.channels(split) if first or split is simulated else {}
        for name, accuracy in (compared | (lab.sweep(split) if first else {})).items():
            click.echo(f"  {name:<44}{accuracy:.1%} in validation")
    lab.report.save(out)
    click.echo(f"Wrote {out}")
