"""Writes one simulated scene as a point-cloud recording with its labels."""

from pathlib import Path

from radarhar.recordings.dataset import Entry
from radarhar.recordings.points import write_points_csv
from radarhar.settings import RadarSettings
from radarhar.simulator.motion import Motion, Rng
from radarhar.simulator.points import PointSite
from radarhar.simulator.postures import with_postures
from radarhar.simulator.stage import Floor


def write(path: Path, motion: Motion, floor: Floor, rng: Rng) -> RadarSettings:
    """Through a random board and room. The mounting is returned with an installer's errors."""
    site = PointSite.random(rng, floor)
    write_points_csv(path, site.render([motion], rng), simulated=True)
    Entry(path=path).write_spans(with_postures(motion).spans())
    return site.settings
