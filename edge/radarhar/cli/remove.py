from pathlib import Path
from typing import Any

import click

from radarhar.cli.service_options import broker_options, config_option
from radarhar.outputs.mqtt_removal import remove
from radarhar.service.config import load


@click.command()
@config_option
@broker_options
def command(config: Path | None, **flags: Any) -> None:
    """Remove a stopped sensor from Home Assistant, and its retained topics from the broker.

    Its state file stays, so `radarhar run` brings it back as it was.
    """
    settings = load(config, flags)
    count = remove(settings)
    click.echo(f"Removed {settings.name}: {count} retained topics cleared on {settings.address}")
