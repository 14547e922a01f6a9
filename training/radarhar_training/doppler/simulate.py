"""Writes one simulated scene as a CW recording with its labels."""

from pathlib import Path

from radarhar.recordings.dataset import Entry
from radarhar.recordings.iq import write_wav
from radarhar.settings import RadarSettings
from radarhar.simulator.doppler import Site
from radarhar.simulator.echo import Mounting
from radarhar.simulator.motion import Motion, Rng
from radarhar.simulator.stage import Floor

PAPER_SITE = Site(mounting=Mounting(height_m=0.8))


def write(
    path: Path, motion: Motion, floor: Floor, rng: Rng, site: Site | None = None
) -> RadarSettings:
    """Through a random radar and room, unless a site is given."""
    write_wav(path, (site or Site.random(rng, floor)).render(motion, rng), simulated=True)
    Entry(path=path).write_spans(motion.spans())
    return RadarSettings()
