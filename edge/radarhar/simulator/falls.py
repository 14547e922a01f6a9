"""Falls of the parametric body, and what follows them.

Few falls are a rigid topple: most are broken on the way by the knees, the seat or the hands.
"""

from collections.abc import Callable

import numpy as np

from radarhar.simulator import episodes
from radarhar.simulator.body import Actor, Targets

STAGED_SHARE, REBOUND_SHARE = 0.25, 0.7


def _lying(actor: Actor, direction_deg: float) -> Targets:
    """A pose on the floor. The direction is 0 for face down and 180 for on the back."""
    u = actor.rng.uniform
    ahead, aside = np.cos(np.radians(direction_deg)), np.sin(np.radians(direction_deg))
    facing, slide_m = np.radians(direction_deg + actor["yaw"]), u(-0.5, 0.3)
    pose = {"hip": u(0, 45), "knee": u(5, 75), "spine": u(-5, 25), "spread": u(5, 60)}
    pose["ahead"] = actor["ahead"] + slide_m * np.cos(facing)
    pose["aside"] = actor["aside"] + slide_m * np.sin(facing)
    if abs(aside) > 0.8:  # a spread arm would prop the body up
        side = {"roll": 88 * np.sign(aside), "pitch": 40 * ahead, "spread_l": 0, "spread_r": 0}
        return pose | side | {"arm": u(20, 100)}
    pose["yaw"] = actor["yaw"] + 40 * aside * np.sign(ahead)
    if ahead > 0:
        flat = {"hip": u(0, 20), "knee": u(0, 35), "spine": u(-10, 5), "elbow": u(0, 40)}
        return pose | flat | {"pitch": 88, "arm": u(130, 175)}
    return pose | {"pitch": -88, "arm": u(0, 90)}


def _go_down(actor: Actor, seconds: float, lying: Targets, by_way_of: Targets) -> None:
    """In one sweep, or in two stages with the knees or the seat landing first."""
    if actor.rng.random() < STAGED_SHARE:
        actor.tumble(0.65 * seconds, by_way_of)
        actor.tumble(0.7 * seconds, lying)
    else:
        actor.tumble(seconds, lying, by_way_of)


def _topple(actor: Actor, direction_deg: float) -> None:
    u = actor.rng.uniform
    lying = _lying(actor, direction_deg)
    if actor.rng.random() < 0.3:
        actor.tumble(u(0.85, 1.4), lying)
        return
    lean = {name: u(0.1, 0.5) * lying[name] for name in ("pitch", "roll") if name in lying}
    knee = u(70, 160)
    hip = u(40, 90) if lean["pitch"] > 0 else 0.75 * knee
    braced = {"hip": hip, "knee": knee, "spine": u(10, 60), "arm": u(-20, 110), "twist": u(-40, 40)}
    _go_down(actor, u(0.9, 1.55), lying, braced | lean)


def topple(actor: Actor) -> None:
    _topple(actor, actor.rng.uniform(0, 360))


def trip(actor: Actor) -> None:
    u = actor.rng.uniform
    seconds = u(0.45, 1.0)
    stagger = {"ahead": actor["ahead"] + u(0.1, 0.6) * seconds, "pitch": u(4, 14), "spine": 15}
    actor.move("fall", seconds * actor.person.pace, hip_l=u(0, 25), arm=u(0, 60), **stagger)
    _topple(actor, u(-60, 60))


def slip(actor: Actor) -> None:
    u = actor.rng.uniform
    seated = {"pitch": -u(10, 50), "hip": u(55, 110), "knee": u(10, 70), "spine": u(15, 45)}
    seated |= {"ahead": actor["ahead"] + u(0.2, 0.7), "arm": u(-40, 100)}
    actor.tumble(u(0.7, 1.3), _lying(actor, u(120, 240)), seated)


def collapse(actor: Actor) -> None:
    u = actor.rng.uniform
    folded = {"hip": u(80, 130), "knee": u(150, 210), "spine": u(10, 65), "nod": 30}
    _go_down(actor, u(0.9, 1.65), _lying(actor, u(0, 360)), folded)


def from_chair(actor: Actor) -> None:
    u = actor.rng.uniform
    episodes.sit_down(actor)
    episodes.linger(actor, u(1, 6))
    actor.move("other", 1.0, spine=u(25, 55), side=u(-20, 20))
    actor.tumble(u(0.7, 1.3), _lying(actor, u(-110, 110)))


def from_bed(actor: Actor) -> None:
    u = actor.rng.uniform
    episodes.go_to_bed(actor)
    episodes.lie_about(actor, u(1, 6))
    actor.move("other", 1.3, aside=actor["aside"] + 0.3, twist=45)
    landed = {"lift": 0, "aside": actor["aside"] + u(0.3, 0.6), "twist": -30, "arm": 80}
    actor.tumble(u(0.4, 0.6), landed)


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


def _rebound(actor: Actor) -> None:
    """The landing stops the trunk, but not all of the body: limbs fly up, and it rolls on."""
    u = actor.rng.uniform
    swings = {"hip_l": u(0, 50), "hip_r": u(0, 50), "knee_l": u(-20, 60), "knee_r": u(-20, 60)}
    swings |= {"arm_l": u(-40, 40), "arm_r": u(-40, 40), "elbow_l": u(0, 60), "elbow_r": u(0, 60)}
    swings |= {"spine": u(0, 20), "twist": u(-30, 30), "nod": u(-20, 30), "yaw": u(-12, 12)}
    swings |= {"ahead": u(-0.15, 0.15), "aside": u(-0.15, 0.15)}
    size, pace = u(0.4, 1.2), actor.person.pace
    for seconds, share in ((u(0.3, 0.6), size), (u(0.35, 0.7), -size * u(0.4, 1))):
        targets = {name: actor[name] + share * swing for name, swing in swings.items()}
        actor.move("fall", seconds * pace, **targets)


def fall(actor: Actor, kind: str) -> None:
    """Fall, and come to rest on the floor."""
    u = actor.rng.uniform
    KINDS[kind](actor)
    actor.impact(kind)
    if kind != "slump":
        if actor.rng.random() < REBOUND_SHARE:
            _rebound(actor)
        size = actor.rng.random() ** 2  # the limbs settle, often by little
        settled = {"knee_l": u(0, 70), "knee_r": u(0, 70), "twist": u(-25, 25), "nod": u(-15, 25)}
        settled |= {"elbow_l": u(0, 60), "hip_r": u(0, 35)}
        targets = {name: actor[name] + size * (to - actor[name]) for name, to in settled.items()}
        actor.move("fall", u(0.4, 1.0) * actor.person.pace, **targets)
    actor.rest(0.2, "fall")


def fall_and_get_up(actor: Actor, kind: str, stay_s: float) -> None:
    fall(actor, kind)
    episodes.lie_about(actor, stay_s)
    if actor.rng.random() < 0.3:
        episodes.crawl(actor)
    episodes.get_up(actor)
