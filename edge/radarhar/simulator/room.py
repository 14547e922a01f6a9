"""What a room adds to a CW echo: walls, furniture, and things that move but are not people."""

import numpy as np

from radarhar.simulator.echo import Mounting, Scatterers, echo
from radarhar.simulator.motion import FRAME_HZ, Rng, smoothed, wander
from radarhar.simulator.stage import Floor
from radarhar.stream import HZ_PER_MPS, RATE_HZ, Complexes, Floats

SCATTERED_PATHS = 14


def reflect(body: Scatterers, mounting: Mounting, floor: Floor, rng: Rng) -> Complexes:
    """A body's echo: direct, by way of a wall or the floor, and by many weak paths at any angle."""
    range_m, gain = mounting.view(body.position_m)
    amplitude = body.amplitude
    if rng.random() < 0.4:  # furniture hides what is low
        hidden = 1 / (1 + np.exp((body.position_m[..., 2] - rng.uniform(0.3, 0.8)) / 0.1))
        amplitude = amplitude * (1 - hidden * rng.uniform(0.3, 0.85))
    ranges, amplitudes = [range_m], [amplitude * gain]
    half_m = floor.width_m / 2 + rng.uniform(0.5, 1.5)
    surfaces = [(0, half_m), (0, -half_m), (1, floor.far_m + rng.uniform(1, 2)), (2, 0.0)]
    for choice in rng.permutation(4)[: rng.integers(0, 3)]:
        axis, place_m = surfaces[choice]
        some = slice(rng.integers(3), None, 3)
        image = body.position_m[:, some].copy()
        image[..., axis] = 2 * place_m - image[..., axis]
        image_m, image_gain = mounting.view(image)
        if axis != 1:  # out by one path and back by the other
            image_m, image_gain = (
                (image_m + range_m[:, some]) / 2,
                np.sqrt(image_gain * gain[:, some]),
            )
        ranges.append(image_m)
        amplitudes.append(amplitude[:, some] * image_gain * rng.uniform(0.1, 0.9))
    stray_m, stray_amplitude = _scattered(body, range_m, gain, rng)
    return echo(np.hstack([*ranges, stray_m]), np.hstack([*amplitudes, stray_amplitude]))


def _scattered(body: Scatterers, range_m: Floats, gain: Floats, rng: Rng) -> tuple[Floats, Floats]:
    """Paths by way of furniture. They see movement across the beam, and what lies under it."""
    some = rng.integers(range_m.shape[1], size=SCATTERED_PATHS)
    ways = rng.standard_normal((2, SCATTERED_PATHS, 3)) * [1, 1, 0.7]
    ways /= np.linalg.norm(ways, axis=2, keepdims=True)
    out_m, back_m = np.einsum("fsk,wsk->wfs", body.position_m[:, some], ways)
    direct = rng.random(SCATTERED_PATHS) < 0.6  # on the way out
    around = np.median(gain) * 10 ** rng.uniform(-0.5, 0)
    strength = np.where(direct, np.sqrt(gain[:, some] * around), around)
    return (
        (np.where(direct, range_m[:, some], out_m) + back_m) / 2,
        body.amplitude[:, some] * strength * 10 ** rng.uniform(-1.3, 0),
    )


def pet(count: int, floor: Floor, rng: Rng) -> Scatterers:
    """A cat or a small dog that trots about in bursts, and at times hops onto something."""
    size_m, stride_hz = rng.uniform(0.2, 0.45), rng.uniform(2.2, 3.8)
    effort = smoothed((wander(rng, count, 3)[:, 0] > rng.uniform(0, 1)) * 1.0, 10)
    progress = effort.cumsum()[:, None] / FRAME_HZ * rng.uniform(0.25, 0.7)
    path = np.sin(progress * rng.uniform(0.5, 1.2, 2) + rng.uniform(0, 6, 2))
    reach = np.array([floor.width_m, min(4, floor.far_m - floor.near_m)]) / 2
    place = path * reach + [0, floor.near_m + reach[1]]
    velocity = np.gradient(place, axis=0) * FRAME_HZ
    time_s = np.arange(count)[:, None] / FRAME_HZ
    legs = np.sin(2 * np.pi * stride_hz * time_s + np.arange(8) * np.pi / 2) * np.linspace(
        0.1, 1.1, 8
    )
    ground = place[:, None] + velocity[:, None] * legs[..., None] / (2 * np.pi * stride_hz)
    hop = 0.45 * smoothed((wander(rng, count, 6)[:, 0] > 1.2) * effort, 5)
    height = size_m * np.linspace(1, 0.1, 8) + hop[:, None]
    position = np.dstack([ground + rng.normal(0, size_m / 3, (8, 2)), height])
    return Scatterers(position, np.tile(np.geomspace(0.35, 0.08, 8) * size_m, (count, 1)))


