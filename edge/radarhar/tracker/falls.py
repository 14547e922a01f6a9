"""The stages of a fall: suspected, then cleared by being up again, or else confirmed."""

import statistics
from collections import deque
from collections.abc import Mapping

from radarhar.events import Fall, Stage

FALL_BINS = 3  # a fall lasts longer than this; a glitch does not
UPRIGHT = ("walk", "run", "jump", "stand")  # rising alone may be sitting up on the floor
UPRIGHT_PROBABILITY = 0.8
UPRIGHT_BINS, UPRIGHT_WINDOW_BINS = 10, 15  # two seconds out of three
SAME_FALL_S = 3.0  # a body may go down in stages
LANDING_S = 2.0  # how long a fall waits for the person to be seen to stay down
REMINDER_S = 300.0  # after an acknowledgement, until someone still on the floor is an alarm again


class FallStages:
    def __init__(self) -> None:
        self.person_is_down = False  # from a suspected fall until they are seen upright
        self._number = 0
        self._suspected_s: float | None = None
        self._falling_s = -SAME_FALL_S
        self._now_s = self._remind_s = 0.0
        self._landing = False
        self._fall = deque([0.0] * FALL_BINS, FALL_BINS)
        self._upright = deque[bool](maxlen=UPRIGHT_WINDOW_BINS)

    def update(
        self,
        probabilities: Mapping[str, float] | None,
        now_s: float,
        *,
        threshold: float,
        confirm_delay_s: float,
        landed: bool = True,
        risen: bool = False,
        on_floor: bool = False,
    ) -> list[Fall]:
        """Take the next bin. With no data, time still runs towards confirmation.

        A radar that sees height also says if they have `landed` or `risen`, and who is `on_floor`.
        """
        self._now_s = now_s
        seen = probabilities or {}
        self._fall.append(seen.get("fall", 0.0))
        upright = sum(seen.get(name, 0.0) for name in UPRIGHT) >= UPRIGHT_PROBABILITY
        self._upright.append(upright or risen)
        events = []
        lasting = statistics.median(self._fall) >= threshold / 2
        if lasting and sum(self._fall) >= threshold * FALL_BINS:
            if self._suspected_s is None and now_s - self._falling_s >= SAME_FALL_S:
                self._landing = True
            self._falling_s = now_s
            self._upright.clear()
        if self._landing and now_s - self._falling_s > LANDING_S:
            self._landing, self._falling_s = False, -SAME_FALL_S
        if self._landing and landed:
            self._landing = False
            events.append(self.suspect(now_s))
        if sum(self._upright) >= UPRIGHT_BINS and not on_floor:
            self.person_is_down, self._remind_s = False, 0.0
            events += self._settle(Stage.CLEARED, now_s)
        if self._suspected_s is not None and now_s - self._suspected_s >= confirm_delay_s - 1e-6:
            events += self._settle(Stage.CONFIRMED, now_s)
        return events

    def found_on_floor(self) -> list[Fall]:
        """Someone has lain there too long. That has been waited for, so it is confirmed at once."""
        if self.person_is_down or self._now_s < self._remind_s - 1e-6:
            return []
        return [self.suspect(self._now_s), *self._settle(Stage.CONFIRMED, self._now_s)]

    def suspect(self, now_s: float) -> Fall:
        """Start a new fall. The service also calls this to resume one after a restart."""
        self._number += 1
        self._suspected_s = now_s
        self.person_is_down = True
        self._upright.clear()
        return Fall(now_s, Stage.SUSPECTED, self._number)

    def acknowledge(self) -> None:
        """Someone has come to help, so presence need no longer be held."""
        self.person_is_down = self._suspected_s is not None
        self._remind_s = self._now_s + REMINDER_S

    def _settle(self, stage: Stage, now_s: float) -> list[Fall]:
        if self._suspected_s is None:
            return []
        self._suspected_s = None
        return [Fall(now_s, stage, self._number)]
