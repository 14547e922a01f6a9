"""A Hann-windowed 128-point FFT in integers, as three matrix products of radix 4, 4 and 8.

The window and the twiddles are folded into the matrices. Samples of 24 bits, less their mean,
stay under 2**62 in a sum and 2**29 in the result, whose square fits int64 with room to add frames.
"""

import numpy as np

from radarhar.stream import Floats, Ints

SIZE = 128
GAIN = 0.25  # of the result, against the textbook transform
_FRACTION_BITS = 17
_GUARD_BITS = 6  # kept under the point before the last product, so that truncating does no harm
_WIDE = 32


def _fixed(turns: Ints, window: Floats | float = 1.0) -> Ints:
    """Matrices of rotations by 128ths of a turn, as real ones that act on (real, imaginary)."""
    matrices = window * np.exp(-2j * np.pi * turns / SIZE)
    as_pairs = np.kron(matrices.real, np.eye(2)) + np.kron(matrices.imag, [[0, -1], [1, 0]])
    return np.rint(as_pairs * 2**_FRACTION_BITS).astype(np.int64)


# Time is 32a + 8b + c, and frequency is p + 4q + 16r. The products take a to p, b to q, c to r.
_FOUR, _EIGHT = np.arange(4), np.arange(8)
_TIME = np.arange(SIZE).reshape(4, 32).T[:, None]
_FIRST = _fixed(_TIME * _FOUR[:, None], np.sin(np.pi * _TIME / SIZE) ** 2)
_SECOND = _fixed(np.arange(32).reshape(4, 8).T[:, None] * 4 * _FOUR[:, None])
_THIRD = _fixed(16 * np.outer(_EIGHT, _EIGHT))


def _product(matrices: Ints, columns: Ints) -> Ints:
    """NumPy has two integer products. One is faster on a live bin, the other on a file."""
    if columns.shape[-1] <= _WIDE:
        return matrices @ columns
    return np.einsum("...ij,...jf->...if", matrices, columns)


def windowed_fft(frames: Ints) -> Ints:
    """Transform int64 [time, I/Q, frames] into [frequency, real/imaginary, frames].

    Frames lie along the last axis so that NumPy's inner loops are long and contiguous.
    """
    count = frames.shape[-1]
    values = _product(_FIRST, frames.reshape(4, 32, -1).swapaxes(0, 1).reshape(32, 8, count))
    values = values.reshape(4, 8, 4, 2, count).transpose(1, 0, 3, 2, 4)  # c, b, pair, p
    values = _product(_SECOND, values.reshape(8, 8, 4 * count))
    values >>= 2 * _FRACTION_BITS - _GUARD_BITS
    values = values.reshape(8, 4, 2, 4 * count).swapaxes(1, 2)  # c, pair, q, p
    values = _product(_THIRD, values.reshape(16, 16 * count))
    bits = _FRACTION_BITS + _GUARD_BITS + 2
    values += 1 << (bits - 1)
    values >>= bits
    return values.reshape(8, 2, 16, count).swapaxes(1, 2).reshape(SIZE, 2, count)
