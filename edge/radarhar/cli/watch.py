import contextlib
import signal
import threading
from pathlib import Path
from typing import Any

import click

from radarhar.cli.options import FILE
from radarhar.cli.service_options import connection_options, http_options
from radarhar.history.erase import WATCH_FOLDER
from radarhar.service.config import load
from radarhar.watch.log import Log
from radarhar.watch.terminal import terminal
from radarhar.watch.watcher import Watcher


@click.command()
@connection_options
@http_options
@click.option(
    "--state-dir",
    type=click.Path(path_type=Path),
    help="Keeps the log.  [default: ~/.local/state/radarhar]",
)
@click.option("--export", type=FILE, help="Write the log so far to this new CSV file, and end.")
def command(export: Path | None, **flags: Any) -> None:
    """Show every sensor on a broker: alarms first, then blind and offline sensors."""
    config = load(None, flags | {"name": "watch"})
    log = Log(config.state_dir / WATCH_FOLDER)
    if export:
        with export.open("xb") as file:
            file.write(log.export())
        click.echo(f"Wrote {export}")
        return
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with contextlib.ExitStack() as parts:
        watcher = parts.enter_context(contextlib.closing(Watcher(config, log)))
        title = f"Broker {config.address}"
        if config.http is not None:
            from radarhar.watch.page import serve

            server = parts.enter_context(contextlib.closing(serve(config, watcher, log)))
            title += f", page {server.url}"
        show = parts.enter_context(terminal(watcher, title))
        while not stop.is_set():
            show(watcher.turn())
