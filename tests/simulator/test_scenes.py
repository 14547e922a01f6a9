import numpy as np
import pytest

from radarhar.simulator import episodes, falls, scenes
from radarhar.simulator.body import Actor, Person
from radarhar.simulator.gait import Gait
from radarhar.simulator.mocap import Library
from radarhar.simulator.motion import FRAME_HZ, HEAD, PELVIS
from radarhar.simulator.stage import Floor, Stage


def life(seed, seconds=120, **options):
    return scenes.life(np.random.default_rng(seed), seconds, Floor(), **options)


@pytest.mark.parametrize("seed", range(8))
def test_a_life_is_continuous_and_stays_above_the_floor(seed):
    motion = life(seed)
    assert motion.seconds == 120
    assert np.abs(np.diff(motion.position_m[:, PELVIS], axis=0)).max() * FRAME_HZ < 7
    assert np.abs(np.diff(motion.position_m[:, PELVIS], 2, axis=0)).max() * FRAME_HZ < 2.5
    assert motion.position_m[..., 2].min() > -0.12
    assert sum(span.end_s - span.start_s for span in motion.spans()) == pytest.approx(120)


def test_the_drill_has_every_activity_and_everyday_life_no_fall():
    moves = {"walk", "run", "squat", "stand_up", "jump", "sit_down", "bend", "fall", "other"}
    assert set(life(0, 900).activity) == moves | {"still"}
    assert "fall" not in life(0, 900, mix=scenes.EVERYDAY).activity


def test_a_seed_gives_one_scene():
    assert np.array_equal(life(1, 20).position_m, life(1, 20).position_m)


@pytest.mark.parametrize("kind", falls.KINDS)
def test_every_fall_ends_on_the_floor_at_its_impact(kind):
    actor = Actor(Person(), np.random.default_rng(0))
    falls.fall(actor, kind)
    motion = actor.motion()
    frame = round(motion.impacts[0].time_s * FRAME_HZ)
    assert motion.position_m[0, HEAD, 2] > 1.5
    assert motion.position_m[frame, HEAD, 2] < 0.7
    assert motion.activity[frame] == "fall"


@pytest.mark.parametrize("activity", ["walk", "run"])
def test_a_gait_reaches_its_goal_at_its_speed(activity):
    rng = np.random.default_rng(0)
    stage = Stage(Person(), Floor(), rng, start_m=np.array([0, 14.0]))
    gait = Gait.parametric(activity, stage.person, rng)
    stage.go(gait, np.array([0, 2.0]))
    ahead = stage.motion().position_m[:, PELVIS, 1]
    assert ahead[-1] == pytest.approx(2, abs=1.5)
    assert np.median(-np.diff(ahead)) * FRAME_HZ == pytest.approx(gait.speed_mps, rel=0.12)


@pytest.mark.parametrize("seed", range(4))
def test_a_group_of_the_paper_has_each_activity_once(seed):
    motion = scenes.paper_group(np.random.default_rng(seed), Person(), Library())
    spans = scenes.labelled_as_in_paper(motion).spans()
    assert motion.seconds == 40
    assert sorted(span.activity for span in spans) == sorted(scenes.PAPER_ACTIVITIES)


@pytest.mark.parametrize("kind", ["topple", "trip", "slip", "collapse"])
def test_falls_reach_the_speeds_of_real_ones_and_end_flat(kind):
    speeds, heights = [], []
    for seed in range(15):
        falls.fall(actor := Actor(Person(), np.random.default_rng(seed)), kind)
        position = actor.motion().position_m
        speeds.append(np.linalg.norm(np.diff(position[:, HEAD], axis=0), axis=1).max() * FRAME_HZ)
        heights.append(position[-1, [HEAD, PELVIS], 2].max())
    assert 2 < np.median(speeds) < 4.5
    assert np.median(heights) < 0.45


def test_sitting_down_hard_is_cushioned_unlike_a_fall():
    def hardest_stop(episode, seed):
        episode(actor := Actor(Person(), np.random.default_rng(seed)))
        return np.diff(actor.motion().position_m[:, PELVIS, 2], 2).max() * FRAME_HZ**2

    sits, slips = ([hardest_stop(e, n) for n in range(60)] for e in (episodes.sit_down, falls.slip))
    assert max(sits) < 21  # m/s²: the hardest in the motion capture
    assert np.quantile(sits, 0.9) < np.median(slips)


def test_a_walk_that_is_cut_short_coasts_and_never_springs_back():
    rng = np.random.default_rng(0)
    stage = Stage(Person(), Floor(), rng, start_m=np.array([0, 8.0]))
    stage.go(Gait.parametric("walk", stage.person, rng), np.array([0, 4.0]), stop=False)
    cut = round(stage.seconds * FRAME_HZ)
    stage.act(Actor.rest, 2)
    towards_mps = -np.diff(stage.motion().position_m[cut - 2 :, PELVIS, 1]) * FRAME_HZ
    assert towards_mps[:5].min() > 0.5
    assert towards_mps.min() > -0.05
