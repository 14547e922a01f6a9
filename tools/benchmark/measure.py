"""Clocks and tables that the benchmarks share. CPU time stays fair on a busy machine."""

import importlib
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from radarhar.drivers.serial_link import Decoder
from radarhar.pipeline import Pipeline
from radarhar.stream import BINS_PER_S

RADARHAR = Path(sys.executable).parent / "radarhar"


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float


def row(name: str, *cells: str) -> None:
    click.echo(f"  {name:<44}" + "".join(f"{cell:>22}" for cell in cells))


def cpu_s(work: Callable[[], object], repeat: int = 5) -> float:
    """The best of several runs."""
    return min(timeit.repeat(work, number=1, repeat=repeat, timer=time.process_time))


def replay(decoder: Decoder, reads: Iterable[bytes], pipeline: Pipeline) -> None:
    """Serial bytes to events, as the service's loop takes them."""
    for data in reads:
        for chunk in decoder.feed(data):
            pipeline.feed(chunk)


def time_stages(stages: Mapping[str, Callable[[], object]], seconds: float) -> None:
    row("In the live service's pieces", "CPU a decision", "times real time")
    for name, work in stages.items():
        used_s = cpu_s(work)
        row(name, f"{used_s / seconds / BINS_PER_S * 1e6:.0f} µs", f"{seconds / used_s:,.0f}")


def usage(*command: object) -> Usage:
    """Run a program to its end. A child's peak memory starts at its parent's, so a small
    process stands between this one and it.
    """
    launcher = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN)\n"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start_s = time.monotonic()
    arguments = [sys.executable, "-S", "-c", launcher, *map(str, command)]
    used_s, peak_kib = map(float, subprocess.check_output(arguments).split())
    return Usage(time.monotonic() - start_s, used_s, peak_kib * 1024 / 1e6)


def memory_mb(pid: int, field: str = "VmHWM") -> float:
    """A running process's peak resident memory, or with VmRSS its present one."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def process_cpu_s(pid: int) -> float:
    """Of all the threads that it has now."""
    stats = Path(f"/proc/{pid}").glob("task/*/schedstat")
    return sum(int(stat.read_text().split()[0]) for stat in stats) / 1e9


def support(name: str) -> Any:
    """A module of the tests' real parts."""
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    return importlib.import_module(f"support.{name}")


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
