import functools
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import click

from radarhar.cli.options import FILE, from_flags, model_option, radar_options, tracker_options
from radarhar.errors import RadarharError, SettingsError
from radarhar.model import Model
from radarhar.outputs.text import CSV_COLUMNS, FORMATS
from radarhar.parallel import cores, in_parallel
from radarhar.pipeline import classify
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry, read_index
from radarhar.settings import RadarSettings
from radarhar.tracker import TrackerSettings

PARALLEL_BYTES = 4_000_000  # for less, starting the workers costs more than they save

_load_model = functools.cache(Model)


@dataclass(frozen=True)
class _Job:
    name: str
    entry: Entry
    model: Path | None
    tracker: TrackerSettings
    format: str
    plot: Path | None

    def write(self, output: IO[str]) -> str | None:
        """Returns what went wrong, if anything."""
        entry, model = self.entry, _load_model(self.model) if self.model else None
        try:
            recording = open_recording(entry.path, entry.settings)
            simulated = entry.simulated or recording.simulated
            events = classify(entry.path, model=model, radar=entry.settings, tracker=self.tracker)
            if self.plot:
                from radarhar.outputs.plot import save_plot

                save_plot(self.plot, recording, kept := list(events), simulated=simulated)
                events = iter(kept)
            for line in FORMATS[self.format](self.name, events, simulated=simulated):
                output.write(line + "\n")
        except RadarharError as error:
            return str(error)
        return None


def _spool(folder: str, job: _Job) -> tuple[Path, str | None]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder, delete=False) as output:
        return Path(output.name), job.write(output)


def _run(jobs: list[_Job]) -> Iterator[str | None]:
    size = sum(job.entry.path.stat().st_size for job in jobs if job.entry.path.is_file())
    if min(cores(), len(jobs)) < 2 or size < PARALLEL_BYTES:
        yield from (job.write(sys.stdout) for job in jobs)
        return
    with tempfile.TemporaryDirectory() as folder:
        for path, failure in in_parallel(functools.partial(_spool, folder), jobs):
            with path.open(encoding="utf-8") as lines:
                shutil.copyfileobj(lines, sys.stdout)
            path.unlink()
            yield failure


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path())
@click.option(
    "--format", "format_", type=click.Choice(list(FORMATS)), default="timeline", show_default=True
)
@click.option(
    "--plot", type=FILE, help="Also draw one recording and its labels (.png, .svg, .pdf)."
)
@model_option
@radar_options
@tracker_options
def command(
    paths: tuple[str, ...], format_: str, plot: Path | None, model: Path | None, **flags: Any
) -> None:
    """Label the activities and falls in recordings, or in dataset folders.

    A file that cannot be read is reported, and the others are still done.
    """
    radar, tracker = from_flags(RadarSettings, flags), from_flags(TrackerSettings, flags)
    named: list[tuple[str, Entry]] = []
    for path in paths:
        if Path(path).is_dir():
            named += [(str(entry.path), entry) for entry in read_index(Path(path), radar)]
        else:
            named.append((path, Entry(path=Path(path), settings=radar)))
    if plot and len(named) > 1:
        raise SettingsError(f"--plot draws one recording, but {len(named)} were given")
    if model:
        _load_model(model)
    if format_ == "csv":
        click.echo(",".join(CSV_COLUMNS))
    jobs = [_Job(name, entry, model, tracker, format_, plot) for name, entry in named]
    if failures := [failure for failure in _run(jobs) if failure]:
        raise RadarharError("\n".join(failures))
