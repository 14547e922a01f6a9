import types

import pytest

from radarhar.service import pace


@pytest.mark.parametrize(
    ("radar", "speed", "urgent", "rests"),
    [
        ("sampler", 1.02, False, True),
        ("sampler", 1, True, False),
        ("sampler", 3, False, False),
        ("ti", 1, False, False),
    ],
)
def test_only_a_calm_sampler_at_real_pace_lets_the_loop_rest(
    monkeypatch, radar, speed, urgent, rests
):
    now_s, slept = 0.0, []
    clock = types.SimpleNamespace(monotonic=lambda: now_s, sleep=slept.append)
    monkeypatch.setattr(pace, "time", clock)
    loop = pace.Pace(radar)
    for _ in range(1000):
        slept.clear()
        now_s += 0.1
        loop.rest(now_s * speed, urgent=urgent)
    assert any(slept) == rests
