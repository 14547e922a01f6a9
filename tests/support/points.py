"""Point clouds made by hand, and simulated scenes, for the tests of the point-cloud path."""

import itertools
import struct

import numpy as np

from radarhar.drivers.ti_protocol import MAGIC
from radarhar.events import Bin, Fall
from radarhar.pipeline import Pipeline
from radarhar.settings import RadarSettings
from radarhar.simulator.body import Actor, Person
from radarhar.simulator.gait import Gait
from radarhar.simulator.points import PointSite
from radarhar.simulator.stage import Floor, Stage
from radarhar.stream import Frame
from radarhar.tracker import TrackerSettings

LEVEL = RadarSettings(height_m=1.0)


def blob(rng, x, y, *, z=(0.6, 1.7), speed=0.5, count=10, width=0.12):
    """Points in the axes of a level radar 1 m high."""
    columns = [rng.normal(x, width, count), rng.normal(y, width, count), rng.uniform(*z, count) - 1]
    return np.column_stack([*columns, rng.normal(speed, speed / 4, count), np.full(count, 15)])


def frames(seconds, points_at, frame_s=0.1):
    """`points_at` gives a list of arrays for a time."""
    return [
        Frame(np.concatenate([np.zeros((0, 5)), *points_at(n * frame_s)]), frame_s)
        for n in range(round(seconds / frame_s))
    ]


def scene(rng, *acts, start=(0.0, 5.0), to=(0.0, 2.8)):
    """Someone walks in and does each act: a function of the actor, and its arguments."""
    stage = Stage(Person(), Floor(), rng, start_m=np.array(start))
    stage.go(Gait.parametric("walk", stage.person, rng), np.array(to))
    stage.act(Actor.rest, 2)
    for act in acts:
        stage.act(*act)
    return stage.motion()


def pacing(rng, seconds, x=0.0):
    stage = Stage(Person(), Floor(), rng, start_m=np.array([x, 2.0]))
    gait = Gait.parametric("walk", stage.person, rng)
    while stage.seconds < seconds:
        stage.go(gait, np.array([x, 5.0]), np.array([x, 2.0]))
    return stage.motion(seconds)


def watch(motions, rng, site=None, **tracker):
    """The bins and falls that the shipped model makes of these people."""
    site = site or PointSite()
    return decide(site.render(motions, rng), site.settings, **tracker)


def decide(chunks, radar=LEVEL, **tracker):
    events = list(Pipeline("points", radar=radar, tracker=TrackerSettings(**tracker)).run(chunks))
    return [e for e in events if isinstance(e, Bin)], [e for e in events if isinstance(e, Fall)]


def spells(bins):
    return [name for name, _ in itertools.groupby(b.activity for b in bins)]


def slump(actor, stay_s):
    """Down a wall and onto the back, too slowly to be seen as a fall."""
    actor.move("fall", 6, hip=100, knee=120, spine=15, nod=35)
    actor.move("fall", 8, pitch=-88, hip=15, knee=30, spine=5, nod=0, arm=10)
    actor.impact("slump")
    actor.rest(stay_s)


def packet(tlvs, *, number=1, version=0x03050004, platform=0xA6843, cycles=7):
    """A TI frame of any TLVs."""
    body = bytes(4 * (platform != 0xA1443))
    body += b"".join(struct.pack("<II", kind, len(data)) + data for kind, data in tlvs)
    return (
        MAGIC
        + struct.pack("<7I", version, 36 + len(body), platform, number, cycles, 0, len(tlvs))
        + body
    )
