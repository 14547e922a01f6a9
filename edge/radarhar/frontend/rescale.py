"""Brings I/Q of any rate and carrier to the front end's one scale of speed and time."""

import numpy as np
import soxr

from radarhar.stream import (
    CARRIER_GHZ,
    FULL_SCALE,
    HZ_PER_MPS,
    RATE_HZ,
    Band,
    Complexes,
    Floats,
    Ints,
)

SAME_BAND = 0.02  # carriers this close differ by less than one FFT column
PASSBAND = 0.92  # of the source's Nyquist frequency: what the resampler keeps
HEADROOM = 0.5  # filters overshoot
_GRAIN, _HOP = 128, 32
_WINDOW = np.sin(np.pi * np.arange(_GRAIN) / _GRAIN) ** 2
_WINDOW_OVERLAP = 1.5


class _Vocoder:
    """A phase vocoder: plays a signal `pace` times as fast and keeps its frequencies."""

    def __init__(self, pace: float) -> None:
        self._pace = pace
        self._input: Complexes = np.zeros(0, complex)
        self._dropped = 0
        self._grains = 0
        self._phase = np.zeros(_GRAIN)
        self._tail = np.zeros((_GRAIN // _HOP - 1, _HOP), complex)

    def process(self, signal: Complexes, *, last: bool) -> Complexes:
        if not len(self._input) and not self._dropped:
            self._input = signal[:1].repeat(_HOP)
        padding = signal[::-1][: _GRAIN if last else 0]
        self._input = np.concatenate([self._input, signal, padding])
        latest = self._dropped + len(self._input) - _GRAIN - _HOP
        numbers = np.arange(self._grains, max(self._grains, int(latest / _HOP / self._pace) + 2))
        starts = (numbers * _HOP * self._pace).astype(int)
        starts = starts[starts <= latest] - self._dropped
        if not len(starts):
            return signal[:0]
        before, now = self._spectra(starts), self._spectra(starts + _HOP)
        turns = np.angle(now * before.conj())
        if not self._grains:
            turns[0] = np.angle(now[0])
        phases = np.cumsum(np.vstack([self._phase, turns]), axis=0)[1:]
        grains = np.fft.ifft(np.abs(now) * np.exp(1j * phases)) * _WINDOW / _WINDOW_OVERLAP
        output = np.vstack([self._tail, np.zeros((len(starts), _HOP))])
        for part in reversed(range(_GRAIN // _HOP)):
            output[part : part + len(starts)] += grains[:, part * _HOP : (part + 1) * _HOP]
        self._phase, self._tail = phases[-1], output[len(starts) :]
        self._grains += len(starts)
        self._input = self._input[starts[-1] :]
        self._dropped += starts[-1]
        return output[: len(starts)].ravel()

    def _spectra(self, starts: Ints) -> Complexes:
        grains = self._input[starts[:, None] + np.arange(_GRAIN)]
        return np.fft.fft((grains - grains.mean(axis=1, keepdims=True)) * _WINDOW)


class Rescaler:
    """Turns float [samples, 1 or 2] within ±1 into the stream's integer I/Q.

    Resampling in proportion to the carrier puts each speed in the right FFT column, but runs
    the clock fast or slow. The vocoder puts the clock right.
    """

    _rest: complex | None  # the first sample: the filters start from zero, so spare them a step

    def __init__(self, rate_hz: float, carrier_ghz: float) -> None:
        ratio = carrier_ghz / CARRIER_GHZ
        if abs(ratio - 1) <= SAME_BAND:
            ratio = 1
        self.band = Band(PASSBAND * rate_hz / 2 / ratio / HZ_PER_MPS)
        self._rate_hz, self._ratio = rate_hz, ratio
        self._start()

    def process(self, samples: Floats) -> Ints:
        pairs = samples.repeat(2, axis=1) if samples.shape[1] == 1 else samples
        signal = np.ascontiguousarray(pairs, np.float32).view(np.complex64)[:, 0]
        if self._rest is None and len(signal):
            self._rest = signal[0]
        return self._convert(signal, last=False)

    def finish(self) -> Ints:
        """What the filters still hold. The next samples start a new stretch of signal."""
        rest = self._convert(np.zeros(0, np.complex64), last=True)
        self._start()
        return rest

    def _start(self) -> None:
        self._rest = None
        self._vocoder = None if self._ratio == 1 else _Vocoder(self._ratio)
        self._resampler = None
        if self._rate_hz != (rate_hz := RATE_HZ * self._ratio):
            self._resampler = soxr.ResampleStream(self._rate_hz, rate_hz, 2, dtype="float32")

    def _convert(self, signal: Complexes, *, last: bool) -> Ints:
        rest = (self._rest or 0) if self._resampler or self._vocoder else 0
        signal = signal - rest
        if self._resampler:
            pairs = self._resampler.resample_chunk(as_pairs(signal), last=last)
            signal = pairs.view(np.complex64)[:, 0]
        signal = self._vocoder.process(signal, last=last) if self._vocoder else signal + rest
        return np.rint(as_pairs(signal) * (FULL_SCALE * HEADROOM)).astype(np.int32)


def as_pairs(signal: Complexes) -> Floats:
    """A complex signal as [samples, I/Q]. The two may share memory."""
    return np.ascontiguousarray(signal).view(signal.real.dtype).reshape(-1, 2)
