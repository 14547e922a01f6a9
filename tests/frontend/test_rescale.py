import numpy as np
import pytest

from radarhar.frontend.rescale import Rescaler
from radarhar.stream import HZ_PER_MPS, RATE_HZ
from signals import tone

RADARS = [(2500, 24.125), (44_100, 24.125), (8000, 10.525), (300, 5.8), (2000, 61.0)]


def rescaled(rescaler, *blocks):
    return np.concatenate([*map(rescaler.process, blocks), rescaler.finish()])


def speed_mps(iq):
    spectrum = np.abs(np.fft.fft(iq @ [1, 1j], 8192))
    return np.fft.fftfreq(8192, 1 / RATE_HZ)[spectrum.argmax()] / HZ_PER_MPS


@pytest.mark.parametrize(("rate_hz", "carrier_ghz"), RADARS)
def test_speeds_and_times_come_out_on_one_scale(rate_hz, carrier_ghz):
    there, back = (tone(3, speed, rate_hz, carrier_ghz) for speed in (1.2, -0.7))
    iq = rescaled(Rescaler(rate_hz, carrier_ghz), there, back)
    assert len(iq) / RATE_HZ == pytest.approx(6, abs=0.1)
    assert speed_mps(iq[5500:7000]) == pytest.approx(1.2, abs=0.03)
    assert speed_mps(iq[8000:9500]) == pytest.approx(-0.7, abs=0.03)


@pytest.mark.parametrize(("rate_hz", "carrier_ghz"), RADARS)
def test_the_result_does_not_depend_on_the_chunks(rate_hz, carrier_ghz):
    rng = np.random.default_rng(0)
    iq = rng.uniform(-1, 1, (2 * rate_hz, 2))
    pieces = np.split(iq, np.sort(rng.integers(0, len(iq), 40)))
    whole = rescaled(Rescaler(rate_hz, carrier_ghz), iq)
    assert np.array_equal(rescaled(Rescaler(rate_hz, carrier_ghz), *pieces), whole)


def test_mono_goes_to_both_channels():
    iq = rescaled(Rescaler(8000, 24.125), tone(1, 1, 8000)[:, :1])
    assert np.array_equal(iq[:, 0], iq[:, 1])
    assert iq.max() > 2**21