def _slowly(rng: Rng, count: int, period_s: float) -> Floats:
    """Smooth noise at the sampling rate."""
    coarse = wander(rng, count * FRAME_HZ // RATE_HZ + 2, period_s)[:, 0]
    return np.interp(
        np.arange(count) * (FRAME_HZ / RATE_HZ), np.arange(len(coarse)), coarse
    ).astype(np.float32)


def _repeated(cycle: Complexes, rate_hz: float, count: int) -> Complexes:
    places = (np.arange(count) * (rate_hz * len(cycle) / RATE_HZ)).astype(int) % len(cycle)
    return np.asarray((cycle / np.sqrt(np.mean(np.abs(cycle) ** 2))).astype(np.complex64)[places])


def fan(count: int, rng: Rng) -> Complexes:
    """Three blades, of power about 1. A desk fan may also swing from side to side."""
    turns_hz = rng.uniform(1.5, 4) if rng.random() < 0.4 else rng.uniform(10, 24)
    tip_m = rng.uniform(0.7, 5) / (2 * np.pi * turns_hz)  # as far as the radar sees it move
    angle = (
        np.linspace(0, 2 * np.pi, 4096, endpoint=False)[:, None, None]
        + np.arange(3) * 2 * np.pi / 3
    )
    range_m = np.cos(angle) * tip_m * rng.uniform(0.2, 1, (5, 1))
    cycle = np.exp(2j * np.pi * HZ_PER_MPS * range_m).sum(axis=(1, 2))
    swing = rng.choice([0, 0.6]) * np.sin(
        np.arange(count, dtype=np.float32) * rng.uniform(0.4, 0.9) / RATE_HZ
    )
    return np.asarray(_repeated(cycle, turns_hz, count) * (1 + swing.astype(np.float32)))


def mains(count: int, rng: Rng) -> Complexes:
    """Hum and lamp flicker, of power about 1."""
    angle = np.linspace(0, 2 * np.pi, 4096, endpoint=False)[:, None] * np.arange(1, 15)
    sizes = 10 ** rng.uniform(-2, 0, 14) * (rng.random(14) < 0.35) / np.arange(1, 15) ** 0.5
    sizes[rng.integers(2)] = 0.3
    cycle = np.cos(angle + rng.uniform(0, 6, 14)) @ (sizes * np.exp(1j * rng.uniform(0, 6, 14)))
    hum = _repeated(cycle, rng.choice([50, 60]) + rng.normal(0, 0.03), count)
    return np.asarray(hum * np.exp(rng.uniform(0, 0.3) * _slowly(rng, count, 2)))


def curtain(count: int, rng: Rng) -> Complexes:
    """Cloth or leaves that sway by a few millimetres, of power about 1."""
    frames = count * FRAME_HZ // RATE_HZ + 1
    sway_m = wander(rng, frames, rng.uniform(0.4, 1.5), 4) * rng.uniform(0.001, 0.012)
    return echo(sway_m, np.full(sway_m.shape, 0.5))[:count]


def interference(count: int, rng: Rng) -> Complexes:
    """Each of the above or none, at random levels over a noise of power 1."""
    total = np.zeros(count, np.complex64)
    for source, chance, top_db in ((mains, 0.35, 18), (fan, 0.12, 12), (curtain, 0.12, 15)):
        if rng.random() < chance:
            part = source(count, rng) * np.float32(10 ** (rng.uniform(-10, top_db) / 20))
            if rng.random() < 0.3:  # switched on or off
                part[slice(*np.sort(rng.integers(-count // 2, count, 2).clip(0)))] = 0
            total += part
    return total
