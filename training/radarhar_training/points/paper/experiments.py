"""Runs the paper's experiments, keeps each finished run, and writes them into the report."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from matplotlib.figure import Figure

from radarhar.files import replace_file
from radarhar_training.corpus import fingerprint
from radarhar_training.points.paper.clips import Split
from radarhar_training.points.paper.network import Design, Result, run
from radarhar_training.report import Report, new_figure

PAPER_RECALL = {"walk": 1.0, "stand": 1.0, "run": 0.9989, "sit": 0.9912, "fall": 0.9783}
CHANNELS = {
    "Both channels": Design().channels,
    "Points alone": ("point",),
    "Voxels alone": ("voxel",),
}
SWEEP = {
    "Learning rate 0.1": Design(learning_rate=0.1),
    "Learning rate 0.01, batch 64": Design(learning_rate=0.01),
    "Learning rate 0.01, batch 32": Design(learning_rate=0.01, batch=32),
    "Learning rate 0.01, halved 4 times": Design(learning_rate=0.01, halving=True),
    "Learning rate 0.005 (the paper's choice)": Design(),
    "Learning rate 0.0001": Design(learning_rate=0.0001),
}


@dataclass(frozen=True)
class Lab:
    report: Report
    work: Path
    short_epochs: int

    def result(self, split: Split, design: Design, *, test: bool = False) -> Result:
        clips = [(c.activity, float(np.nansum(c.slices))) for c in (*split.train, *split.test)]
        path = self.work / f"points-{fingerprint(clips, design, test)}.json"
        if not path.exists():
            replace_file(path, msgspec.json.encode(run(split, design, test=test)))
        return msgspec.json.decode(path.read_bytes(), type=Result)

    def headline(self, split: Split, epochs: int) -> float:
        """The paper's settings. Returns the accuracy on the test."""
        result = self.result(split, Design(epochs=epochs), test=True)
        self.report.heading(split.name)
        self.report.text(
            f"Adam, cross-entropy, learning rate 0.005, batch 64, {epochs} epochs "
            f"(the paper: 100). {result.test:.2%} of {np.sum(result.confusion)} test windows "
            "through the quantized "
            "model, whose epoch was chosen on clips kept back from training."
        )
        self.report.figure(_figure(result, split.labels), "Training, and the test's confusion")
        recall = np.diag(result.confusion) / np.maximum(np.sum(result.confusion, axis=1), 1)
        paper = PAPER_RECALL if set(split.labels) <= set(PAPER_RECALL) else {}
        self.report.table(
            ["Activity", "Recall", "The paper, on its own data"],
            (
                [name, f"{share:.1%}", f"{paper[name]:.1%}" if paper else ""]
                for name, share in zip(split.labels, recall, strict=True)
            ),
        )
        halves = (
            [last, f"{max((row[2] for row in result.curve if row[0] <= last), default=0):.1%}"]
            for last in (max(1, epochs // 2), epochs)
        )
        self.report.table(["Epochs", "Best validation accuracy"], halves)
        return result.test

    def compare(self, split: Split, title: str, designs: dict[str, Design]) -> dict[str, float]:
        """By validation alone, so that no choice is made on the test."""
        results = {
            name: self.result(split, dataclasses.replace(design, epochs=self.short_epochs))
            for name, design in designs.items()
        }
        self.report.text(f"{title}, for {self.short_epochs} epochs each (the paper: 100).")
        rows = ([name, f"{result.validation:.1%}"] for name, result in results.items())
        self.report.table([title, "Validation accuracy"], rows)
        return {name: result.validation for name, result in results.items()}

    def channels(self, split: Split) -> dict[str, float]:
        designs = {name: Design(channels=channels) for name, channels in CHANNELS.items()}
        return self.compare(split, "Each channel alone", designs)

    def sweep(self, split: Split) -> dict[str, float]:
        return self.compare(split, "Learning rate and batch", SWEEP)


def _figure(result: Result, labels: list[str]) -> Figure:
    figure = new_figure(10, 4)
    curves, matrix = figure.subplots(1, 2)
    epochs, trained, validated = np.array(result.curve).T
    curves.plot(epochs, trained, label="training")
    curves.plot(epochs, validated, label="validation")
    curves.set(xlabel="Epoch", ylabel="Accuracy")
    curves.legend(frameon=False)
    counts = np.array(result.confusion)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    matrix.imshow(shares, "Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        matrix.text(column, row, str(count), ha="center", va="center", color=colour)
    matrix.set_xticks(range(len(labels)), labels, parse_math=False)
    matrix.set_yticks(range(len(labels)), labels, parse_math=False)
    matrix.set(xlabel="Predicted", ylabel="True")
    return figure
