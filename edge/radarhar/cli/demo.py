import contextlib
import logging

import click


@click.command()
@click.option(
    "--speed", type=click.FloatRange(0.5, 20), default=1.0, help="Times real time.  [default: 1]"
)
@click.option("--http", default="0", metavar="PORT", help="The page's port.  [default: a free one]")
@click.option("--stay", is_flag=True, help="Repeat until Ctrl-C, and leave the alarm to you.")
def command(speed: float, http: str, stay: bool) -> None:
    """Watch a simulated person's activities, and a fall, arrive over MQTT and on the page.

    It needs no radar and no broker, and ends by itself within a minute.
    """
    from radarhar.demo import play  # it needs an extra, which --help does not

    logging.disable()  # the subscriber tells the story
    with contextlib.closing(play(speed, http=http, stay=stay)) as lines:
        for line in lines:
            click.echo(line)
