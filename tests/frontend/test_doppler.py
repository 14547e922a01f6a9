import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radarhar.frontend.doppler import DB_PER_COUNT, SPEEDS_MPS, DopplerFrontEnd
from radarhar.stream import FULL_SCALE, Band, Gap
from signals import as_stream, noise, tone, visit


def level_db(*chunks):
    front_end = DopplerFrontEnd()
    return np.concatenate([front_end.process(chunk).values for chunk in chunks]) * DB_PER_COUNT


def column(speed_mps):
    return np.abs(SPEEDS_MPS - speed_mps).argmin()


def with_tone(seconds, speed_mps, size, start_s=0.0):
    iq = noise(seconds)
    iq[round(start_s * 2500) :] += np.rint(size * tone(seconds - start_s, speed_mps)).astype(int)
    return iq


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 20_000), max_size=30))
def test_the_bits_do_not_depend_on_the_chunks(cuts):
    iq = as_stream(visit()[1][:20_000])
    assert np.array_equal(level_db(*np.split(iq, sorted(cuts))), level_db(iq))


def test_features_are_int8_with_five_bins_a_second():
    features = DopplerFrontEnd().process(noise(2))
    assert features.values.dtype == np.int8
    assert features.values.shape == (10, 4, 95)
    assert features.seen.all()


@pytest.mark.parametrize("speed_mps", [-4, -0.5, 1, 5])
def test_a_speed_lands_in_its_column_from_the_first_bin(speed_mps):
    first = level_db(with_tone(0.2, speed_mps, 1000))[0].mean(axis=0)
    assert first.argmax() == column(speed_mps)
    assert first.max() == pytest.approx(36, abs=3)  # 17 dB, and 19 dB from the FFT


def test_gain_and_rest_level_make_no_difference():
    iq = as_stream(visit()[1][:30_000]) // 32
    assert np.abs(level_db(iq * 16 + 1_000_000) - level_db(iq)).mean() < 0.3


def test_a_steady_line_is_gone_within_a_second():
    assert level_db(with_tone(3, 0.62, 3000))[5:, :, column(0.62)].max() < 3


def test_a_line_that_comes_on_later_goes_too():
    levels = level_db(with_tone(6, 2, 3000, start_s=2))[:, :, column(2)]
    assert levels[11].min() > 30
    assert levels[17:].max() < 3


def test_a_step_in_gain_is_gone_within_a_second():
    assert level_db(noise(2), noise(3, level=2000, seed=1))[15:].mean() < 3


def test_full_scale_and_beyond_gives_the_right_column():
    square = (np.sign(tone(0.4, 1.0)) * FULL_SCALE).astype(np.int64)
    assert np.array_equal(level_db(square), level_db(square * 200))
    assert level_db(square)[0].mean(axis=0).argmax() == column(1.0)


def test_frozen_samples_are_not_seen():
    iq = np.concatenate([noise(1), np.full((2500, 2), 700), noise(1)])
    assert DopplerFrontEnd().process(iq).seen.tolist() == [True] * 5 + [False] * 5 + [True] * 5


def test_gaps_keep_the_clock_and_only_long_ones_blind():
    front_end = DopplerFrontEnd()
    chunks = [noise(1), Gap(0.0128), noise(0.9872), *[Gap(1 / 3000)] * 3000, noise(1)]
    seen = np.concatenate([front_end.process(chunk).seen for chunk in chunks])
    assert seen.tolist() == [True] * 10 + [False] * 5 + [True] * 5


def test_a_narrow_band_is_not_taken_for_signal():
    spectrum = np.fft.fft(noise(1, level=50_000) @ [1, 1j])
    signal = np.fft.ifft(spectrum * (np.abs(np.fft.fftfreq(2500, 1 / 2500)) < 400))
    iq = np.stack([signal.real, signal.imag], axis=1).astype(np.int32)
    assert level_db(Band(2.3), iq).mean() < 2


@pytest.mark.parametrize(("seconds", "bins"), [(0, 0), (0.05, 0), (0.15, 1), (1.05, 5), (1.15, 6)])
def test_a_last_part_of_half_a_bin_counts(seconds, bins):
    front_end = DopplerFrontEnd()
    assert len(front_end.process(noise(seconds)).seen) + len(front_end.finish().seen) == bins
