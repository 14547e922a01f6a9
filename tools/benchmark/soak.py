"""Weeks of simulated signal through the service, with its page's history on, into Mosquitto.

The serial port and the clocks are stand-ins, so that it runs as fast as the service can go. The
scene, a visit that ends in a fall, repeats every 14 minutes. The board's counters wrap, and its
clock runs slow.
"""

import contextlib
import itertools
import json
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from unittest import mock

import click
import numpy as np

from radarhar.drivers import KINDS, sampler_protocol, ti_protocol
from radarhar.drivers.sampler import FRAME_S
from radarhar.history.erase import history_folder
from radarhar.history.keeper import BEFORE_BINS
from radarhar.service.config import Config
from radarhar.service.loop import Service
from radarhar.service.messages import Action, Command, EventType, Notice, State
from radarhar.settings import RadarSettings
from radarhar.simulator import scenes
from radarhar.simulator.doppler import Site
from radarhar.simulator.motion import Motion, Rng
from radarhar.simulator.points import PointSite
from radarhar.stream import BIN_S, Frame
from tools.benchmark.measure import memory_mb, row, support

SCENE_S = 2**16 * FRAME_S  # in which the sampler's sequence number wraps
READS = 128  # in a scene
SLOW_CLOCK = 1.005  # a ceramic resonator's error
DAY_S = 86_400
REPORTS = 6
MATCH_S = 20  # an alarm this near the scene's fall is for that fall


def _sampler_reads(motion: Motion, rng: Rng) -> Iterator[bytes]:
    iq = Site().render(motion, rng)[: 2**16 * sampler_protocol.PAIRS]
    codes = np.rint(512 + 500 * iq / np.abs(iq).max() + rng.standard_normal(iq.shape))
    frames = codes.astype(np.int16).reshape(2**16, -1, 2)
    sent = [sampler_protocol.encode(number, frame) for number, frame in enumerate(frames)]
    size = len(sent) // READS
    return itertools.cycle(b"".join(sent[at : at + size]) for at in range(0, len(sent), size))


def _ti_reads(motion: Motion, rng: Rng) -> Iterator[bytes]:
    clouds = [c.points for c in PointSite().render([motion], rng) if isinstance(c, Frame)]
    size = int(SCENE_S / PointSite().board.frame_s) // READS
    frames = zip(itertools.count(), itertools.cycle(clouds[: size * READS]))
    while True:
        yield b"".join(
            ti_protocol.encode(number - 1000, points, number * SCENE_S / READS / size)
            for number, points in itertools.islice(frames, size)
        )


class _Board:
    """A serial port. Each read moves the clocks on by the time that its bytes took."""

    def __init__(self, reads: Iterator[bytes]) -> None:
        self._reads = reads
        self.started_s, self.elapsed_s = time.time(), 0.0

    def read(self, _: int) -> bytes:
        self.elapsed_s += SCENE_S / READS * SLOW_CLOCK
        return next(self._reads)

    def close(self) -> None:
        pass

    def now_s(self) -> float:
        return self.started_s + self.elapsed_s


class _Carer:
    """An output that acknowledges each alarm, and notes how late the scene's fall is dated."""

    def __init__(self, service: Service, board: _Board, impact_s: float) -> None:
        self.alarms = self.problems = 0
        self.event_late_s = float("nan")
        self.alarm_id: str | None = None  # of the scene's latest fall
        self._service, self._board, self._impact_s = service, board, impact_s

    def late_s(self, time_s: float) -> float:
        since_s = time_s - self._board.started_s - self._impact_s * SLOW_CLOCK
        return (since_s + MATCH_S) % (SCENE_S * SLOW_CLOCK) - MATCH_S

    def update(self, state: State, notices: Sequence[Notice]) -> None:
        for notice in notices:
            self.problems += notice.event_type is EventType.PROBLEM
            if notice.event_type is EventType.FALL_CONFIRMED:
                self._service.commands.put(Command(Action.ACKNOWLEDGE))
                late_s = self.late_s(datetime.fromisoformat(notice.time).timestamp())
                if late_s < MATCH_S:
                    self.alarms += 1
                    self.event_late_s, self.alarm_id = late_s, notice.alarm_id

    def close(self) -> None:
        pass


def _report(config: Config, board: _Board, carer: _Carer) -> None:
    disk_bytes, clip_late_s = 0, float("nan")
    for path in config.state_dir.rglob("*.*"):
        with contextlib.suppress(FileNotFoundError):  # the history's thread drops old clips
            disk_bytes += path.stat().st_size
            if path.match(f"{history_folder(config.state_dir, config.name)}/replay/*.json"):
                clip = json.loads(path.read_bytes())
                if clip["alarm_id"] == carer.alarm_id:
                    clip_late_s = carer.late_s(clip["time"] + BEFORE_BINS * BIN_S)
    row(
        f"{board.elapsed_s / DAY_S:.2f} days, {carer.alarms:,} alarms",
        f"{memory_mb(os.getpid(), 'VmRSS'):.1f} MB",
        f"{len(list(Path('/proc/self/fd').iterdir()))} files, {disk_bytes / 1e6:.1f} MB",
        f"{carer.event_late_s:.2f} s, {clip_late_s:.2f} s",
    )


@click.command(help=__doc__)
@click.option("--days", type=click.FloatRange(0.01), default=30.0, show_default=True)
@click.option("--radar", type=click.Choice(["sampler", "ti"]), default="sampler", show_default=True)
def command(days: float, radar: str) -> None:
    logging.disable(logging.WARNING)
    rng = np.random.default_rng(0)
    motion, cw = scenes.visit(rng, stay_s=SCENE_S), KINDS[radar] == "doppler"
    board = _Board((_sampler_reads if cw else _ti_reads)(motion, rng))
    with contextlib.ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        broker = parts.enter_context(support("mosquitto").Mosquitto(folder))
        for name, stand_in in {
            "radarhar.drivers.serial_link.open_port": lambda *_: board,
            "time.monotonic": board.now_s,
            "time.time": board.now_s,
            "time.sleep": lambda _: None,
        }.items():
            parts.enter_context(mock.patch(name, stand_in))
        config = Config(
            radar=radar,
            port="simulated",
            simulated=True,
            name="soak",
            broker=broker.url,
            http=0,
            state_dir=folder / "state",
            radar_settings=RadarSettings() if cw else PointSite().settings,
        )
        service = parts.enter_context(Service(config))
        service.attach(carer := _Carer(service, board, motion.impacts[0].time_s))
        row("Simulated time", "memory", "open files, disk", "alarm and clip, late")
        for report in range(1, REPORTS + 1):
            while board.elapsed_s < days * DAY_S * report / REPORTS:
                service.turn()
            _report(config, board, carer)
        health = json.loads(broker.retained("soak")["health"])
    falls = int((board.elapsed_s / SLOW_CLOCK - motion.impacts[0].time_s - MATCH_S) // SCENE_S) + 1
    counts = (f"{key} {health[key]:,}" for key in ("frames", "lost_frames", "dropped_events"))
    click.echo(f"{falls:,} falls, {carer.problems} problems, {', '.join(counts)}")
    click.echo(f"{board.elapsed_s / time.process_time():,.0f} times real time")
