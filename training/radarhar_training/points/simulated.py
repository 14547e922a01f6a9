"""Examples from the simulator. A track has a person's label if it is on them, and else `empty`."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from radarhar.frontend.points import cloud
from radarhar.simulator import scenes
from radarhar.simulator.mocap import Library
from radarhar.simulator.motion import FRAME_HZ, NECK, PELVIS, Impact, Motion, Rng
from radarhar.simulator.points import PointSite
from radarhar.simulator.postures import with_postures
from radarhar.simulator.stage import Floor
from radarhar.stream import BIN_S, BINS_PER_S, Features, Flags, Floats
from radarhar_training.examples import Example, one_of
from radarhar_training.points import lanes

SECONDS = 60
MIX = {**scenes.DRILL, "sit": 4, "stand": 2.5, "run": 1.2, "jump": 0.3, "lie": 0.5, "fall": 3.5}
STAY_S = 5.0
EMPTY_SHARE, COMPANY_SHARE, DOOR_SHARE = 0.05, 0.12, 0.2
FARTHEST_M = 7.0
ON_M, NEAR_M = 0.7, 1.4  # a track this close is the person's; up to the second it may be
OTHER_TRACKS_SHARE = 0.3  # of ghosts, fans and pets are kept: they are easier than people
FALL_CORE_S, FALL_LATEST_S = (-0.2, 0.8), 1.8  # around the impact
SEEN_BEFORE_S = 0.9  # a fall cannot be told unless the track is this much older than the impact
STOOPING_M = 1.15  # a neck in no clear posture passes for standing above this, and sitting below
STEADY_BINS = 2  # either side of a change, both labels are right


def simulated(library: Library, labels: Sequence[str], rng: Rng) -> Example:
    """A scene, and two short cuts of it through other boards, as recordings that start anywhere."""
    floor = Floor.random(rng)
    floor = dataclasses.replace(floor, far_m=floor.far_m if floor.far_m < FARTHEST_M else 3.5)
    kind = rng.random()
    people = [
        scenes.life(rng, SECONDS, floor, library=library, mix=MIX, stay_s=STAY_S)
        for _ in range(0 if kind < EMPTY_SHARE else 1 + (kind > 1 - COMPANY_SHARE))
    ]
    examples = _examples(people, floor, labels, rng)
    if people:
        start_s = rng.uniform(0, SECONDS - 15)
        cuts = [(start_s, start_s + 15)]
        for impact in people[0].impacts[:2]:
            end_s = min(SECONDS, impact.time_s + rng.uniform(0.8, 4))
            cuts.append((max(0, impact.time_s - rng.uniform(1.2, 5)), end_s))
        for cut in cuts:
            examples += _examples([_cut(people[0], *cut)], floor, labels, rng)
    return lanes.joined(examples, len(labels))


def _cut(motion: Motion, start_s: float, end_s: float) -> Motion:
    kept = slice(round(start_s * FRAME_HZ), round(end_s * FRAME_HZ))
    impacts = [Impact(impact.time_s - start_s, impact.kind) for impact in motion.impacts]
    return Motion(motion.position_m[kept], motion.activity[kept], impacts)


def _examples(people: list[Motion], floor: Floor, labels: Sequence[str], rng: Rng) -> list[Example]:
    site = PointSite.random(rng, floor)
    if rng.random() < DOOR_SHARE:
        site = dataclasses.replace(site, reach_m=floor.far_m - rng.uniform(0, 1))
    if not people:
        site = dataclasses.replace(site, fan=rng.random() < 0.8, pet=True)
    features = lanes.features_of(
        site.render(people or [scenes.nobody(SECONDS)], rng), site.settings
    )
    tracked = lanes.followed(features)
    if not tracked.any():
        return []
    empty = one_of(labels, "empty")
    own = np.zeros((*tracked.shape, len(labels)), bool)
    possible = own | empty
    for motion in people:
        truth, apart_m = _allowed(motion, labels, len(tracked)), _apart_m(motion, features, site)
        gone = _body_m(motion, len(tracked))[:, 1] > site.reach_m - 0.2
        truth[gone] = ~one_of(labels, "fall", "lie") | (truth[gone] & one_of(labels, "fall", "lie"))
        on = (apart_m < ON_M) & (apart_m == apart_m.min(axis=1, keepdims=True))
        own |= on[..., None] & truth[:, None]
        possible |= (apart_m < NEAR_M)[..., None] & (truth | one_of(labels, "other"))[:, None]
        possible |= tracked[..., None] & (truth & ~one_of(labels, "lie"))[:, None]  # their ghost
    person = np.asarray(own.any(axis=2))
    allowed = np.where(person[..., None], own, possible)
    _excuse_unseen(allowed, features, labels)
    keep = person.any(axis=0) | (rng.random(tracked.shape[1]) < OTHER_TRACKS_SHARE) | (not people)
    return lanes.stretches(features, allowed, tracked & keep)


def _body_m(motion: Motion, bins: int) -> Floats:
    """The middle of the body, seen from above, late in each bin."""
    at = (np.arange(1, bins + 1) * (FRAME_HZ // BINS_PER_S) - 3).clip(0, len(motion.activity) - 1)
    return np.asarray(motion.position_m[at][:, [NECK, PELVIS], :2].mean(axis=1))


def _apart_m(motion: Motion, features: Features, site: PointSite) -> Floats:
    """[bins, slots]: from each track to the middle of the body."""
    body_m = _body_m(motion, len(features.seen)) * [site.board.has_x, 1]
    tracks_m = np.array(
        [[(p.x_m, p.y_m) if p else (np.inf, 0) for p in places] for places in features.places]
    )
    return np.asarray(np.linalg.norm(tracks_m - body_m[:, None], axis=2))


def _allowed(motion: Motion, labels: Sequence[str], bins: int) -> Flags:
    at = ((np.arange(bins) + 0.5) * BIN_S * FRAME_HZ).astype(int).clip(0, len(motion.activity) - 1)
    posture, doing = with_postures(motion).activity[at], motion.activity[at]
    exact = posture[:, None] == np.array(labels)
    allowed: Flags = exact.copy()
    for shift in range(1, STEADY_BINS + 1):
        allowed[shift:] |= exact[:-shift]
        allowed[:-shift] |= exact[shift:]
    between = np.isin(doing, ("still", "other")) & (posture == "other")
    tall = motion.position_m[at, NECK, 2] > STOOPING_M
    allowed[between & tall] |= one_of(labels, "stand")
    allowed[between & ~tall] |= one_of(labels, "sit")
    allowed[posture == "fall"] = ~one_of(labels, "empty")
    for impact in motion.impacts:
        after_s = (np.arange(bins) + 0.5) * BIN_S - impact.time_s
        allowed[(after_s > 0) & (after_s < FALL_LATEST_S)] |= one_of(labels, "fall")
        if impact.kind != "slump" and impact.time_s > SEEN_BEFORE_S:
            core = (after_s > FALL_CORE_S[0]) & (after_s < FALL_CORE_S[1])
            allowed[core] = one_of(labels, "fall")
    return allowed


def _excuse_unseen(allowed: Flags, features: Features, labels: Sequence[str]) -> None:
    """Where a track has had hardly any points, or is new, a fall or a person cannot be known."""
    points = np.count_nonzero(features.values[:, :, : cloud.POINTS, cloud.KIND], axis=2)
    allowed[points < cloud.POINTS // 3] |= one_of(labels, "empty", "other")
    earlier = np.pad(points, [(2 * BINS_PER_S - 3, 0), (0, 0)], "edge")[: len(points)]
    allowed[(earlier == 0) & allowed[..., labels.index("fall")]] |= one_of(labels, "lie", "other")
