"""The service's peak memory with its page open, on simulated signal.

The signal plays fast until the five minutes in memory are full. Then all of it is relabelled, which
writes the largest clip that there can be.
"""

import contextlib
import tempfile
from pathlib import Path

import click
import numpy as np

from radarhar.history.recent import KEPT_S
from radarhar.recordings.iq import write_wav
from radarhar.recordings.points import write_points_csv
from radarhar.simulator.doppler import Site
from radarhar.simulator.points import PointSite
from radarhar.simulator.scenes import visit
from radarhar.stream import BINS_PER_S
from tools.benchmark.measure import memory_mb, row, support


def _measure(path: Path, *radar: object) -> float:
    web, start, link = support("web"), support("processes").Process, path.with_suffix(".link")
    with (
        support("mosquitto").Mosquitto(path.parent) as broker,
        start("emulate", path, *radar, "--link", link, "--loop", "--speed", 30),
        start(
            "run",
            *radar,
            "--port",
            link,
            "--broker",
            broker.url,
            "--http",
            0,
            "--simulated",
            "--name",
            path.stem,
            "--state-dir",
            path.parent,
        ) as service,
        contextlib.closing(web.news(url := web.url_of(service))) as stream,
    ):
        for news in stream:
            if any(view["number"] > KEPT_S * BINS_PER_S for view in news["views"]):
                break
        status, text = web.request(
            f"{url}timeline/label", {"start_s": 0, "end_s": news["now"], "activity": "other"}
        )
        if status != 200:
            raise click.ClickException(text)
        return memory_mb(service.popen.pid)


@click.command(help=__doc__)
def command() -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        iq, points, motion = Path(name, "cw.wav"), Path(name, "ti.csv"), visit(rng)
        write_wav(iq, Site().render(motion, rng), simulated=True)
        write_points_csv(points, PointSite().render([motion], rng), simulated=True)
        row("The service with its page open, simulated", "peak memory")
        row("CW", f"{_measure(iq):.0f} MB")
        mounting = "--height-m", 1.8, "--tilt-deg", 10
        row("Points", f"{_measure(points, '--radar', 'ti', *mounting):.0f} MB")
