"""Each kind of blindness, on a clock that the test turns."""

import dataclasses

import numpy as np
import pytest

from radarhar.drivers import Counters
from radarhar.service.blindness import Blindness
from radarhar.stream import RATE_HZ, Frame, Gap

TURN_S = 0.04
RNG = np.random.default_rng(0)
POINTS = RNG.random((8, 5))


def noise():
    return RNG.integers(-9999, 9999, (round(TURN_S * RATE_HZ), 2))


@dataclasses.dataclass
class Turn:
    chunk: object = noise
    clipped: int = 0  # of 200
    lost: int = 0  # beside 10 good
    pace: float = 1.0
    busy: float = 0.01


class Bench:
    def __init__(self):
        self.counters, self.now_s, self.stream_s = Counters(), 0.0, 0.0
        self.blindness = Blindness(self.counters)

    def run(self, turn, seconds):
        reasons = set()
        for _ in range(round(seconds * turn.pace / TURN_S)):
            self.counters.samples += 200
            self.counters.clipped_samples += turn.clipped
            self.counters.frames += 10
            self.counters.lost_frames += turn.lost
            self.now_s += TURN_S / turn.pace
            self.stream_s += TURN_S
            self.blindness.hear(turn.chunk())
            self.blindness.update(
                now_s=self.now_s, stream_s=self.stream_s, busy_s=turn.busy * TURN_S, silence=None
            )
            reasons.add(self.blindness.reason)
        return reasons


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Turn(chunk=lambda: np.zeros((100, 2), int)), "frozen"),
        (Turn(chunk=lambda: RNG.integers(700, 702, (100, 2))), "frozen"),
        (Turn(chunk=noise().copy), "frozen"),
        (Turn(chunk=lambda: Frame(POINTS, TURN_S)), "frozen"),
        (Turn(clipped=100), "saturated"),
        (Turn(lost=4), "frames are lost"),
        (Turn(chunk=lambda: Frame(RNG.random((8, 5)), TURN_S), lost=15), "frames are lost"),
        (Turn(chunk=lambda: Gap(TURN_S)), "frames are lost"),
        (Turn(pace=0.5), "falling behind"),
        (Turn(pace=0.8, busy=1.25), "falling behind"),
    ],
)
def test_a_fault_is_named_within_three_seconds_and_clears(fault, reason):
    bench = Bench()
    assert bench.run(Turn(), 10) == {None}
    bench.run(fault, 3)
    assert reason in bench.blindness.reason
    assert None not in bench.run(fault, 10)
    bench.run(Turn(chunk=lambda: Frame(RNG.random((8, 5)), TURN_S)), TURN_S)
    bench.run(Turn(), 4)
    assert bench.run(Turn(), 5) == {None}


@pytest.mark.parametrize(
    "harmless",
    [
        Turn(clipped=20),
        Turn(lost=1),
        Turn(chunk=lambda: Frame(RNG.random((8, 5)), TURN_S), lost=5),
        Turn(pace=0.95),
        Turn(pace=20, busy=0.05),
        Turn(chunk=lambda: Frame(POINTS[:0], TURN_S)),
    ],
)
def test_small_faults_fast_replay_and_an_empty_room_are_no_problem(harmless):
    assert Bench().run(harmless, 10) == {None}


def test_a_short_stall_is_no_problem_but_a_long_one_is():
    bench = Bench()
    bench.run(Turn(), 5)
    bench.now_s += 0.8
    assert bench.run(Turn(pace=10), 0.09) | bench.run(Turn(), 5) == {None}
    bench.now_s += 4
    assert "falling behind" in bench.run(Turn(), TURN_S).pop()
