"""Falls of the parametric body, and what follows them.

Few falls are a rigid topple: most are broken on the way by the knees, the seat or the hands.
"""

from collections.abc import Callable

import numpy as np

from radarhar.simulator import episodes
from radarhar.simulator.body import Actor


def _lying(actor: Actor, direction_deg: float) -> dict[str, float]:
    """A pose on the floor. The direction is 0 for face down and 180 for on the back."""
    u = actor.rng.uniform
    limbs = {"hip": u(0, 45), "knee": u(5, 75), "spine": u(-5, 25), "spread": u(5, 60)}
    ahead, aside = np.cos(np.radians(direction_deg)), np.sin(np.radians(direction_deg))
    if abs(aside) > 0.8:
        return limbs | {"roll": 88 * np.sign(aside), "pitch": 40 * ahead, "arm": u(20, 100)}
    limbs |= {"yaw": actor["yaw"] + 40 * aside * np.sign(ahead)}
    if ahead > 0:
        return limbs | {"pitch": 88, "hip": u(0, 20), "knee": u(0, 35), "arm": u(70, 170)}
    return limbs | {"pitch": -88, "arm": u(-10, 90)}


def _topple(actor: Actor, direction_deg: float) -> None:
    u = actor.rng.uniform
    lying = _lying(actor, direction_deg)
    if actor.rng.random() < 0.5:
        actor.drop("fall", u(0.85, 1.5), **lying)
    else:
        lean = {name: u(0.3, 0.55) * lying[name] for name in ("pitch", "roll") if name in lying}
        knee = u(60, 120)
        hip = u(40, 70) if lean["pitch"] > 0 else 0.75 * knee
        actor.drop("fall", u(0.6, 1.0), hip=hip, knee=knee, spine=u(10, 45), arm=u(20, 80), **lean)
        actor.drop("fall", u(0.35, 0.75), **lying)


def topple(actor: Actor) -> None:
    _topple(actor, actor.rng.uniform(0, 360))


def trip(actor: Actor) -> None:
    u = actor.rng.uniform
    ahead = actor["ahead"] + u(0.1, 0.5)
    actor.move(
        "fall", 0.45 * actor.person.pace, ahead=ahead, pitch=u(8, 18), spine=20, hip_l=35, arm=60
    )
    _topple(actor, u(-35, 35))


def slip(actor: Actor) -> None:
    u = actor.rng.uniform
    ahead = actor["ahead"] + u(0.2, 0.7)
    actor.drop(
        "fall",
        u(0.55, 0.85),
        ahead=ahead,
        pitch=-u(25, 55),
        hip=u(45, 70),
        knee=u(10, 50),
        arm=u(-40, 100),
        spine=25,
    )
    actor.drop("fall", u(0.25, 0.6), **_lying(actor, u(140, 220)))


def collapse(actor: Actor) -> None:
    u = actor.rng.uniform
    actor.drop("fall", u(0.55, 1.1), hip=u(60, 100), knee=u(120, 150), spine=u(10, 55), nod=30)
    actor.drop("fall", u(0.45, 1.0), **_lying(actor, u(0, 360)))


def from_chair(actor: Actor) -> None:
    u = actor.rng.uniform
    episodes.sit_down(actor)
    episodes.linger(actor, u(1, 6))
    actor.move("other", 1.0, spine=u(25, 55), side=u(-20, 20))
    actor.drop("fall", u(0.7, 1.3), **_lying(actor, u(-110, 110)))


def from_bed(actor: Actor) -> None:
    u = actor.rng.uniform
    episodes.go_to_bed(actor)
    episodes.lie_about(actor, u(1, 6))
    actor.move("other", 1.3, aside=actor["aside"] + 0.3, twist=45)
    actor.drop("fall", u(0.4, 0.6), lift=0, aside=actor["aside"] + u(0.3, 0.6), twist=-30, arm=80)


def slump(actor: Actor) -> None:
    """Sliding down a wall, with hardly a limb moving."""
    u = actor.rng.uniform
    pace = actor.person.pace
    actor.move("fall", u(2.5, 5) * pace, hip=100, knee=u(100, 140), spine=u(0, 30), nod=35)
    actor.move("fall", u(2, 4) * pace, **_lying(actor, u(60, 300)))
    actor.rest(0, "fall")


KINDS: dict[str, Callable[[Actor], None]] = {
    kind.__name__: kind for kind in (topple, trip, slip, collapse, from_chair, from_bed, slump)
}


def fall(actor: Actor, kind: str) -> None:
    """Fall, and come to rest on the floor."""
    u = actor.rng.uniform
    KINDS[kind](actor)
    actor.impact(kind)
    if kind != "slump":
        settle = {"knee": u(0, 70), "arm": u(0, 130), "twist": u(-25, 25), "nod": u(-15, 25)}
        actor.move("fall", u(0.4, 0.8) * actor.person.pace, hip=u(0, 35), **settle)
    actor.rest(0.2, "fall")


def fall_and_get_up(actor: Actor, kind: str, stay_s: float) -> None:
    fall(actor, kind)
    episodes.lie_about(actor, stay_s)
    if actor.rng.random() < 0.3:
        episodes.crawl(actor)
    episodes.get_up(actor)
