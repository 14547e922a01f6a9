"""Steps that recorded and simulated signals share, so that neither can be told by its faults."""

from collections.abc import Iterable

import numpy as np

from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.recordings.iq import rescale
from radarhar.recordings.spectrogram import Spectrogram
from radarhar.settings import RadarSettings
from radarhar.simulator.motion import Rng
from radarhar.stream import HZ_PER_MPS, RATE_HZ, Chunk, Complexes, Features, Floats


def analysed(chunks: Iterable[Chunk]) -> Features:
    front_end = DopplerFrontEnd()
    parts = [*map(front_end.process, chunks), front_end.finish()]
    return Features(
        np.concatenate([p.values for p in parts]), np.concatenate([p.seen for p in parts])
    )


def features_of(iq: Floats) -> Features:
    return analysed(rescale([iq], RATE_HZ, RadarSettings()))


def played(spectrogram: Spectrogram, rng: Rng) -> Complexes:
    return np.concatenate(list(spectrogram.play(rng)))


def blurred(signal: Complexes, rng: Rng) -> Complexes:
    """The signal as a radar that saves spectrograms would give it: coarser, with new speckle."""
    size, hop = int(rng.choice([96, 128, 256, 384])), int(rng.choice([100, 160, 220]))
    window = np.hanning(size).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(signal, size), size)[size // 2 :: hop]
    power = np.abs(np.fft.fftshift(np.fft.fft(frames * window), axes=1)) ** 2 / (window**2).sum()
    merged = max(1, round(size / rng.uniform(70, 140)))
    usable = size // merged * merged
    power = power[:, :usable].reshape(len(power), -1, merged).mean(axis=2)
    speeds = np.fft.fftshift(np.fft.fftfreq(size, 1 / RATE_HZ))[:usable] / HZ_PER_MPS
    spectrogram = Spectrogram(
        10 * np.log10(power + 1e-6),
        np.arange(len(power)) * hop / RATE_HZ,
        speeds.reshape(-1, merged).mean(axis=1),
    )
    again = played(spectrogram, rng)
    return np.pad(again, (0, max(0, len(signal) - len(again))), "reflect")[: len(signal)]
