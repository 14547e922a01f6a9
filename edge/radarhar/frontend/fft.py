"""A Hann-windowed 128-point FFT in integers, as a 16 x 8 mixed-radix pair of matrix products.

The window and the twiddles are folded into the first matrices. Samples of 24 bits reach at most
2**47 in a sum, and 2**29 in the result, so its square fits int64 with room to add frames.
"""

import numpy as np

from radarhar.stream import Complexes, Ints

SIZE = 128
GAIN = 0.25  # of the result, against the textbook transform
_LONG, _SHORT = 16, 8
_FRACTION_BITS = 17
_WIDE = 32


def _fixed(matrices: Complexes) -> Ints:
    """Complex matrices as real ones that act on (real, imaginary) pairs."""
    as_pairs = np.kron(matrices.real, np.eye(2)) + np.kron(matrices.imag, [[0, -1], [1, 0]])
    return np.rint(as_pairs * 2**_FRACTION_BITS).astype(np.int64)


_TIME = np.arange(SIZE).reshape(_LONG, _SHORT).T[:, None, :]
_HANN = np.sin(np.pi * _TIME / SIZE) ** 2
_FIRST = _fixed(_HANN * np.exp(-2j * np.pi * _TIME * np.arange(_LONG)[:, None] / SIZE))
_SECOND = _fixed(np.exp(-2j * np.pi * np.outer(np.arange(_SHORT), np.arange(_SHORT)) / _SHORT))


def _round_off(values: Ints, bits: int) -> Ints:
    values += 1 << (bits - 1)
    values >>= bits
    return values


def _product(matrices: Ints, columns: Ints) -> Ints:
    """NumPy has two integer products. One is faster on a live bin, the other on a file."""
    if columns.shape[-1] < _WIDE:
        return matrices @ columns
    return np.einsum("...ij,...jf->...if", matrices, columns)


def windowed_fft(frames: Ints) -> Ints:
    """Transform int64 [time, I/Q, frames] into [frequency, real/imaginary, frames].

    Frames lie along the last axis so that NumPy's inner loops are long and contiguous.
    """
    count = frames.shape[-1]
    phases = frames.reshape(_LONG, _SHORT, 2, count).swapaxes(0, 1)
    partial = _product(_FIRST, phases.reshape(_SHORT, 2 * _LONG, count))
    partial = _round_off(partial, _FRACTION_BITS).reshape(_SHORT, _LONG, 2, count).swapaxes(1, 2)
    whole = _product(_SECOND, partial.reshape(2 * _SHORT, _LONG * count))
    whole = _round_off(whole, _FRACTION_BITS + 2).reshape(_SHORT, 2, _LONG, count)
    return whole.swapaxes(1, 2).reshape(SIZE, 2, count)
