"""Scripts: what a simulated person does, and in which order."""

from collections.abc import Mapping

import numpy as np

from radarhar.simulator import episodes, falls
from radarhar.simulator.body import Actor, Person
from radarhar.simulator.gait import Gait
from radarhar.simulator.mocap import Library
from radarhar.simulator.motion import Motion, Rng, frames, labelled
from radarhar.simulator.stage import Floor, Stage
from radarhar.stream import Floats

# How often each episode is drawn, and the mean seconds spent keeping one posture.
DRILL = {
    "walk": 5,
    "run": 2.2,
    "sit": 2,
    "squat": 1.6,
    "bend": 1.6,
    "jump": 0.9,
    "other": 2.2,
    "stand": 1,
    "bed": 1.3,
    "lie": 0.4,
    "stumble": 0.2,
    "fall": 3.2,
}
DRILL_STAY_S = 2.5
EVERYDAY = {
    "walk": 8,
    "run": 0.1,
    "sit": 3,
    "squat": 0.4,
    "bend": 1.2,
    "jump": 0.05,
    "other": 5,
    "stand": 2,
    "bed": 0.6,
    "lie": 0.03,
    "stumble": 0.03,
}
EVERYDAY_STAY_S = 25.0
FALL_KINDS = {
    "topple": 3,
    "trip": 3,
    "slip": 2,
    "collapse": 3,
    "from_chair": 1.2,
    "from_bed": 0.4,
    "slump": 0.6,
}
IN_STRIDE = {"trip": 1, "slip": 1, "topple": 0.3, "collapse": 0.3}  # the share with no halt first
MOCAP_SHARE = 0.6
FACING_SHARE = 0.5  # of walks end facing the radar, as people do who try a sensor out
PAPER_ACTIVITIES = ("walk", "run", "squat", "stand_up", "jump")
PAPER_GROUP_S = 40


def _draw(rng: Rng, weights: Mapping[str, float]) -> str:
    shares = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def life(
    rng: Rng,
    seconds: float,
    floor: Floor,
    *,
    library: Library | None = None,
    mix: Mapping[str, float] = DRILL,
    stay_s: float = DRILL_STAY_S,
) -> Motion:
    """One person's episodes in random order, from motion capture where the library has them."""
    stage = Stage(Person.random(rng), floor, rng)
    while stage.seconds < seconds:
        kind, stay = _draw(rng, mix), rng.exponential(stay_s)
        source = library if library and rng.random() < MOCAP_SHARE else Library()
        x, y = stage.place_m
        if abs(x) > floor.width_m / 2 + 0.7 or not floor.near_m - 0.3 < y < floor.far_m + 1:
            kind = "walk"
        if kind == "run" or (kind == "walk" and rng.random() < 0.2):
            stage.go(_gait(stage, source, kind), *_lengths(stage, 4 if kind == "run" else 0))
        elif kind == "walk":
            spots = [floor.spot(rng) for _ in range(rng.integers(1, 3))]
            if rng.random() < FACING_SHARE and spots[-1][1] > floor.near_m + 0.8:
                spots.append(spots[-1] * (1 - 0.8 / spots[-1][1]))
            stage.go(_gait(stage, source, kind), *spots)
        elif kind == "fall":
            how = _draw(rng, FALL_KINDS)
            in_stride = rng.random() < IN_STRIDE.get(how, 0)
            if in_stride or rng.random() < 0.3:
                stage.go(_gait(stage, source, "walk"), floor.spot(rng), stop=not in_stride)
            stage.act(falls.fall_and_get_up, how, 0.5 + 1.5 * stay)
        else:
            _perform(stage, source, kind, stay)
        if rng.random() < 0.5:
            stage.act(Actor.rest, rng.uniform(0.2, 2))
    return stage.motion(seconds)


def _gait(stage: Stage, library: Library, activity: str) -> Gait:
    make = library.gait if library.gaits.get(activity) else Gait.parametric
    return make(activity, stage.person, stage.rng)


