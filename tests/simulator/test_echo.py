import numpy as np
import pytest

from radarhar.simulator import scenes
from radarhar.simulator.doppler import Site
from radarhar.simulator.echo import Mounting, echo
from radarhar.simulator.receiver import Receiver
from signals import tone


def spectrum_db(iq):
    return 20 * np.log10(np.abs(np.fft.fft((iq @ [1, 1j]) * np.hanning(len(iq)))))


def test_an_approach_at_one_metre_a_second_is_161_hz():
    range_m = (5 - np.arange(50) / 50)[:, None]
    spectrum = np.abs(np.fft.fft(echo(range_m, np.ones_like(range_m)) * np.hanning(2500)))
    assert spectrum.argmax() == 161
    assert spectrum[200:].max() < spectrum.max() / 10_000


def test_an_echo_fades_with_range_and_off_the_beam():
    points = np.array([[0, 3, 1], [0, 6, 1], [3 * np.sin(0.698), 3 * np.cos(0.698), 1]])
    near, far, aside = Mounting().view(points)[1]
    assert far / near == pytest.approx(1 / 4)
    assert aside / near == pytest.approx(1 / 2, abs=0.02)


def test_a_receiver_has_the_faults_asked_for():
    rng, signal = np.random.default_rng(0), 300 * tone(1, 300 / 160.944) @ [1, 1j]
    mirrored = spectrum_db(Receiver(imbalance=0.1).sample(signal, rng))
    assert mirrored[-300] - mirrored[300] == pytest.approx(-20, abs=0.2)
    mono = spectrum_db(Receiver(mono=True).sample(signal, rng))
    assert mono[-300] == pytest.approx(mono[300], abs=0.1)
    assert np.mean(np.abs(Receiver(full_scale=50).sample(signal, rng)) == 1) > 0.8


@pytest.mark.parametrize("seed", range(25))
def test_any_site_renders(seed):
    rng = np.random.default_rng(seed)
    site = Site.random(rng)
    iq = site.render(scenes.life(rng, 4, site.floor) if seed % 5 else scenes.nobody(4), rng)
    assert iq.shape == (10_000, 2)
    assert 0 < np.abs(iq).max() <= 1
