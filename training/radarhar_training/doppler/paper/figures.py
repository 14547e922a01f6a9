"""The paper's tables and figures, for one study."""

import numpy as np
from matplotlib.figure import Figure

from radarhar.outputs.plot import draw_spectrogram
from radarhar.stream import BIN_S
from radarhar_training.corpus import group_of
from radarhar_training.doppler.paper.experiments import (
    SWEEPS,
    Effort,
    Outcome,
    Results,
    bin_accuracy,
    swept,
)
from radarhar_training.doppler.paper.groups import Study
from radarhar_training.doppler.paper.networks import BINS_PER_STEP, KINDS, OURS, Design
from radarhar_training.report import Report, new_figure

# As the paper's text gives them, for its own three people. It prints no table.
PAPER_ACCURACY = {
    "Bi-GRU": "over 90% for all three",
    "Bi-LSTM": "over 90% for two of three",
    "LSTM": "88%, 77% and 72%",
}
PAPER_BEST = {"layers": "3", "units": "64", "learning_rate": "0.001"}
PAPER_BY_ACTIVITY = {
    "walk": "about 95%",
    "run": "over 95%",
    "squat": "80-90%",
    "stand_up": "65-85%",
    "jump": "65-85%",
}


def comparison(study: Study, results: Results) -> tuple[list[str], list[list[str]]]:
    rows = []
    for kind in KINDS:
        outcomes = results[Design(kind)]
        shares = [bin_accuracy(outcomes, label) for label in (None, *range(len(study.labels)))]
        rows.append([kind, *(f"{share:.1%}" for share in shares), PAPER_ACCURACY.get(kind, "")])
    return ["Network", "All bins", *study.labels, "The paper, on its own data"], rows


def add_study(report: Report, study: Study, results: Results, effort: Effort) -> None:
    folds = len({outcome.fold for outcome in results[Design()]})
    report.heading(study.title)
    report.text(
        f"{len(study.groups)} groups in {len(study.folds)} folds that share no person, of which "
        f"{folds} were run. Each network trained for {effort.steps} steps of about {BINS_PER_STEP} "
        f"bins, and ours for {effort.our_steps}. "
        "Accuracy is the share of held-out bins with the right label. The paper's networks "
        "learn from 10 s windows and then see a whole group; "
        "ours is quantized, and looks 2 s ahead."
    )
    header, rows = comparison(study, results)
    if set(study.labels) == set(PAPER_BY_ACTIVITY):
        published = [PAPER_BY_ACTIVITY[label] for label in study.labels]
        rows.append(["The paper's Bi-GRU", "over 90%", *published, ""])
    report.table(header, rows)
    report.figure(_example(study, results), "Truth and prediction, for our network's median group.")
    report.figure(_per_group(study, results), "Accuracy of each held-out group.")
    report.figure(_violins(study, results), "Accuracy of each activity, across groups.")
    if effort.sweep_folds:
        sweeps = _sweeps(results, effort.sweep_folds)
        report.text(f"The Bi-GRU's sweeps, on {min(folds, effort.sweep_folds)} of the folds.")
        report.table(
            ["Setting", "Accuracy at each value", "Best here", "Best in the paper"],
            [
                [
                    setting,
                    ", ".join(f"{v:g}: {a:.1%}" for v, a in scores.items()),
                    f"{max(scores, key=scores.__getitem__):g}",
                    PAPER_BEST[setting],
                ]
                for setting, scores in sweeps.items()
            ],
        )
        report.figure(_sweep_bars(study, sweeps), "One setting is changed at a time.")


def _titled(study: Study, height: float = 3.5) -> Figure:
    figure = new_figure(height=height)
    figure.suptitle(study.title, parse_math=False)
    return figure


def _example(study: Study, results: Results) -> Figure:
    ours = results[Design(OURS)]
    chosen = int(np.argsort([outcome.accuracy() for outcome in ours])[len(ours) // 2])
    group = ours[chosen].group
    figure = _titled(study, 5.5)
    above, below = figure.subplots(2, sharex=True)
    draw_spectrogram(above, group.features, len(group.truth) * BIN_S)
    edges = np.arange(len(group.truth) + 1) * BIN_S
    below.stairs(group.truth, edges, baseline=None, label="Truth", color="#bbb", linewidth=6)
    for kind, style in (("Bi-GRU", "--"), (OURS, "-")):
        below.stairs(
            results[Design(kind)][chosen].prediction,
            edges,
            baseline=None,
            label=kind,
            linestyle=style,
            linewidth=1.5,
        )
    below.set_yticks(range(len(study.labels)), study.labels)
    below.set_xlabel("Time (s)")
    below.legend()
    return figure


def _per_group(study: Study, results: Results) -> Figure:
    figure = _titled(study)
    axes = figure.subplots()
    for kind in KINDS:
        axes.plot([100 * o.accuracy() for o in results[Design(kind)]], ".", label=kind, alpha=0.8)
    people = [group_of(outcome.group.entry) for outcome in results[Design()]]
    firsts = sorted({people.index(person) for person in people})[:30]
    axes.set_xticks(firsts, [people[n] for n in firsts], rotation=45, ha="right", parse_math=False)
    axes.set(xlabel="Groups, by person held out", ylabel="Bins right (%)")
    figure.legend(loc="outside right center")
    return figure


def _violins(study: Study, results: Results) -> Figure:
    figure = _titled(study)
    for axes, kind in zip(figure.subplots(1, 2, sharey=True), ("Bi-GRU", OURS), strict=True):
        for label in range(len(study.labels)):
            shares = 100 * np.array([outcome.accuracy(label) for outcome in results[Design(kind)]])
            if np.isfinite(shares).any():
                axes.violinplot(shares[np.isfinite(shares)], [label], showmeans=True)
        axes.set_xticks(range(len(study.labels)), study.labels)
        axes.set(title=kind, ylabel="Bins right (%)")
    return figure


def _sweeps(results: Results, folds: int) -> dict[str, dict[float, float]]:
    def within(outcomes: list[Outcome]) -> float:
        return bin_accuracy([outcome for outcome in outcomes if outcome.fold < folds])

    return {
        setting: {value: within(results[swept(setting, value)]) for value in values}
        for setting, values in SWEEPS.items()
    }


def _sweep_bars(study: Study, sweeps: dict[str, dict[float, float]]) -> Figure:
    figure = _titled(study, 3)
    for axes, (setting, scores) in zip(
        figure.subplots(1, 3, sharey=True), sweeps.items(), strict=True
    ):
        bars = axes.bar([f"{value:g}" for value in scores], [100 * s for s in scores.values()])
        axes.bar_label(bars, fmt="%.1f")
        axes.set(xlabel=setting.replace("_", " "), ylim=(0, 108))
    figure.axes[0].set_ylabel("Bins right (%)")
    return figure
