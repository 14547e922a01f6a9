"""Signals that the CW tests share. All are simulated."""

import functools

import numpy as np

from radarhar.frontend.rescale import as_pairs
from radarhar.simulator import scenes
from radarhar.simulator.doppler import Site
from radarhar.stream import HZ_PER_MPS, RATE_HZ


def noise(seconds, level=100, seed=0):
    rng = np.random.default_rng(seed)
    return np.rint(level * rng.standard_normal((round(seconds * RATE_HZ), 2))).astype(np.int32)


def tone(seconds, speed_mps, rate_hz=RATE_HZ, carrier_ghz=24.125):
    frequency_hz = speed_mps * HZ_PER_MPS * carrier_ghz / 24.125
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    return as_pairs(np.exp(2j * np.pi * frequency_hz * time_s))


@functools.cache
def visit(fall="trip", stay_s=14.0, seed=0):
    """The motion of a walk, a sit and perhaps a fall, and its I/Q within ±1."""
    rng = np.random.default_rng(seed)
    motion = scenes.visit(rng, fall=fall, stay_s=stay_s)
    return motion, Site().render(motion, rng)


def as_stream(iq):
    return np.rint(iq * 2**22).astype(np.int32)
