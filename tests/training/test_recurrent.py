import keras
import numpy as np
import pytest

from radarhar_training.doppler.stem import DopplerStem
from radarhar_training.recurrent import StreamingBidirectional, StreamingNetwork

FEATURES = np.random.default_rng(0).integers(0, 90, (1, 12, 4, 95), np.int8)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_one_bin_at_a_time_equals_the_whole_sequence(cell):
    network = StreamingNetwork(
        DopplerStem(), cell=cell, units=8, look_ahead=[2, 1], labels=3, dropout=0
    )
    state = np.zeros((1, network.state_width), np.float32)
    whole = network(FEATURES, state)[0].numpy()
    for step in range(12):
        logits, state = network(FEATURES[:, step : step + 1], state)
        assert logits.numpy()[:, 0] == pytest.approx(whole[:, step], abs=1e-4)


def test_it_is_the_stock_gru_run_both_ways():
    inputs = np.random.default_rng(0).standard_normal((9, 1, 5)).astype(np.float32)
    layer = StreamingBidirectional("gru", 4, look_ahead=3, width=5)
    ours = layer(inputs, np.zeros((1, layer.state_width), np.float32))[0].numpy()[-1, 0]
    for half, rows in enumerate([inputs[:6], inputs[5:][::-1]]):
        stock = keras.layers.GRU(4, use_bias=False)
        stock.build((1, None, 5))
        own = slice(3 * half, 3 * half + 3)
        sides = [dense.kernel for dense in layer.projections[own]], layer.recurrent[own]
        # Keras's update gate keeps the old state where ours takes the new.
        stock.set_weights([np.hstack([-z.numpy(), r.numpy(), h.numpy()]) for z, r, h in sides])
        expected = stock(rows.swapaxes(0, 1)).numpy()[0]
        assert ours[4 * half : 4 * half + 4] == pytest.approx(expected, abs=1e-5)
