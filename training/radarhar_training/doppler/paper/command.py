import shutil
from pathlib import Path

import click

from radarhar.cli.options import FILE, FOLDER
from radarhar.recordings.dataset import INDEX
from radarhar_training.corpus import fingerprint
from radarhar_training.doppler.paper.groups import load_study
from radarhar_training.simulate import Plan, simulate

TITLE = "Human activity recognition with a CW radar and a Bi-GRU: the paper's experiments"


def _protocol(work: Path, mocap: Path | None, groups: int) -> Path:
    folder = work / f"protocol-{fingerprint(mocap and mocap.resolve(), groups)}"
    if not (folder / INDEX).exists():
        shutil.rmtree(folder, ignore_errors=True)  # our own, left unfinished
        simulate(folder, Plan(scene="paper", mocap=mocap), groups)
    return folder


@click.command(context_settings={"show_default": True})
@click.argument("folders", nargs=-1, type=FOLDER)
@click.option("--out", type=FILE, default="report.html")
@click.option("--mocap", type=FOLDER, help="Simulate the paper's protocol with these actors.")
@click.option("--groups", type=click.IntRange(1), default=20, help="Simulated groups a person.")
@click.option("--folds", type=click.IntRange(2), default=5, help="People are split this many ways.")
@click.option("--folds-run", type=click.IntRange(1), help="Run only the first few folds.")
@click.option("--sweep-folds", type=click.IntRange(0), default=1, help="Folds for the sweeps.")
@click.option("--steps", type=click.IntRange(1), default=200, help="Training steps of each run.")
@click.option("--our-steps", type=click.IntRange(1), help="Another number, for our network alone.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs",
    help="Where finished runs are kept, to resume from.",
)
def command(
    folders: tuple[Path, ...],
    out: Path,
    mocap: Path | None,
    groups: int,
    folds: int,
    folds_run: int | None,
    sweep_folds: int,
    steps: int,
    our_steps: int | None,
    work: Path,
) -> None:
    """Compare Bi-GRU, Bi-LSTM, LSTM and our streaming int8 network, with people held out.

    It studies each of the dataset FOLDERS. With --mocap, or with no folder, it also simulates
    the paper's protocol.
    """
    for folder in (work, out.parent):
        folder.mkdir(parents=True, exist_ok=True)
    studies = [load_study(folder, folder.resolve().name, folds) for folder in folders]
    if mocap or not folders:
        studies.insert(0, load_study(_protocol(work, mocap, groups), "The paper's protocol", folds))

    # TensorFlow is slow to load, so bad data has been refused first.
    from radarhar_training.doppler.paper.experiments import Effort, run_study
    from radarhar_training.doppler.paper.figures import add_study, comparison
    from radarhar_training.report import Report

    report, effort = (
        Report(TITLE),
        Effort(steps, our_steps or steps, folds_run or folds, sweep_folds),
    )
    for study in studies:
        results = run_study(study, effort, work)
        add_study(report, study, results, effort)
        header, rows = comparison(study, results)
        click.echo(study.title)
        for name, *shares, _ in (header, *rows):
            click.echo(f"  {name:<16}" + "".join(f"{share:>10}" for share in shares))
    report.save(out)
    click.echo(f"Wrote {out}")
