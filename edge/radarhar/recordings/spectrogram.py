"""Measured spectrograms (.npz), played as I/Q with their magnitudes and random phases."""

import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radarhar.errors import RecordingError
from radarhar.frontend.fft import SIZE
from radarhar.frontend.rescale import as_pairs
from radarhar.recordings.iq import rescale
from radarhar.settings import RadarSettings
from radarhar.stream import HZ_PER_MPS, RATE_HZ, Chunk, Complexes, Floats

ANALOG_BAND_HZ = (20, 915)
MAX_BYTES = 500_000_000
MAX_SECONDS = 24 * 3600
NPZ_ERRORS = (
    OSError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    SyntaxError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)
_HOP = 32
_BLOCK_FRAMES = 1024
_FREQUENCIES_HZ = np.fft.fftfreq(SIZE, 1 / RATE_HZ)
_WINDOW = (np.sin(np.pi * np.arange(SIZE) / SIZE) ** 2 * np.sqrt(SIZE / 1.5)).astype(np.float32)


def analog_gain(frequencies_hz: Floats) -> Floats:
    """One first-order stage of the 20-915 Hz amplifier, as it looks once sampled."""
    low, high = np.tan(np.pi * np.array(ANALOG_BAND_HZ) / RATE_HZ).tolist()
    warped = np.abs(np.tan(np.pi * frequencies_hz / RATE_HZ))
    passed = warped * (high - low)
    return np.asarray(passed / np.sqrt((warped**2 - low * high) ** 2 + passed**2))


@dataclass(frozen=True)
class Spectrogram:
    power_db: Floats  # [time, speed], counted from the noise floor
    time_s: Floats
    velocity_mps: Floats  # positive is towards the radar

    @classmethod
    def load(cls, path: Path) -> "Spectrogram":
        try:
            with zipfile.ZipFile(path) as archive:
                too_big = sum(member.file_size for member in archive.infolist()) > MAX_BYTES
            if not too_big:
                with np.load(path) as arrays:
                    power = arrays["power_db"].astype(np.float32)
                    times, speeds = (
                        arrays[key].astype(float) for key in ("time_s", "velocity_mps")
                    )
        except NPZ_ERRORS as error:
            raise RecordingError(
                f"{path}: not a spectrogram with power_db, time_s and velocity_mps: {error}"
            ) from None
        if too_big:
            raise RecordingError(f"{path}: over {MAX_BYTES // 10**6} MB unpacked. Split it")
        if power.shape != times.shape + speeds.shape or power.ndim != 2 or min(power.shape) < 2:
            raise RecordingError(f"{path}: power_db must be [time_s, velocity_mps], 2 x 2 or more")
        if not (np.abs(power) < 300).all() or not np.isfinite(speeds).all():
            raise RecordingError(f"{path}: power_db or velocity_mps holds impossible values")
        if not (np.diff(times) > 0).all() or times[-1] - times[0] > MAX_SECONDS:
            raise RecordingError(f"{path}: time_s must rise, and span a day at most")
        order = np.argsort(speeds)
        return cls(power[:, order], times, speeds[order])

    def play(self, rng: np.random.Generator) -> Iterator[Complexes]:
        """Blocks of signal at the stream's rate, in which the noise floor has a power of 1."""
        speeds = _FREQUENCIES_HZ / HZ_PER_MPS
        outside = (speeds < self.velocity_mps[0]) | (speeds > self.velocity_mps[-1])
        # Phases are random, so the band's notch at zero is filled from the columns beside it.
        gain = analog_gain(np.maximum(np.abs(_FREQUENCIES_HZ), 10)).astype(np.float32)
        times = np.arange(self.time_s[0], self.time_s[-1], _HOP / RATE_HZ)
        tail = np.zeros((SIZE // _HOP - 1, _HOP), np.complex64)
        for first in range(0, len(times), _BLOCK_FRAMES):
            rows = np.interp(
                times[first : first + _BLOCK_FRAMES], self.time_s, np.arange(len(self.time_s))
            )
            start = int(rows[0])
            power: Floats = 10 ** (self.power_db[start : int(rows[-1]) + 2] / 10)
            columns = np.interp(speeds, self.velocity_mps, np.arange(len(self.velocity_mps)))
            power = _between(_between(power.T, columns).T, rows - start)
            power[:, outside] = 1
            phase = rng.random(power.shape, np.float32) * np.float32(2 * np.pi)
            spectra = np.sqrt(power) * gain * (np.cos(phase) + 1j * np.sin(phase))
            grains = np.fft.ifft(spectra) * _WINDOW
            signal = np.vstack([tail, np.zeros((len(grains), _HOP), np.complex64)])
            for part in range(SIZE // _HOP):
                signal[part : part + len(grains)] += grains[:, part * _HOP : (part + 1) * _HOP]
            tail = signal[len(grains) :]
            yield signal[: len(grains)].ravel()[0 if first else SIZE // 2 :]


def _between(rows: Floats, places: Floats) -> Floats:
    """Rows at fractional places."""
    below = places.astype(int)
    share = (places - below).astype(np.float32)[:, None]
    return np.asarray(
        rows[below] * (1 - share) + rows[np.minimum(below + 1, len(rows) - 1)] * share
    )


def read_spectrogram(path: Path, settings: RadarSettings) -> Iterator[Chunk]:
    spectrogram = Spectrogram.load(path)
    peak = 4 * 10 ** (max(float(spectrogram.power_db.max()), 0) / 20)
    blocks = (as_pairs(block) / peak for block in spectrogram.play(np.random.default_rng(0)))
    return rescale(blocks, RATE_HZ, RadarSettings(invert=settings.invert))  # its axis is speed
