"""The point-cloud path on simulated frames: each stage, and the whole."""

import functools
import itertools
from collections.abc import Iterator

import click
import numpy as np

from radarhar.drivers.ti_decoder import TiDecoder
from radarhar.drivers.ti_protocol import encode
from radarhar.frontend.points import PointFrontEnd
from radarhar.model import Model
from radarhar.model.crowd import Crowd
from radarhar.pipeline import Pipeline
from radarhar.simulator import scenes
from radarhar.simulator.point_board import Board
from radarhar.simulator.points import PointSite
from radarhar.stream import Chunk, Frame
from radarhar.ti_config import BoardConfig
from tools.benchmark.measure import replay, time_stages, use_one_core

SECONDS = 120
# Someone is always about, in a cluttered room with ghosts: about 70 points a frame.
SITE = PointSite(board=Board(static=True, leaks=True, speed_step_mps=0.12), furniture=20, mirrors=2)
MOUNTING = ("--height-m", SITE.mounting.height_m, "--tilt-deg", SITE.mounting.tilt_deg)


@functools.cache
def frames() -> list[Chunk]:
    rng = np.random.default_rng(11)
    return SITE.render([scenes.life(rng, SECONDS, SITE.floor)], rng)


def sent(seconds: float) -> Iterator[bytes]:
    """The frames over and over, as a board sends them."""
    clouds = itertools.cycle(frame.points for frame in frames() if isinstance(frame, Frame))
    for number in range(round(seconds / SITE.board.frame_s)):
        yield encode(number, next(clouds), number * SITE.board.frame_s)


@click.command(help=__doc__)
def command() -> None:
    use_one_core()
    chunks, reads = frames(), list(sent(SECONDS))
    front_end, crowd = PointFrontEnd(SITE.settings), Crowd(Model.shipped("points"))
    features = [rows for chunk in chunks for rows in front_end.process(chunk).values]
    pipeline = Pipeline("points", radar=SITE.settings)

    stages = {
        "Driver": lambda: list(map(TiDecoder(BoardConfig()).feed, reads)),
        "Front end": lambda: list(map(front_end.process, chunks)),
        "Model, for every track": lambda: list(map(crowd.step, features)),
        "Whole, serial bytes to events": lambda: replay(
            TiDecoder(BoardConfig(), live=True), reads, pipeline
        ),
    }
    time_stages(stages, SECONDS)
