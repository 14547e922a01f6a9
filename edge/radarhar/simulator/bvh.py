"""BVH motion capture files, reduced to the simulator's fifteen joints."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from radarhar.errors import RecordingError
from radarhar.simulator.motion import JOINTS, L_ANKLE, PELVIS, R_ANKLE, turned
from radarhar.stream import Floats

MAX_BYTES = 200_000_000
MAX_VALUE = 1e7  # ten kilometres, in millimetres
# What the common skeletons (CMU, Mixamo, Biovision, Poser) call each joint, best match first.
_NAMES = {
    "head": ["head"],
    "neck": ["neck1", "neck"],
    "pelvis": ["hips", "hip", "pelvis", "root"],
    "shoulder": ["arm", "uparm", "upperarm", "shldr", "humerus", "shoulder"],
    "elbow": ["forearm", "lowarm", "lowerarm", "elbow", "radius"],
    "wrist": ["hand", "wrist"],
    "hip": ["upleg", "upperleg", "thigh", "femur", "hip"],
    "knee": ["leg", "lowleg", "lowerleg", "shin", "calf", "knee", "tibia"],
    "ankle": ["foot", "ankle"],
}
_PLANES = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}


@dataclass
class _Node:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> tuple[Floats, float]:
    """Positions [frames, joints, xyz] with z up, in the file's own unit, and the frame rate."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig").lower()
        parts = re.split(r"\bmotion\s+frames:\s*\d+\s+frame time:\s*(\S+)", text)
        if len(parts) != 3 or not float(parts[1]) > 0:
            raise ValueError("it has no MOTION section with a frame time")
        nodes = _hierarchy(parts[0].split())
        width = sum(len(node.channels) for node in nodes)
        places = _forward(nodes, _numbers(parts[2].split()).reshape(-1, width))
        position = np.stack([places[_find(nodes, joint)] for joint in JOINTS], axis=1)
        legs = (position[:, [PELVIS]] - position[:, [L_ANKLE, R_ANKLE]]).max(axis=0).mean(axis=0)
    except (OSError, ValueError, LookupError) as error:
        raise RecordingError(f"{path}: not a readable BVH file: {error}") from None
    y_is_up = legs[1] > legs[2]
    return position[..., [2, 0, 1]] if y_is_up else position, 1 / float(parts[1])


def _numbers(words: list[str]) -> Floats:
    values = np.array(words, float)
    if not (np.abs(values) < MAX_VALUE).all():
        raise ValueError(f"a value is over {MAX_VALUE:g}, or not a number")
    return values


def _hierarchy(words: list[str]) -> list[_Node]:
    nodes: list[_Node] = []
    open_nodes: list[int] = []
    for at, word in enumerate(words):
        if word == "{":
            name = re.sub(r".*:|[\W_]", "", words[at - 1])
            nodes.append(_Node(name, open_nodes[-1] if open_nodes else None))
            open_nodes.append(len(nodes) - 1)
        elif word == "}":
            open_nodes.pop()
        elif word == "offset":
            nodes[-1].offset = _numbers(words[at + 1 : at + 4]).tolist()
        elif word == "channels":
            nodes[-1].channels = words[at + 2 : at + 2 + int(words[at + 1])]
    return nodes


def _forward(nodes: list[_Node], values: Floats) -> list[Floats]:
    columns = iter(values.T)
    identity = np.tile(np.eye(3), (len(values), 1, 1))
    places: list[Floats] = []
    frames: list[Floats] = []  # each row is one of the node's axes
    for node in nodes:
        offset = np.tile(node.offset, (len(values), 1))
        parent_frame = identity if node.parent is None else frames[node.parent]
        frame = parent_frame
        for channel in node.channels:
            if channel[1:] == "position":
                offset[:, "xyz".index(channel[0])] = next(columns)
            else:
                frame = turned(identity, np.radians(next(columns)), _PLANES[channel[0]]) @ frame
        origin = 0 if node.parent is None else places[node.parent]
        places.append(origin + (offset[:, None] @ parent_frame)[:, 0])
        frames.append(frame)
    return places


def _find(nodes: list[_Node], joint: str) -> int:
    side, _, part = joint.rpartition("_")
    word = {"": "", "l": "left", "r": "right"}[side]
    names = [node.name for node in nodes]
    for name in _NAMES[part]:
        for spelling in (word + name, side + name, name + side):
            if spelling in names:
                return names.index(spelling)
    raise ValueError(f"no joint is named like {word + _NAMES[part][0]!r}")
