"""The CW path on simulated signal: each stage, and the whole."""

import functools
import tempfile
from pathlib import Path

import click
import numpy as np

from radarhar.drivers.sampler import SamplerDecoder
from radarhar.emulator.sampler import packets
from radarhar.frontend.doppler import BIN_SAMPLES, DopplerFrontEnd
from radarhar.model import Model
from radarhar.pipeline import Pipeline
from radarhar.recordings import open_recording
from radarhar.recordings.iq import write_wav
from radarhar.settings import RadarSettings
from radarhar.simulator import scenes
from radarhar.simulator.doppler import Site
from radarhar.stream import FULL_SCALE, Floats, Ints
from radarhar.tracker import Tracker, TrackerSettings
from tools.benchmark.measure import replay, time_stages, use_one_core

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
    reads = [b"".join(sent[at : at + 3]) for at in range(0, len(sent), 3)]  # near the service's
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
    }
    time_stages(stages, SECONDS)


@click.command(help=__doc__)
def command() -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        _stages(Path(folder))
