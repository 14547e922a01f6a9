import numpy as np
import pytest

from radarhar.frontend.fft import GAIN, SIZE, windowed_fft
from radarhar.stream import FULL_SCALE
from signals import tone


def agreement_db(frames):
    result = windowed_fft(frames.astype(np.int64))
    assert result.dtype == np.int64
    hann = np.hanning(SIZE + 1)[:-1, None]
    exact = GAIN * np.fft.fft((frames[:, 0] + 1j * frames[:, 1]) * hann, axis=0)
    error = result[:, 0] + 1j * result[:, 1] - exact
    return 10 * np.log10(np.sum(np.abs(exact) ** 2) / np.sum(np.abs(error) ** 2))


@pytest.mark.parametrize("level", [FULL_SCALE, 2**15, 2**12])
def test_it_is_within_70_db_of_float64(level):
    assert agreement_db(np.random.default_rng(0).integers(-level, level, (SIZE, 2, 50))) > 70


@pytest.mark.parametrize("speed_mps", [0, 0.5, -3, 7.7])
def test_the_loudest_input_does_not_overflow(speed_mps):
    # Taking out the mean can double a full-scale sample.
    square = 2 * FULL_SCALE * np.sign(tone(SIZE / 2500, speed_mps) + 1e-9)
    assert agreement_db(square[..., None]) > 70
    assert int(np.abs(windowed_fft(square[..., None].astype(np.int64))).max()) ** 2 * 16 < 2**63
