import contextlib
import logging

import click

from radarhar.demo import play


@click.command()
@click.option(
    "--speed", type=click.FloatRange(0.5, 20), default=1.0, help="Times real time.  [default: 1]"
)
def command(speed: float) -> None:
    """Watch a simulated person's activities, and a fall, arrive over MQTT.

    It needs no radar and no broker, and ends by itself within a minute.
    """
    logging.disable()  # the subscriber tells the story
    with contextlib.closing(play(speed)) as lines:
        for line in lines:
            click.echo(line)
