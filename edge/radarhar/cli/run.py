import logging
import os
import signal
import threading
from pathlib import Path
from typing import Any

import click

from radarhar.cli.options import model_option, radar_options, tracker_options
from radarhar.cli.service_options import broker_options, config_option, http_options
from radarhar.drivers import KINDS
from radarhar.service.config import load
from radarhar.service.loop import Service


@click.command()
@config_option
@click.option("--radar", type=click.Choice(list(KINDS)), help="The board.  [default: sampler]")
@click.option("--port", help="The board's serial port, or the sound card's name.")
@radar_options
@model_option
@tracker_options
@broker_options
@click.option(
    "--home-assistant/--no-home-assistant",
    default=None,
    help="Announce the sensor to Home Assistant.  [default: on]",
)
@click.option(
    "--state-dir",
    type=click.Path(path_type=Path),
    help="Keeps alarms and unsent events.  [default: ~/.local/state/radarhar]",
)
@http_options
@click.option("--storage-mb", type=float, help="The cap on the page's history.  [default: 200]")
@click.option("--pause-min", type=float, help="How long a pause lasts.  [default: 30]")
@click.option("--inactivity-h", type=float, help="Alert when nobody has moved for this long.")
@click.option("--led-pin", type=int, help="GPIO number of a status LED.")
@click.option("--buzzer-pin", type=int, help="GPIO number of a buzzer or relay.")
@click.option(
    "--buzzer-active-low/--no-buzzer-active-low", default=None, help="It is on when the pin is low."
)
@click.option("--button-pin", type=int, help="GPIO number of an acknowledge button.")
@click.option("--simulated/--no-simulated", default=None, help="Mark every event as simulated.")
def command(config: Path | None, **flags: Any) -> None:
    """Read a radar, and publish activity, presence and falls to MQTT.

    It keeps trying while the radar or the broker is away. A flag wins over the config file, where
    --state-dir is written state_dir.
    """
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "  # systemd adds its own
    logging.basicConfig(level=logging.INFO, format=f"{stamp}%(message)s", datefmt="%H:%M:%S")
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Service(load(config, flags)) as service:
        service.run(stop)
