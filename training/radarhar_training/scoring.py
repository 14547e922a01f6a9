"""Scores the pipeline's events against a dataset's labels. docs/training.md defines the figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from radarhar.events import Bin, Event, Fall, Stage
from radarhar.recordings.dataset import Entry, Span
from radarhar.stream import BIN_S
from radarhar.tracker.activity import NO_MOVEMENT

FALL_SLACK_S = 2.5  # how long after a labelled fall its alarm may come
LONG_FILE_S = 40


@dataclass
class Share:
    hits: int = 0
    total: int = 0

    def count(self, hits: Iterable[bool]) -> None:
        for hit in hits:
            self.hits, self.total = self.hits + hit, self.total + 1

    @property
    def ratio(self) -> float:
        return self.hits / self.total if self.total else float("nan")

    def __str__(self) -> str:
        return f"{self.ratio:.1%} ({self.hits} of {self.total})"


def clip_label(bins: Sequence[Bin]) -> str:
    counts = Counter(b.activity for b in bins if b.activity and b.activity not in NO_MOVEMENT)
    return counts.most_common(1)[0][0] if counts else "other"


@dataclass
class Score:
    recordings: int = 0
    simulated: int = 0
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)  # truth, then label
    recall: dict[str, Share] = field(default_factory=lambda: defaultdict(Share))
    falls_found: Share = field(default_factory=Share)
    files_with_false_fall: Share = field(default_factory=Share)
    false_alarms: Counter[str] = field(default_factory=Counter)  # by stage
    hours: float = 0.0  # in which a fall would have been false
    occupied_hours: float = 0.0
    empty_read_as_occupied: Share = field(default_factory=Share)
    movement_noticed: Share = field(default_factory=Share)

    def add(self, entry: Entry, spans: Sequence[Span], events: Sequence[Event]) -> None:
        bins = [event for event in events if isinstance(event, Bin)]
        falls = [event for event in events if isinstance(event, Fall)]
        seconds = len(bins) * BIN_S
        self.recordings += 1
        self.simulated += entry.simulated
        if entry.activity and entry.activity not in NO_MOVEMENT:
            self.confusion[entry.activity, clip_label(bins)] += 1
            self.movement_noticed.count([any(b.present for b in bins)])
        if entry.activity == "empty":
            self.empty_read_as_occupied.count(b.present for b in bins if b.present is not None)

        whole = [Span(0, seconds, entry.activity)] if entry.activity else []
        skipped_s = 3 if seconds > LONG_FILE_S else 1
        for span in spans or whole:
            inside = bins[round(max(span.start_s, skipped_s) / BIN_S) : round(span.end_s / BIN_S)]
            if span.activity and inside:
                self.recall[span.activity].count(b.activity == span.activity for b in inside)

        real = [s for s in spans if s.activity == "fall"] or [
            s for s in whole if s.activity == "fall"
        ]
        suspected = [fall for fall in falls if fall.stage is Stage.SUSPECTED]
        matches = [
            {
                fall.number
                for fall in suspected
                if s.start_s <= fall.time_s <= s.end_s + FALL_SLACK_S
            }
            for s in real
        ]
        self.falls_found.count(map(bool, matches))
        if entry.activity not in ("fall", "lie"):  # someone lying may be on the floor
            false = [f for f in falls if not any(f.number in numbers for numbers in matches)]
            self.false_alarms.update(fall.stage.value for fall in false)
            self.files_with_false_fall.count([bool(false)])
            self.hours += seconds / 3600
            self.occupied_hours += seconds / 3600 * (entry.activity != "empty")

    @property
    def clips(self) -> Share:
        right = sum(count for (truth, label), count in self.confusion.items() if truth == label)
        return Share(right, self.confusion.total())

    @property
    def wrong_bins(self) -> float:
        """The mean over the activities, apart from falls, which are counted whole."""
        shares = [share.ratio for name, share in self.recall.items() if name != "fall"]
        return 1 - sum(shares) / len(shares) if shares else 0.0

    @property
    def macro_f1(self) -> float:
        """Over the activities that the clips really have."""
        from sklearn.metrics import f1_score

        truths, labels = zip(*self.confusion.elements(), strict=True)
        return float(
            f1_score(truths, labels, labels=sorted(set(truths)), average="macro", zero_division=0)
        )

    def lines(self) -> list[str]:
        rows: list[tuple[str, object]] = []
        if self.confusion:
            rows += [("Clip accuracy", self.clips), ("Macro F1", f"{self.macro_f1:.3f}")]
        shares = {
            "Falls found": self.falls_found,
            "Files with a false fall": self.files_with_false_fall,
            "Empty read as occupied": self.empty_read_as_occupied,
            "Movement noticed": self.movement_noticed,
            **{f"Bins right: {name}": share for name, share in sorted(self.recall.items())},
        }
        rows += [(name, share) for name, share in shares.items() if share.total]
        if self.hours:
            counts = ", ".join(f"{self.false_alarms[s]} {s}" for s in ("suspected", "confirmed"))
            rows.append(
                (
                    "False alarms",
                    f"{counts} in {self.hours:.2f} h ({self.occupied_hours:.2f} h occupied)",
                )
            )
        return [f"{name:<25}{value}" for name, value in rows] + self._matrix()

    def _matrix(self) -> list[str]:
        names = sorted({name for pair in self.confusion for name in pair})
        width = 2 + max(map(len, names), default=0)
        table = [["", *names]] + [
            [truth, *(self.confusion[truth, label] for label in names)]
            for truth in sorted({truth for truth, _ in self.confusion})
        ]
        lines = ["".join(f"{cell:>{width}}" for cell in row) for row in table]
        return ["Confusion of clips (rows are the truth)", *lines] if names else []
