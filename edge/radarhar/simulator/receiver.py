"""What a radar's electronics do to an echo. Training gives real recordings the same faults."""

from dataclasses import dataclass

import numpy as np

from radarhar.frontend.rescale import as_pairs
from radarhar.recordings.spectrogram import analog_gain
from radarhar.simulator.motion import Rng
from radarhar.stream import RATE_HZ, Complexes, Floats


@dataclass(frozen=True, kw_only=True)
class Receiver:
    """Levels count from the receiver's own noise, which has a power of 1."""

    filter_stages: int = 1  # of the 20-915 Hz band
    flicker_hz: float = 0.0  # below this, noise rises as the frequency falls
    flicker_slope: float = 1.0
    skirt_db: float = -60.0  # noise that rides on the echo: phase noise, a rough supply
    imbalance: complex = 0  # the size of the mirror image
    drift_db: float = 0.0  # how far the gain wanders
    full_scale: float = 2000.0  # where it clips
    clicks_per_s: float = 0.0
    mono: bool = False

    @classmethod
    def random(cls, rng: Rng, *, mono_share: float = 0.25) -> "Receiver":
        u = rng.uniform
        return cls(
            filter_stages=int(rng.choice([0, 1, 1, 2])),
            flicker_hz=10 ** u(1, 2.8) * (rng.random() < 0.4),
            flicker_slope=u(0.8, 2.2),
            skirt_db=u(-55, -22),
            imbalance=10 ** (u(-35, -7) / 20) * np.exp(1j * u(0, 2 * np.pi)),
            drift_db=u(0, 6) * (rng.random() < 0.3),
            full_scale=10 ** u(1.7, 4),
            clicks_per_s=u(0.02, 0.4) * (rng.random() < 0.15),
            mono=rng.random() < mono_share,
        )

    def noise_power(self, frequency_hz: Floats) -> Floats:
        """Most noise comes before the band filter, and some after it."""
        flicker = (self.flicker_hz / np.maximum(np.abs(frequency_hz), 5)) ** self.flicker_slope
        return 0.3 + analog_gain(frequency_hz) ** (2 * self.filter_stages) * (0.7 + flicker)

    def sample(self, echo: Complexes, rng: Rng) -> Floats:
        """The I/Q [samples, 2] within ±1 that the converter would give."""
        count = len(echo)
        noise = rng.standard_normal((2, 2 * count), np.float32).view(np.complex64) * 0.5**0.5
        echo = echo * (1 + noise[0] * np.float32(10 ** (self.skirt_db / 20)))
        frequency_hz = np.fft.fftfreq(count, 1 / RATE_HZ).astype(np.float32)
        band = analog_gain(frequency_hz).astype(np.float32) ** self.filter_stages
        level = np.sqrt(count * self.noise_power(frequency_hz), dtype=np.float32)
        signal = np.fft.ifft(np.fft.fft(echo) * band + noise[1] * level)
        for start in rng.integers(0, count, rng.poisson(self.clicks_per_s * count / RATE_HZ)):
            click = signal[start : start + int(10 ** rng.uniform(0, 2.7))]
            click += noise[0, : len(click)] * 10 ** rng.uniform(0.3, 1.8) / len(click) ** 0.25
        signal += signal.conj() * np.complex64(self.imbalance)
        drift = np.sin(np.arange(count, dtype=np.float32) * rng.uniform(0.02, 0.2) / RATE_HZ)
        iq = as_pairs(signal * np.exp(drift * np.float32(self.drift_db / 8.686)))
        if self.mono:
            iq[:, 1] = iq[:, 0] + noise[0].real * rng.choice([0, 0.4, 1])
        return np.asarray((iq / self.full_scale).clip(-1, 1))
