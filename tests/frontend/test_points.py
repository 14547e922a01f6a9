import dataclasses
import tracemalloc

import numpy as np
import pytest

from radarhar.errors import SettingsError
from radarhar.frontend.points import PointFrontEnd
from radarhar.settings import RadarSettings
from radarhar.stream import Frame, Gap
from support.points import LEVEL, blob, frames

FURNITURE = np.array([[1, 2, 0, 0, 20], [-1.5, 4, 0.5, 0, 15], [0.3, 3.2, -0.4, 0, 18]], float)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def follow(chunks, radar=LEVEL):
    """The front end, and each bin's followed places."""
    front_end = PointFrontEnd(radar)
    places = [row for chunk in chunks for row in front_end.process(chunk).places]
    return front_end, [[place for place in row if place] for row in places]


def test_the_height_has_no_default():
    with pytest.raises(SettingsError, match="--height-m"):
        PointFrontEnd(RadarSettings())


def test_points_are_turned_and_raised_into_the_room():
    chunks = [Frame(np.array([[0.5, 2, 0, 1, 9]]), 0.2)]
    front_end, _ = follow(chunks, RadarSettings(height_m=2, tilt_deg=30))
    np.testing.assert_allclose(front_end.points[0, :3], [0.5, 3**0.5, 1])


def test_a_short_slice_keeps_only_the_newest_frame(rng):
    chunks = frames(0.2, lambda _: [blob(rng, 0, 2)], 0.05)
    assert len(follow(chunks)[0].points) == 40
    assert len(follow(chunks, dataclasses.replace(LEVEL, slice_s=0.02))[0].points) == 10


@pytest.mark.parametrize("frame_s", [0.01, 0.033, 0.055, 0.1, 0.25, 0.5])
def test_a_walker_is_followed_at_any_frame_rate(frame_s, rng):
    _, places = follow(frames(5, lambda t: [blob(rng, 0, 1.5 + 0.8 * t)], frame_s))
    assert len(places) in (24, 25)
    assert [len(row) for row in places] == [1] * len(places)
    assert places[-1][0].y_m == pytest.approx(5.3, abs=0.5)


def test_lost_frames_are_bridged_but_silence_is_not_seen(rng):
    front_end, frame = PointFrontEnd(LEVEL), Frame(blob(rng, 0, 2), 0.1)
    chunks = [frame, Gap(0.4), frame, Gap(1.4), frame, frame]
    seen = np.concatenate([front_end.process(chunk).seen for chunk in chunks])
    assert seen.tolist() == [True] * 6 + [False] * 4 + [True]


@pytest.mark.parametrize("doppler", [0, np.nan])
def test_furniture_is_removed(doppler, rng):
    def room(_):
        return [FURNITURE * [1, 1, 1, doppler, 1] + rng.normal(0, 0.002, (3, 5)) * [1, 1, 1, 0, 0]]

    front_end, places = follow(frames(60, room))
    assert len(front_end.points) == 0
    assert places[-1] == []


def test_someone_who_stops_is_not_learned_as_furniture(rng):
    still = blob(rng, -1, 2, speed=0, count=3)
    front_end, places = follow(
        frames(200, lambda t: [FURNITURE, blob(rng, -1, 5 - t) if t < 3 else still])
    )
    assert len(front_end.points) == 2 * len(still)
    assert [place.unseen_s for place in places[-1]] == [0]


def test_a_mirrored_copy_is_not_followed_but_a_second_person_is(rng):
    def people(count):
        return follow(
            frames(5, lambda t: [blob(rng, 0, 2 + t / 4), blob(rng, 2.5, 4, count=count)])
        )[1][-1]

    assert (len(people(2)), len(people(9))) == (1, 2)


def test_an_ignored_area_and_ghosts_under_the_floor_give_no_points(rng):
    chunks = frames(2, lambda _: [blob(rng, 2, 3), blob(rng, 0, 2, z=(-1.7, -0.7))])
    assert follow(chunks, dataclasses.replace(LEVEL, ignore=((1, 3, 2, 4),)))[1][-1] == []


@pytest.mark.parametrize("error_m", [-0.45, 0, 0.45])
def test_a_wrong_height_is_corrected_and_named(error_m, rng):
    chunks = frames(40, lambda t: [blob(rng, 0, 2 + abs(t % 8 - 4))])
    front_end, places = follow(chunks, RadarSettings(height_m=1 + error_m))
    assert front_end.height.estimate_m == pytest.approx(1, abs=0.05)
    assert np.median([row[0].height_m for row in places[-50:]]) == pytest.approx(1.15, abs=0.1)
    assert bool(front_end.problem) == bool(error_m)


def test_a_pet_does_not_move_the_floor(rng):
    front_end, _ = follow(frames(40, lambda t: [blob(rng, 0, 2 + abs(t % 8 - 4), z=(0.1, 0.4))]))
    assert front_end.height.estimate_m is None


@pytest.mark.parametrize("z", [0, np.nan])
def test_a_board_with_no_heights_is_a_problem(z, rng):
    front_end, places = follow(frames(5, lambda _: [blob(rng, 0, 2) * [1, 1, z, 1, 1]]))
    assert "no height" in front_end.problem
    assert places[-1]


def test_wild_values_do_no_harm(rng):
    values = [0, 1, -1, 2, 1e30, -1e300, np.nan, np.inf]
    _, places = follow(frames(20, lambda _: [rng.choice(values, (20, 5))]))
    assert np.isfinite([list(vars(place).values()) for row in places for place in row]).all()


def test_memory_stays_flat(rng):
    front_end, chunks = (
        PointFrontEnd(LEVEL),
        frames(8, lambda t: [FURNITURE, blob(rng, 0, 2 + abs(t - 4))]),
    )
    tracemalloc.start()
    used = []
    for _ in range(12):
        for chunk in chunks:
            front_end.process(chunk)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] - used[2] < 30_000
