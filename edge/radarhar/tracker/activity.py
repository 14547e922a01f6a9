"""One steady activity out of probabilities that waver from bin to bin."""

from collections.abc import Mapping

NO_MOVEMENT = ("still", "empty")
POSTURES = {"walk": "stand", "run": "stand", "fall": "lie"}  # how each movement leaves a person
SWITCH_MARGIN = 0.1  # by which a new activity must beat the current one, in two bins running
ARRIVAL = 0.85  # how sure a first movement must be: a mistake here costs 30 s of presence


class SteadyActivity:
    def __init__(self) -> None:
        self._current: str | None = None

    def choose(
        self, this: Mapping[str, float], following: Mapping[str, float], *, present: bool
    ) -> tuple[str, float]:
        """This bin's activity and its probability. Looking one bin ahead spares any lag."""
        best = max(this, key=lambda name: this[name] + following[name])
        rests = [name for name in NO_MOVEMENT if name in this]
        if (
            rests
            and not present
            and any(sum(p[n] for n in rests) > 1 - ARRIVAL for p in (this, following))
        ):
            self._current = max(rests, key=this.__getitem__)
        elif self._current is None or all(
            p[best] > p[self._current] + SWITCH_MARGIN for p in (this, following)
        ):
            self._current = best
        return self._current, this[self._current]
