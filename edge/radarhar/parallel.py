"""Runs independent jobs on all the cores that this process may use."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """The results in the jobs' order. With one job or one core, it starts no process."""
    workers = min(cores(), len(jobs))
    if workers < 2:
        yield from map(work, jobs)
        return
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the workers already fill the cores
    ignore_interrupts = (signal.SIGINT, signal.SIG_IGN)
    with multiprocessing.get_context("spawn").Pool(
        workers, signal.signal, ignore_interrupts
    ) as pool:
        yield from pool.imap(work, jobs)
