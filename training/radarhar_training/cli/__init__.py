"""`radarhar-train`. Each module here is one command."""

import os

from radarhar.cli.group import Commands

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

main = Commands(
    __name__,
    needs="train",
    help="Build and score radarhar models.",
    commands={
        "simulate": "Write a dataset folder of simulated recordings.",
        "train": "Train a quantized model from dataset folders.",
        "evaluate": "Score a model on people that it never saw.",
        "adapt": "Teach a model your radar and room from a few recordings.",
        "reproduce": "Repeat a paper's experiments, and write a report.",
    },
)
