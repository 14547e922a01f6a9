"""Care logic for a radar that follows several people: whom to report, and who is on the floor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from radarhar.settings import Box
from radarhar.stream import BIN_S, Place
from radarhar.tracker.falls import LANDING_S
from radarhar.tracker.person import FRESH_S, LIKELY, Person

STAY_BONUS, STALE_PENALTY = 0.15, 0.3  # in choosing whom to report
SURE = 0.8
WATCH_AFTER_S = 8.0  # on the floor this long, someone is reported ahead of anyone on their feet


@dataclass(frozen=True)
class Scene:
    """One bin of everyone, as the shared tracker needs it."""

    probabilities: Mapping[str, float]  # of the person of most concern
    risen: bool  # they are high enough to be up
    landed: bool  # someone who was falling has stayed down for a moment
    floor_s: float  # the longest that anyone has been on the floor


class People:
    def __init__(self) -> None:
        self._people: list[Person] = []
        self._reported: Person | None = None
        self._faller: Person | None = None  # the latest to be seen falling
        self._fallen: Person | None = None  # the one to watch
        self._since_falling_s = 0.0

    def update(
        self,
        verdicts: Sequence[Mapping[str, float]],
        places: Sequence[Place | None],
        beds: Sequence[Box],
        *,
        threshold: float,
        someone_is_down: bool,
    ) -> Scene:
        """Whoever fell is watched until they are up, so no one else's walking clears it."""
        self._people = self._people or [Person() for _ in verdicts]
        for person, verdict, place in zip(self._people, verdicts, places, strict=True):
            person.update(verdict, place, beds)
        longest = max(self._people, key=lambda person: person.floor_s)
        falling = [
            person for person in self._people if person.chance("fall") >= min(LIKELY, threshold)
        ]
        faller = min(falling, key=_doubt, default=None)
        if faller:
            self._faller, self._since_falling_s = faller, 0.0
        self._since_falling_s += BIN_S
        if self._since_falling_s > LANDING_S:
            self._faller = None
        if not (someone_is_down and self._fallen and self._fallen.followed):
            self._fallen = self._faller or (longest if longest.floor_s >= WATCH_AFTER_S else None)
        self._reported = faller or self._fallen or max(self._people, key=self._interest)
        landed = bool(self._faller and self._faller.landed)
        return Scene(self._reported.probabilities, self._reported.risen, landed, longest.floor_s)

    def _interest(self, person: Person) -> float:
        stale = person.place.unseen_s > FRESH_S
        stays = person is self._reported
        return (1 - person.chance("empty")) * (1 + STAY_BONUS * stays - STALE_PENALTY * stale)


def _doubt(person: Person) -> tuple[float, float]:
    """The surest to be falling comes first. Of two as sure, the farther may be a ghost."""
    return -min(person.chance("fall"), SURE), person.range_m
