"""The point-cloud path on simulated frames: each stage, files, and serial bytes to MQTT."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from radarhar.drivers.ti_decoder import TiDecoder
from radarhar.emulator.ti import packets
from radarhar.frontend.points import PointFrontEnd
from radarhar.model import Model
from radarhar.model.crowd import Crowd
from radarhar.pipeline import Pipeline
from radarhar.recordings import open_recording
from radarhar.recordings.points import write_points_csv
from radarhar.simulator import scenes
from radarhar.simulator.point_board import Board
from radarhar.simulator.points import PointSite
from radarhar.stream import BINS_PER_S, Chunk
from radarhar.ti_config import BoardConfig
from tools.benchmark.measure import RADARHAR, cpu_s, replay, row, usage, use_one_core

SECONDS, LIVE_REPEATS = 120, 10
# Someone is always about, in a cluttered room with ghosts: about 70 points a frame.
SITE = PointSite(board=Board(static=True, leaks=True, speed_step_mps=0.12), furniture=20, mirrors=2)
MOUNTING = ("--height-m", SITE.mounting.height_m, "--tilt-deg", SITE.mounting.tilt_deg)


def _stages(chunks: list[Chunk], reads: list[bytes]) -> None:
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
    row("A frame at a time", "CPU a decision", "times real time")
    for name, work in stages.items():
        used_s = cpu_s(work, 3)
        row(name, f"{used_s / SECONDS / BINS_PER_S * 1e6:.0f} µs", f"{SECONDS / used_s:,.0f}")


def _service(folder: Path, recording: Path, seconds: float) -> None:
    """`emulate` as fast as `run` will take it, into a real Mosquitto. Start-up is included."""
    sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
    from support.mosquitto import Mosquitto  # type: ignore[import-not-found]

    port = folder / "radar"
    emulate = (RADARHAR, "emulate", recording, "--radar", "ti", "--link", port, "--speed", 10_000)
    with (
        Mosquitto(folder) as broker,
        subprocess.Popen(list(map(str, emulate)), stdout=subprocess.DEVNULL) as board,
    ):
        heard = broker.subscribe()
        while not port.exists() and board.poll() is None:
            time.sleep(0.1)
        flags = ("--port", port, "--broker", broker.url, "--name", "test", "--state-dir", folder)
        run = (RADARHAR, "run", "--radar", "ti", "--simulated", *flags, *MOUNTING)
        with subprocess.Popen(list(map(str, run)), stderr=subprocess.DEVNULL) as service:
            board.wait()
            process = Path(f"/proc/{service.pid}")
            ticks = sum(map(int, (process / "stat").read_text().split()[13:15]))
            peak_kib = int((process / "status").read_text().partition("VmHWM:")[2].split()[0])
            service.terminate()
        used_s = ticks / os.sysconf("SC_CLK_TCK")
        cells = f"{used_s:.2f} s", f"{seconds / used_s:,.0f}", f"{peak_kib * 1024 / 1e6:.0f} MB"
        row(f"run, to MQTT ({len(heard.values('activity'))} activities heard)", *cells)


@click.command(help=__doc__)
def command() -> None:
    use_one_core()
    rng = np.random.default_rng(11)
    chunks = SITE.render([scenes.life(rng, SECONDS, SITE.floor)], rng)
    with tempfile.TemporaryDirectory() as name:
        short, long, seconds = Path(name) / "a.csv", Path(name) / "b.csv", SECONDS * LIVE_REPEATS
        write_points_csv(short, chunks, simulated=True)
        write_points_csv(long, chunks * LIVE_REPEATS, simulated=True)
        _stages(chunks, [data for _, data in packets(open_recording(short))])
        row(f"{seconds:,} s, start-up included", "CPU", "times real time", "peak memory")
        used = usage(RADARHAR, "classify", long, "--format", "jsonl", *MOUNTING)
        row(
            "classify",
            f"{used.cpu_s:.2f} s",
            f"{seconds / used.cpu_s:,.0f}",
            f"{used.peak_mb:.0f} MB",
        )
        _service(Path(name), long, seconds)
