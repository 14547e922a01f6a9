import os
from pathlib import Path

import click

from radarhar.cli.service_options import config_option
from radarhar.history.erase import erase, sensors_in, watch_logs
from radarhar.service.config import load

INSTALLED_STATE = Path("/var/lib/radarhar")


@click.command()
@config_option
@click.option("--name", help="Only this sensor.  [default: every one, and the log of `watch`]")
@click.option(
    "--state-dir",
    type=click.Path(path_type=Path),
    help=f"[default: ~/.local/state/radarhar and {INSTALLED_STATE}]",
)
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(config: Path | None, name: str | None, state_dir: Path | None, yes: bool) -> None:
    """Erase the timeline, the clips, the examples and past events, even while the sensor runs.

    Open alarms and settings stay. Folders made by `radarhar record` are not touched.
    """
    settings = load(config, {"name": name, "state_dir": state_dir})
    name = settings.name if config else name
    folders = [settings.state_dir]
    if not state_dir and INSTALLED_STATE.exists() and INSTALLED_STATE not in folders:
        if not os.access(INSTALLED_STATE, os.W_OK):
            raise click.ClickException(f"only root can erase {INSTALLED_STATE}: use sudo")
        folders.append(INSTALLED_STATE)
    sensors = [(f, found) for f in folders for found in sensors_in(f) if name in (None, found)]
    logs = [] if name else [log for folder in folders for log in watch_logs(folder)]
    things = [f"the history of {found} in {folder}" for folder, found in sensors]
    things += map(str, logs)
    if not things:
        places = " or ".join(map(str, folders))
        raise click.ClickException(f"no history{f' of {name}' if name else ''} is in {places}")
    if not yes:
        click.confirm(f"Erase {', '.join(things)}?", abort=True)
    for folder, found in sensors:
        erase(folder, found)
    for log in logs:
        log.unlink()
    click.echo("\n".join(f"Erased {thing}" for thing in things))
