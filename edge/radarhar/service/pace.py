"""How often the loop wakes. Waking costs more CPU time than the signal processing does."""

import time

# A sampler's bytes can wait this long in the port's buffer. Other boards are polled, or send more.
REST_S = {"sampler": 0.18}
FAST_PACE = 1.1  # seconds of signal a second, beyond any board's clock error
AHEAD_S = 0.5


class Pace:
    def __init__(self, radar: str) -> None:
        self._rest_s = REST_S.get(radar, 0.0)
        self._now_s, self._stream_s, self._ahead_s = time.monotonic(), 0.0, 0.0

    def rest(self, stream_s: float, *, urgent: bool) -> None:
        """Sleep a little, unless an alarm is open, or a backlog or a fast replay is coming in."""
        now_s = time.monotonic()
        gained_s = stream_s - self._stream_s - FAST_PACE * (now_s - self._now_s)
        self._ahead_s = min(max(self._ahead_s + gained_s, 0.0), 2 * AHEAD_S)
        self._now_s, self._stream_s = now_s, stream_s
        if stream_s and not urgent and self._ahead_s < AHEAD_S:
            time.sleep(self._rest_s)
