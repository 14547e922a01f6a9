import signal
from pathlib import Path
from typing import Any

import click

from radarhar.cli.options import FILE, from_flags, radar_options
from radarhar.drivers import KINDS
from radarhar.emulator import Playback, check, emulate
from radarhar.errors import SettingsError
from radarhar.recordings import open_recording
from radarhar.settings import RadarSettings


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--radar",
    "kind",
    type=click.Choice(list(KINDS)),
    default="sampler",
    show_default=True,
    help="The board to play as.",
)
@click.option("--link", type=FILE, required=True, help="Where the pseudo-terminal appears.")
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 10_000),
    default=1.0,
    help="Times real time.  [default: 1]",
)
@click.option("--loop", is_flag=True, help="Start again at the end.")
@radar_options
def command(file: Path, kind: str, link: Path, speed: float, loop: bool, **flags: Any) -> None:
    """Play FILE as a radar board. It starts when a program opens the link.

    The flags describe FILE. An emulated CW board is always a 24.125 GHz one, so `run` needs none.
    A TI board given --command-port appears there too, and waits to be configured.
    """
    recording = open_recording(file, from_flags(RadarSettings, flags))
    check(kind, recording)
    next(recording.chunks(), None)  # a damaged file fails before a board is announced
    if not link.absolute().parent.is_dir():
        raise SettingsError(f"--link {link}: there is no folder {link.parent}")
    playback = Playback(link=link, speed=speed, loop=loop)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: playback.stop.set())
    reader = f"radarhar run --radar {kind} --port {link}" + " --simulated" * recording.simulated
    if recording.sensor == "points":
        radar = recording.settings
        reader += f" --height-m {radar.height_m or 'METRES'} --tilt-deg {radar.tilt_deg or 0:g}"
        reader += f" --command-port {radar.command_port}" if radar.command_port else ""
    click.echo(f"Emulating a {kind} board. Read it with: {reader}")
    emulate(kind, recording, playback)
