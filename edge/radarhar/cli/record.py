import contextlib
import math
import signal
from pathlib import Path
from typing import Any

import click

from radarhar.cli.options import radar_options
from radarhar.cli.service_options import config_option
from radarhar.drivers import KINDS, open_driver
from radarhar.errors import SettingsError
from radarhar.record import READY_S, ROUNDS, Recorder, Take, prompt
from radarhar.recordings.tables import as_name
from radarhar.service.config import load


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--activity", "names", multiple=True, help="Only this, or one of your own. May be repeated."
)
@click.option("--rounds", type=click.IntRange(1, 100), default=3, show_default=True)
@click.option("--free", is_flag=True, help="No prompts: one recording, until Ctrl-C.")
@click.option("--seconds", type=click.FloatRange(1), help="The length of each take.")
@click.option("--subject", default="", help="Who is recorded.")
@click.option(
    "--max-mb",
    type=click.FloatRange(0.01),
    default=1000,
    show_default=True,
    help="The folder's cap.",
)
@config_option
@click.option("--radar", type=click.Choice(list(KINDS)), help="The board.  [default: sampler]")
@click.option("--port", help="The board's serial port, or the sound card's name.")
@radar_options
@click.option("--simulated/--no-simulated", default=None, help="Mark the recordings as simulated.")
def command(
    folder: Path,
    names: tuple[str, ...],
    rounds: int,
    free: bool,
    seconds: float | None,
    subject: str,
    max_mb: float,
    config: Path | None,
    **flags: Any,
) -> None:
    """Prompt a person through the activities, and add the labelled takes to the dataset FOLDER.

    Ctrl-C ends it, and keeps what has been recorded.
    """
    settings, activities = load(config, flags), [as_name(name) for name in names]
    if not settings.port:
        raise SettingsError("port is missing: give the radar's, such as --port /dev/ttyUSB0")
    if not all(activities) or (free and activities[1:]):
        raise SettingsError("--activity needs a name, and with --free there can be only one")
    takes = [Take(activity="".join(activities), seconds=seconds or math.inf)]
    if not free:
        script = list(activities or ROUNDS[KINDS[settings.radar]]) * rounds
        takes = [Take(activity=a, seconds=seconds or prompt(a)[1], ready_s=READY_S) for a in script]
    if "fall" in activities:
        click.secho("Falls hurt. Only a fit adult, onto a mattress, with someone there.", fg="red")

    def say(number: int, take: Take, go: bool) -> None:
        if free:
            click.echo("Recording. Ctrl-C ends it.")
        elif go:
            click.secho(f"\a      NOW, for {take.seconds:g} s", bold=True, fg="green")
        else:
            click.echo(f"{number:>2}/{len(takes)} Get ready. At NOW: {prompt(take.activity)[0]}")

    driver = open_driver(settings.radar, settings.port, settings.radar_settings)
    with contextlib.closing(driver):
        recorder = Recorder(driver, settings, folder, subject=as_name(subject), cap_mb=max_mb)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: recorder.stop.set())
        try:
            recorder.run(takes, say)
        finally:
            if recorder.entries:
                kind = "Simulated recordings" if settings.simulated else "Recordings"
                click.echo(f"{kind} added to {folder}: {len(recorder.entries)}")