def _perform(stage: Stage, library: Library, kind: str, stay_s: float) -> None:
    if library.episodes.get(kind):
        stage.play(library.episode(kind, stage.person, stage.rng, stay_s))
    elif kind in _WITH_A_STAY:
        stage.act(_WITH_A_STAY[kind], stay_s)
    else:
        stage.act({"bend": episodes.bend, "jump": episodes.jump}.get(kind, _potter))


def _lengths(stage: Stage, spare_m: float) -> list[Floats]:
    """Up and down the room, or through its door and back."""
    floor, rng = stage.floor, stage.rng
    ends = [floor.near_m, floor.far_m + rng.uniform(0, spare_m)]
    first = int(stage.place_m[1] < (floor.near_m + floor.far_m) / 2)
    return [
        np.array([floor.spot(rng)[0], ends[(first + leg) % 2]]) for leg in range(rng.integers(1, 4))
    ]


_WITH_A_STAY = {
    "sit": episodes.sit,
    "squat": episodes.squat,
    "stand": episodes.linger,
    "bed": episodes.lie_in_bed,
    "lie": episodes.lie_on_floor,
}


def _potter(actor: Actor) -> None:
    (episodes.chore if actor.rng.random() < 0.5 else episodes.gesture)(actor)


def visit(rng: Rng, *, fall: str | None = "trip", stay_s: float = 20.0) -> Motion:
    """Someone walks in, sits down, stands up, walks on, and falls or stands still."""
    stage = Stage(Person(), Floor(), rng, start_m=np.array([0.3, 5.0]))
    walk = Gait.parametric("walk", stage.person, rng)
    stage.act(Actor.rest, 2)
    stage.go(walk, np.array([0, 2.2]), np.array([0.2, 4.6]), np.array([0, 2.8]))
    stage.act(Actor.rest, 1.5)
    stage.act(episodes.sit, 1)
    stage.act(Actor.rest, 1.5)
    stage.go(walk, np.array([0, 5.5]), np.array([0, 4.0]), stop=fall not in ("trip", "slip"))

    def end(actor: Actor) -> None:
        if fall:
            falls.fall(actor, fall)
        actor.rest(stay_s)

    stage.act(end)
    return stage.motion()


def paper_group(rng: Rng, person: Person, library: Library) -> Motion:
    """40 s of the CW paper's protocol: five activities in random order, about 3 m from the radar.

    Standing up can only follow the squat. What the library lacks, the parametric body does.
    """
    stage = Stage(person, Floor(), rng, start_m=np.array([0.0, 3.0]))
    order = rng.permutation(["walk", "run", "squat", "jump"])
    for kind, end_s in zip(order, np.cumsum(rng.dirichlet([25] * 4)) * PAPER_GROUP_S, strict=True):
        left_s = end_s - stage.seconds
        if kind == "squat":
            _perform(stage, library, "squat", max(1, (left_s - 2) / 2))
            stage.act(Actor.rest, max(0.5, end_s - stage.seconds))
        elif kind == "jump":
            _perform(stage, library, "jump", 0)
            while stage.seconds < end_s:
                _perform(stage, library, "jump", 0)
        else:
            gait = _gait(stage, library, kind)
            legs = max(1, round(left_s / (2 / gait.speed_mps + 1.1)))
            side = 1 if stage.place_m[1] < 3 else -1
            stage.go(gait, *(np.array([0, 3 + side * (-1) ** leg]) for leg in range(legs)))
    stage.act(Actor.rest, max(0.1, PAPER_GROUP_S - stage.seconds))
    return stage.motion(PAPER_GROUP_S)


def labelled_as_in_paper(motion: Motion) -> Motion:
    """Every instant has one of the five labels, so a pause belongs to the activity before it."""
    named = np.flatnonzero(np.isin(motion.activity, PAPER_ACTIVITIES))
    latest = named[(np.searchsorted(named, np.arange(len(motion.activity)), "right") - 1).clip(0)]
    return Motion(motion.position_m, motion.activity[latest])


def nobody(seconds: float) -> Motion:
    """An empty room: a body with no joints."""
    count = frames(seconds)
    return Motion(np.zeros((count, 0, 3)), labelled("empty", count))
