"""10 s, 1 h and 10 h of simulated signal through the command, the Python API and the service.

Start-up is included. The service gets its input from `emulate`, as fast as it will take it, and
publishes to Mosquitto. Other kinds of file, and many files at once, come last.
"""

import os
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile

from radarhar.recordings.points import write_points_csv
from radarhar.stream import RATE_HZ
from tools.benchmark import doppler, points
from tools.benchmark.measure import (
    RADARHAR,
    memory_mb,
    process_cpu_s,
    row,
    support,
    usage,
    use_one_core,
)

API = """
import sys, radarhar
radar = radarhar.RadarSettings(height_m=float(sys.argv[3]), tilt_deg=float(sys.argv[5]))
sum(1 for _ in radarhar.classify(sys.argv[1], radar=radar))
"""
OTHER_S, MANY = 1200, 8


def _wav(folder: Path, seconds: int, rate_hz: int = RATE_HZ) -> Path:
    piece = doppler.signal()[np.arange(doppler.SECONDS * rate_hz) * RATE_HZ // rate_hz]
    with soundfile.SoundFile(folder / "a.wav", "w", rate_hz, 2) as sound:
        for start in range(0, seconds, doppler.SECONDS):
            sound.write(piece[: (seconds - start) * rate_hz])
    return folder / "a.wav"


def _capture(folder: Path, seconds: int) -> Path:
    with (folder / "a.dat").open("wb") as file:
        file.writelines(points.sent(seconds))
    return folder / "a.dat"


def _show(name: str, seconds: int, cpu_s: float, peak_mb: float) -> None:
    row(f"{name}, {seconds:,} s", f"{cpu_s:.2f} s", f"{seconds / cpu_s:,.0f}", f"{peak_mb:.0f} MB")


def _classify(name: str, path: Path, seconds: int) -> None:
    used = usage(RADARHAR, "classify", path, "--format", "jsonl", *points.MOUNTING)
    _show(name, seconds, used.cpu_s, used.peak_mb)


def _service(radar: str, path: Path, seconds: int) -> None:
    start, link = support("processes").Process, path.with_suffix(".link")
    flags = ("--radar", radar, *points.MOUNTING)
    with (
        support("mosquitto").Mosquitto(path.parent) as broker,
        start("emulate", path, *flags, "--link", link, "--speed", 10_000) as board,
    ):
        support("processes").wait_for(link.exists)
        where = ("--port", link, "--broker", broker.url, "--state-dir", path.parent)
        with start("run", *flags, *where, "--simulated") as service:
            board.popen.wait()
            pid = service.popen.pid
            _show(f"{radar}: run", seconds, process_cpu_s(pid), memory_mb(pid))


def _other_files(folder: Path) -> None:
    _classify("classify, 44.1 kHz WAV", _wav(folder, OTHER_S, 44_100), OTHER_S)
    table, iq = folder / "a.csv", np.tile(doppler.signal(), (OTHER_S // doppler.SECONDS, 1))
    rows = np.column_stack([np.arange(len(iq)) / RATE_HZ, iq * 2**15])
    np.savetxt(table, rows, "%.4f,%d,%d", header="time_s,i,q", comments="")
    _classify("classify, I/Q CSV", table, OTHER_S)
    write_points_csv(table, points.frames() * (OTHER_S // points.SECONDS))
    _classify("classify, points CSV", table, OTHER_S)


@click.command(help=__doc__)
@click.option("--hours", type=click.IntRange(1), default=10, show_default=True, help="The longest.")
def command(hours: int) -> None:
    cores = os.sched_getaffinity(0)
    use_one_core()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        row("", "CPU", "times real time", "peak memory")
        for radar, write in (("sampler", _wav), ("ti", _capture)):
            for seconds in sorted({10, 3600, hours * 3600}):
                _classify(f"{radar}: classify", path := write(folder, seconds), seconds)
                used = usage(sys.executable, "-c", API, path, *points.MOUNTING)
                _show(f"{radar}: the API", seconds, used.cpu_s, used.peak_mb)
                _service(radar, path, seconds)
        _other_files(folder)
        row("radarhar --help", f"{min(usage(RADARHAR, '--help').cpu_s for _ in range(3)):.2f} s")
        os.sched_setaffinity(0, cores)
        used = usage(RADARHAR, "classify", *[_wav(folder, OTHER_S)] * MANY, "--format", "jsonl")
        speed = f"{MANY * OTHER_S / used.wall_s:,.0f}"
        row(f"{MANY} files on {len(cores)} cores, by the clock", f"{used.wall_s:.2f} s", speed)
