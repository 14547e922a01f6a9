"""Whether an adapted model may replace the one that it came from."""

from dataclasses import dataclass

from radarhar_training.scoring import Score

KEPT_FALLS = 0.9  # of the simulated falls that the old model finds; the rest is chance


@dataclass(frozen=True)
class Marks:
    own: Score  # on the user's held-out recordings
    drill: Score  # on simulated falls, which no model learns from


@dataclass(frozen=True)
class Verdict:
    old: Marks
    new: Marks

    @property
    def objections(self) -> list[str]:
        old, new = self.old, self.new
        checks = {
            "it labels more of your held-out recordings wrongly": new.own.wrong_bins
            > old.own.wrong_bins,
            "it finds fewer of your held-out falls": new.own.falls_found.hits
            < old.own.falls_found.hits,
            "it raises more false alarms": _false(new.own) > _false(old.own),
            "it has forgotten falls": new.drill.falls_found.hits
            < KEPT_FALLS * old.drill.falls_found.hits,
        }
        return [objection for objection, holds in checks.items() if holds]

    def lines(self) -> list[str]:
        both = self.old, self.new
        rows = {
            "": ["Old", "New"],
            "Held-out bins wrong": [f"{marks.own.wrong_bins:.1%}" for marks in both],
            **{
                f"  right for {name}": [f"{marks.own.recall[name].ratio:.1%}" for marks in both]
                for name in sorted(self.old.own.recall.keys() - {"fall"})
            },
            "Held-out falls found": [_found(marks.own) for marks in both],
            "Held-out false alarms": [str(_false(marks.own)) for marks in both],
            "Simulated falls found": [_found(marks.drill) for marks in both],
        }
        return [f"{name:<26}{old:>10}{new:>10}" for name, (old, new) in rows.items()]


def _false(score: Score) -> int:
    return score.false_alarms["suspected"]


def _found(score: Score) -> str:
    return f"{score.falls_found.hits} of {score.falls_found.total}"
