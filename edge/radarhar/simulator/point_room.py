"""What a room adds to a point cloud: furniture, ghosts, a fan, and false detections."""

from collections.abc import Callable

import numpy as np

from radarhar.simulator.motion import Rng
from radarhar.simulator.point_board import Board, Echoes
from radarhar.simulator.stage import Floor
from radarhar.stream import Flags, Floats


def _anywhere(count: int, floor: Floor, rng: Rng) -> Floats:
    half_m = floor.width_m / 2 + 1.5
    return rng.uniform([-half_m, 0.5, 0], [half_m, floor.far_m + 2, 2.2], (count, 3))


def furniture(count: int, stir: Flags, floor: Floor, rng: Rng) -> Echoes:
    """Strong echoes are steady and weak ones flicker. All jitter more with someone about."""
    place_m, snr_db = _anywhere(count, floor, rng), rng.uniform(8, 26, count)
    chance = np.where(rng.random(count) < 0.7, 1, rng.random(count) ** 2)
    shadowed = stir[:, None] & (rng.random(count) < 0.15)
    frame, which = np.nonzero(rng.random((len(stir), count)) < np.where(shadowed, 0.4, chance))
    unrest = rng.uniform(0.001, 0.008) * (1 + rng.uniform(0, 2) * stir[frame])
    size_m = unrest * 10 ** ((17 - snr_db[which]) / 20) * place_m[which, 1]
    jitter_m = rng.standard_normal((len(frame), 3)) * size_m[:, None] * [0.5, 0.1, 1]
    return Echoes(frame, place_m[which] + jitter_m, np.zeros(len(frame)), snr_db[which])


def mirror(floor: Floor, rng: Rng) -> Callable[[Echoes], Echoes]:
    """A wall, the floor, or a second bounce off the radar's own wall."""
    half_m = floor.width_m / 2 + rng.uniform(0.4, 1.5)
    surfaces = [(0, half_m), (0, -half_m), (1, floor.far_m + rng.uniform(0.5, 2)), (2, 0.0), None]
    surface, share = surfaces[rng.integers(len(surfaces))], 0.6 * rng.random() ** 2

    def ghosts(direct: Echoes) -> Echoes:
        some = direct[np.flatnonzero(rng.random(len(direct.frame)) < share)]
        place_m, speed_mps = some.place_m.copy(), some.speed_mps
        if surface is None:
            place_m[:, :2] *= 2
            speed_mps = 2 * speed_mps
        else:
            axis, at_m = surface
            place_m[:, axis] = 2 * at_m - place_m[:, axis]
            speed_mps = -speed_mps if axis == 1 else speed_mps
            place_m[:, 2] -= rng.choice([0, 0, rng.uniform(0, 1)])  # by way of the floor too
        return Echoes(some.frame, place_m, speed_mps, some.snr_db - 5)

    return ghosts


def fan(frames: int, floor: Floor, rng: Rng) -> Echoes:
    """Or a point that trembles: something that moves, and stays where it is."""
    frame = np.repeat(np.arange(frames), rng.poisson(10 ** rng.uniform(-0.7, 0.8), frames))
    blades = rng.random() < 0.55
    size_m = rng.uniform(0.01, 0.07) if blades else rng.uniform(0.003, 0.035)
    place_m = _anywhere(1, floor, rng) + rng.normal(0, size_m, (len(frame), 3))
    speed_mps = rng.uniform(-1, 1, len(frame)) * (rng.uniform(0.4, 5) if blades else 0.15)
    speed_mps += rng.normal(0, 0.1) * (not blades)
    return Echoes(frame, place_m, speed_mps, np.full(len(frame), 12.0))


def false_detections(frames: int, floor: Floor, board: Board, rng: Rng) -> Echoes:
    frame = np.repeat(np.arange(frames), rng.poisson(10 ** rng.uniform(-2.5, 0), frames))
    speed_mps = rng.uniform(-1, 1, len(frame)) * board.top_speed_mps
    return Echoes(frame, _anywhere(len(frame), floor, rng), speed_mps, np.full(len(frame), 9.0))
