"""A recording's spectrogram or points, with its activities and falls, as a picture."""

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
from radarhar.frontend.points import PointFrontEnd
from radarhar.recordings import Recording
from radarhar.stream import BIN_S, DOPPLER, Ints, Z

MAX_FRAMES = 8000  # a longer recording is thinned, keeping each column's peaks
MAX_POINTS = 40_000  # and so are its points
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


def _draw_points(axes: Axes, recording: Recording) -> None:
    """The height of every point that is not clutter, coloured by its speed."""
    front_end, bins, every = PointFrontEnd(recording.settings), 0, 1
    kept, count = [np.zeros((0, 3))], 0
    for chunk in recording.chunks():
        if closed := len(front_end.process(chunk).seen):
            bins += closed
            if bins % every == 0:
                points = front_end.points[:, [Z, DOPPLER]]
                kept.append(np.insert(points, 0, (bins - 0.5) * BIN_S, axis=1))
                count += len(points) + 1
            if count > MAX_POINTS:
                kept, count, every = kept[::2], count // 2, 2 * every
    time_s, height_m, speed_mps = np.concatenate(kept).T
    height_m += front_end.height.correction_m
    axes.set_facecolor("black")
    dots = axes.scatter(
        time_s, height_m, 5, np.nan_to_num(speed_mps), cmap="coolwarm", vmin=-1, vmax=1
    )
    axes.figure.colorbar(dots, label="Speed away (m/s)", pad=0.01)
    axes.set(ylabel="Height (m)", ylim=(-0.3, 2.4), xlim=(0, max(bins, 1) * BIN_S))


def save_plot(
    path: Path, recording: Recording, events: Sequence[Event], *, simulated: bool
) -> None:
    bins = [event for event in events if isinstance(event, Bin)]
    figure = Figure((12, 4.5), layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise SettingsError(f"{path}: end the plot's name in .png, .svg or .pdf")
    above, below = figure.subplots(2, sharex=True, height_ratios=[9, 1])
    if recording.sensor == "points":
        _draw_points(above, recording)
    else:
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
            0.98,
            f"fall {fall.stage} ",
            color="white",
            rotation=90,
            ha="right",
            va="top",
            transform=above.get_xaxis_transform(),
        )
    below.set(xlabel="Time (s)", yticks=[])
    keys = [
        Patch(facecolor=colours[name], edgecolor="grey", label=name) for name in sorted(set(names))
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    figure.savefig(path, dpi=130)
