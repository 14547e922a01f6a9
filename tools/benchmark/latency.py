"""Times a simulated fall from impact to `fall` `ON` at a subscriber, at the pace of real life.

The chain is the real one: a pseudo-terminal, `radarhar run` with its defaults in a process of its
own, and Mosquitto. It also gives that process's start-up time, memory and CPU load.
"""

import bisect
import contextlib
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from radarhar import Fall, Pipeline, RadarSettings, Stage
from radarhar.drivers.sampler import SamplerDecoder
from radarhar.emulator import Playback
from radarhar.emulator.sampler import packets
from radarhar.emulator.terminal import Terminal
from radarhar.outputs.mqtt_link import Link
from radarhar.recordings import open_recording
from radarhar.recordings.iq import write_wav
from radarhar.service.config import Config
from radarhar.simulator.doppler import Site
from radarhar.simulator.motion import FRAME_HZ
from radarhar.simulator.scenes import visit
from tools.benchmark.measure import memory_mb, process_cpu_s, support

FALLS = ("trip", "topple", "slip", "collapse")
SETTLE_S, CALM_S = 2.0, 10.0  # CPU load is measured after the start and before the fall
LEAD_S = SETTLE_S + CALM_S + 2  # of the scene before the impact
LANDED_M = 0.05  # the impact is when the body first comes this close to its lowest
Packets = list[tuple[float, bytes]]


@dataclass(frozen=True)
class Timing:
    impact_to_alarm_s: float
    our_share_ms: float  # from the deciding bytes leaving the board to the subscriber
    first_state_s: float
    peak_memory_mb: float
    cpu_percent: float


def scene(folder: Path, seed: int) -> Packets:
    rng = np.random.default_rng(seed)
    motion = visit(rng, fall=FALLS[seed % len(FALLS)])
    falling = int(np.flatnonzero(motion.activity == "fall")[0])
    height_m = motion.position_m[falling:, :, 2].mean(axis=1)
    impact_s = (falling + int(np.argmax(height_m < height_m.min() + LANDED_M))) / FRAME_HZ
    write_wav(folder / "fall.wav", Site().render(motion, rng), simulated=True)
    played = packets(open_recording(folder / "fall.wav"))
    return [(t - impact_s + LEAD_S, data) for t, data in played if t > impact_s - LEAD_S]


def deciding_packet(played: Packets) -> int | None:
    """The pipeline is deterministic, so a replay tells which packet confirms the fall."""
    decoder, pipeline = SamplerDecoder(RadarSettings()), Pipeline()
    for number, (_, data) in enumerate(played):
        events = [event for chunk in decoder.feed(data) for event in pipeline.feed(chunk)]
        if any(isinstance(event, Fall) and event.stage is Stage.CONFIRMED for event in events):
            return number
    return None


def hear(link: Link, payload: bytes) -> float:
    deadline_s = time.monotonic() + 60
    while not any(message.payload == payload for message in link.poll(1.0)):
        if time.monotonic() > deadline_s:
            raise click.ClickException(f"fall never became {payload.decode()}")
    return time.monotonic()


def measure(folder: Path, played: Packets, deciding: int) -> Timing:
    playback = Playback(link=folder / "radar")
    sent_s: list[float] = []

    def stamped() -> Iterator[tuple[float, bytes]]:
        for packet in played:
            yield packet
            sent_s.append(time.monotonic())

    with contextlib.ExitStack() as parts:
        url = parts.enter_context(support("mosquitto").Mosquitto(folder)).url
        link = parts.enter_context(contextlib.closing(Link(Config(name="latency", broker=url))))
        link.connect().subscribe("radarhar/latency/fall", qos=1)
        terminal = parts.enter_context(Terminal(playback.link, playback.stop))
        parts.enter_context(ThreadPoolExecutor()).submit(terminal.stream, stamped(), playback)
        parts.callback(playback.stop.set)
        started_s = time.monotonic()
        flags = ["--name", "latency", "--port", playback.link, "--broker", url, "--simulated"]
        service = support("processes").Process("run", *flags, "--state-dir", folder)
        pid = parts.enter_context(service).popen.pid
        first_s = hear(link, b"OFF")
        time.sleep(SETTLE_S)
        cpu_s = process_cpu_s(pid)
        time.sleep(CALM_S)
        cpu_s = process_cpu_s(pid) - cpu_s
        alarm_s = hear(link, b"ON")
        return Timing(
            impact_to_alarm_s=alarm_s - sent_s[bisect.bisect(played, (LEAD_S, b""))],
            our_share_ms=1000 * (alarm_s - sent_s[deciding]),
            first_state_s=first_s - started_s,
            peak_memory_mb=memory_mb(pid),
            cpu_percent=100 * cpu_s / CALM_S,
        )


@click.command(help=__doc__)
@click.option("--falls", default=8, show_default=True, help="Each takes about 30 s.")
def command(falls: int) -> None:
    timings = []
    for seed in range(falls):
        with tempfile.TemporaryDirectory() as folder:
            played = scene(Path(folder), seed)
            if (deciding := deciding_packet(played)) is not None:
                timings.append(measure(Path(folder), played, deciding))
    click.echo(f"{len(timings)} of {falls} simulated falls raised the alarm")
    for name in Timing.__annotations__ if timings else ():
        values = [getattr(timing, name) for timing in timings]
        click.echo(f"{name:<18} median {statistics.median(values):6.2f}  worst {max(values):6.2f}")
