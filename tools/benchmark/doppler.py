"""The CW path on simulated signal: each stage, the whole, and `classify` on files."""

import functools
import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile

from radarhar.drivers.sampler import SamplerDecoder
from radarhar.emulator.sampler import packets
from radarhar.frontend.doppler import BIN_SAMPLES, DopplerFrontEnd
from radarhar.model import Model
from radarhar.pipeline import Pipeline, classify
from radarhar.recordings import open_recording
from radarhar.recordings.iq import write_wav
from radarhar.settings import RadarSettings
from radarhar.simulator import scenes
from radarhar.simulator.doppler import Site
from radarhar.stream import BINS_PER_S, FULL_SCALE, RATE_HZ, Floats, Ints
from radarhar.tracker import Tracker, TrackerSettings
from tools.benchmark.measure import RADARHAR, cpu_s, replay, row, usage, use_one_core

SECONDS = 120


@functools.cache
def signal() -> Floats:
    rng, site = np.random.default_rng(11), Site()
    return site.render(scenes.life(rng, SECONDS, site.floor), rng)


def live_bins() -> list[Ints]:
    return list((signal() * FULL_SCALE).astype(np.int32).reshape(-1, BIN_SAMPLES, 2))


def _stages(folder: Path) -> None:
    write_wav(folder / "live.wav", signal(), simulated=True)
    sent = [data for _, data in packets(open_recording(folder / "live.wav"))]
    reads = [b"".join(sent[at : at + 3]) for at in range(0, len(sent), 3)]  # 0.15 s, as the service
    bins, model, front_end = live_bins(), Model.shipped("doppler"), DopplerFrontEnd()
    features = [front_end.process(samples).values[0] for samples in bins]
    rows = [dict(zip(model.info.labels, model.step(f).tolist(), strict=True)) for f in features]
    tracker, pipeline = Tracker(TrackerSettings()), Pipeline()

    stages = {
        "Driver": lambda: list(map(SamplerDecoder(RadarSettings()).feed, reads)),
        "Front end": lambda: list(map(front_end.process, bins)),
        "Model": lambda: list(map(model.step, features)),
        "Tracker": lambda: [tracker.update(probabilities, 0) for probabilities in rows],
        "Whole, serial bytes to events": lambda: replay(
            SamplerDecoder(RadarSettings()), reads, pipeline
        ),
        "The Python API on a file": lambda: list(classify(folder / "live.wav", model=model)),
    }
    row("In the live service's pieces", "CPU a decision", "times real time")
    for name, work in stages.items():
        used_s = cpu_s(work)
        row(name, f"{used_s / SECONDS / BINS_PER_S * 1e6:.0f} µs", f"{SECONDS / used_s:,.0f}")


def _files(folder: Path, hours: float) -> None:
    row("radarhar classify, start-up included", "CPU", "times real time", "peak memory")
    for seconds, rate_hz in (
        (10, RATE_HZ),
        (3600, RATE_HZ),
        (round(hours * 3600), RATE_HZ),
        (600, 44_100),
    ):
        piece = signal()[np.arange(SECONDS * rate_hz) * RATE_HZ // rate_hz]
        with soundfile.SoundFile(folder / "long.wav", "w", rate_hz, 2) as sound:
            for start in range(0, seconds, SECONDS):
                sound.write(piece[: (seconds - start) * rate_hz])
        used = usage(RADARHAR, "classify", folder / "long.wav", "--format", "jsonl")
        cells = f"{used.cpu_s:.2f} s", f"{seconds / used.cpu_s:,.0f}", f"{used.peak_mb:.0f} MB"
        row(f"{seconds:,} s of WAV at {rate_hz:,} Hz", *cells)
    row("radarhar --help", f"{min(usage(RADARHAR, '--help').cpu_s for _ in range(3)):.2f} s")


@click.command(help=__doc__)
@click.option(
    "--hours",
    type=click.FloatRange(0.01),
    default=10.0,
    show_default=True,
    help="The longest file.",
)
def command(hours: float) -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        _stages(Path(folder))
        _files(Path(folder), hours)
