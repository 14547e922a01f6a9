"""Facts about a radar and its mounting that its data does not carry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from radarhar.errors import SettingsError
from radarhar.stream import BIN_S, CARRIER_GHZ

CARRIER_RANGE_GHZ = (2.0, 130.0)
MAX_BOXES = 50

# Seen from above, in metres: left, right, near and far edge. x is to the radar's right, y ahead.
Box: TypeAlias = tuple[float, float, float, float]


def out_of_range(settings: object, limits: Mapping[str, tuple[float, float]]) -> list[str]:
    return [
        f"{name} is {value:g}: it must be from {low:g} to {high:g}"
        for name, (low, high) in limits.items()
        if (value := getattr(settings, name)) is not None and not low <= value <= high
    ]


def bad_boxes(name: str, boxes: tuple[Box, ...]) -> list[str]:
    if len(boxes) > MAX_BOXES:
        return [f"{name} has {len(boxes)} boxes: the most is {MAX_BOXES}"]
    return [
        f"{name} has the box {list(box)}: give left, right, near and far, each pair rising"
        for box in boxes
        if len(box) != 4 or not (box[0] < box[1] and box[2] < box[3])
    ]


@dataclass(frozen=True, kw_only=True)
class RadarSettings:
    """Each field is also a flag and a config key. Those of a recording are columns of an index."""

    carrier_ghz: float = CARRIER_GHZ
    invert: bool = False  # I and Q are swapped, so towards and away are too
    height_m: float | None = None  # of a point-cloud radar; if None, from its .cfg or log
    tilt_deg: float | None = None  # downwards; if None, from its .cfg or log, or else level
    cfg: str | None = None  # a TI .cfg file, or the name of a shipped profile
    command_port: str | None = None  # without it, a TI board is only listened to
    slice_s: float = BIN_S  # points accumulate over this much of each bin
    ignore: tuple[Box, ...] = ()  # points in these areas are dropped

    def __post_init__(self) -> None:
        limits = {"height_m": (0.1, 6), "tilt_deg": (-45, 90), "slice_s": (0.01, BIN_S)}
        problems = out_of_range(self, limits) + bad_boxes("ignore", self.ignore)
        low, high = CARRIER_RANGE_GHZ
        if not low <= self.carrier_ghz <= high:
            problems.append(
                f"carrier_ghz is {self.carrier_ghz:g}: give it in GHz, from {low:g} to {high:g}"
            )
        if problems:
            raise SettingsError("; ".join(problems))
