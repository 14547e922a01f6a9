"""A recording's spectrogram, with its activities and falls, as a picture."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from radarhar.errors import SettingsError
from radarhar.events import Bin, Event, Fall
from radarhar.frontend.doppler import COLUMNS, DB_PER_COUNT, SPEEDS_MPS, DopplerFrontEnd
from radarhar.recordings import Recording
from radarhar.stream import BIN_S, Ints

MAX_FRAMES = 8000  # a longer recording is thinned, keeping each column's peaks
_FIXED = {"fall": "#d62728", "still": "#c7c7c7", "empty": "#f2f2f2", "no data": "#000000"}
_OTHERS = [colormaps["tab10"](n) for n in (0, 1, 2, 4, 5, 6, 8, 9, 7)]


def draw_spectrogram(axes: Axes, frames: Ints, seconds: float) -> None:
    """`frames` is the Doppler front end's output."""
    extent = (0, seconds, SPEEDS_MPS[0], SPEEDS_MPS[-1])
    level_db = frames.reshape(-1, COLUMNS).T * DB_PER_COUNT
    axes.imshow(level_db, "magma", origin="lower", aspect="auto", extent=extent, vmin=0, vmax=45)
    axes.set_ylabel("Speed towards (m/s)")


def _frames(recording: Recording) -> Ints:
    front_end, merged = DopplerFrontEnd(), 1
    kept = waiting = np.zeros((0, COLUMNS), np.int8)
    for chunk in recording.chunks():
        waiting = np.concatenate([waiting, front_end.process(chunk).values.reshape(-1, COLUMNS)])
        whole = len(waiting) // (2 * merged) * 2 * merged
        kept = np.concatenate([kept, waiting[:whole].reshape(-1, merged, COLUMNS).max(axis=1)])
        waiting = waiting[whole:]
        while len(kept) > MAX_FRAMES:
            kept, merged = (
                kept[: len(kept) // 2 * 2].reshape(-1, 2, COLUMNS).max(axis=1),
                2 * merged,
            )
    return kept


def save_plot(
    path: Path, recording: Recording, events: Sequence[Event], *, simulated: bool
) -> None:
    bins = [event for event in events if isinstance(event, Bin)]
    figure = Figure((12, 4.5), layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise SettingsError(f"{path}: end the plot's name in .png, .svg or .pdf")
    above, below = figure.subplots(2, sharex=True, height_ratios=[9, 1])
    draw_spectrogram(above, _frames(recording), len(bins) * BIN_S)
    above.set_title(recording.path.name + " (simulated)" * simulated, parse_math=False)
    names = [event.activity or "no data" for event in bins]
    colours = dict(zip(sorted(set(names) - set(_FIXED)), itertools.cycle(_OTHERS))) | _FIXED
    start_s = 0.0
    for name, spell in itertools.groupby(names):
        end_s = start_s + len(list(spell)) * BIN_S
        below.axvspan(start_s, end_s, color=colours[name], linewidth=0)
        start_s = end_s
    for fall in (event for event in events if isinstance(event, Fall)):
        above.axvline(fall.time_s, color="white", linestyle="--")
        above.text(
            fall.time_s,
            SPEEDS_MPS[-2],
            f"fall {fall.stage} ",
            color="white",
            rotation=90,
            ha="right",
            va="top",
        )
    below.set(xlabel="Time (s)", yticks=[])
    keys = [
        Patch(facecolor=colours[name], edgecolor="grey", label=name) for name in sorted(set(names))
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    figure.savefig(path, dpi=130)
