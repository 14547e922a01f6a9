import itertools
import struct

import numpy as np
import pytest

from radarhar.drivers import RESTART_GAP_S, open_driver
from radarhar.drivers.sampler import FRAME_S, SamplerDecoder
from radarhar.drivers.sampler_protocol import FRAME_BYTES, PAIRS, Identity, encode
from radarhar.emulator.terminal import Terminal
from radarhar.settings import RadarSettings
from radarhar.stream import Band
from support.cw_boards import gaps_s, peak_and_mirror, read_until, samples, serving, tone


def frame(sequence, overruns=0):
    return encode(sequence, np.random.default_rng(sequence).integers(1, 1023, (PAIRS, 2)), overruns)


def frames(sequences):
    return b"".join(map(frame, sequences))


def decode(*pieces, **settings):
    decoder = SamplerDecoder(RadarSettings(**settings))
    return [chunk for piece in pieces for chunk in decoder.feed(piece)], decoder.counters


def late_q(frequency_hz):
    """A tone as the board takes it: I and Q in turn, at twice the rate."""
    both = np.rint(512 + 450 * tone(frequency_hz, 160 * FRAME_S, 5000))
    codes = np.stack([both[0::2, 0], both[1::2, 1]], axis=1).reshape(-1, PAIRS, 2)
    return b"".join(itertools.starmap(encode, enumerate(codes)))


def board(link, packet):
    """A board that sends `packet(n)` at the true pace."""

    def serve(playback):
        with Terminal(link, playback.stop) as terminal:
            terminal.stream(((n * FRAME_S, packet(n)) for n in itertools.count()), playback)

    return serving(serve, link)


def test_frames_have_the_documented_layout():
    data = encode(0x1234, np.arange(64).reshape(PAIRS, 2), overruns=7)
    assert len(data) == FRAME_BYTES == 136
    assert data[:134] == b"\xa5\x5a\x34\x12\x07\x20" + struct.pack("<64H", *range(64))
    assert Identity(firmware=3).encode()[:8] == b"\xa5\x5b\x01\x03\xc4\x09\xc8\x00"


def test_sample_frames_are_valid_alone_and_identities_change_nothing():
    alone, _ = decode(frames(range(4)))
    mixed, counters = decode(frames([0, 1]) + Identity(firmware=9).encode() + frames([2, 3]))
    assert isinstance(alone[0], Band)
    assert len(samples(alone)) == 4 * PAIRS
    assert np.array_equal(samples(alone), samples(mixed))
    assert counters.junk_bytes == 0


def test_junk_is_skipped_and_counted():
    junk = b"\x00\xa5\xa5\x5a\x01\xa5\x5b boot text"
    chunks, counters = decode(junk + frames([0, 1]) + junk + frames([2, 3]))
    assert np.array_equal(samples(chunks), samples(decode(frames(range(4)))[0]))
    assert (counters.junk_bytes, counters.lost_frames) == (2 * len(junk), 0)


def test_a_split_at_every_byte_changes_nothing():
    data = b"\xa5" + frame(0) + Identity(firmware=1).encode() + frame(1)[:70] + frames([2, 3])
    whole, expected = decode(data)
    for at in range(len(data)):
        chunks, counters = decode(data[:at], data[at:])
        assert np.array_equal(samples(chunks), samples(whole))
        assert (gaps_s(chunks), counters) == ([FRAME_S], expected)
    assert (expected.bad_frames, expected.lost_frames) == (1, 1)


def test_losses_keep_the_clock_and_tell_board_from_link():
    chunks, counters = decode(frame(0, 255) + frame(3, 255) + frame(7, 2))
    assert gaps_s(chunks) == pytest.approx([2 * FRAME_S, 3 * FRAME_S])
    assert (counters.lost_frames, counters.overruns) == (5, 3)


def test_the_sequence_number_wraps_without_a_gap():
    chunks, counters = decode(frames(range(65_533, 65_539)))
    assert (gaps_s(chunks), counters.frames, counters.lost_frames) == ([], 6, 0)


def test_a_restart_is_not_a_loss():
    chunks, counters = decode(frames([900, 901, 0, 1]))
    assert (gaps_s(chunks), counters.lost_frames, counters.reconnects) == ([RESTART_GAP_S], 0, 1)


def test_clipping_is_counted():
    codes = np.full((PAIRS, 2), 500)
    codes[:3] = 0, 1023
    assert decode(encode(0, codes))[1].clipped_samples == 6


@pytest.mark.parametrize("frequency_hz", [40, 300, -300, 600, -900])
def test_the_mirror_image_is_under_60_db(frequency_hz):
    peak_hz, mirror_db = peak_and_mirror(samples(decode(late_q(frequency_hz))[0]))
    assert peak_hz == pytest.approx(frequency_hz, abs=1)
    assert mirror_db < -60


def test_invert_turns_towards_into_away():
    peak_hz, mirror_db = peak_and_mirror(samples(decode(late_q(300), invert=True)[0]))
    assert peak_hz == pytest.approx(-300, abs=1)
    assert mirror_db < -60


@pytest.mark.parametrize("seed", range(20))
def test_random_damage_costs_only_the_damaged_frames(seed):
    rng, pieces, intact = np.random.default_rng(seed), [frame(0)], 1
    for sequence in range(1, 100):
        data, at = frame(sequence), rng.integers(1, FRAME_BYTES - 2)
        flipped = data[:at] + bytes([data[at] ^ 1 << rng.integers(8)]) + data[at + 1 :]
        junk = rng.choice([0xA5, 0x5A, 0x5B, PAIRS, 0], at).astype(np.uint8).tobytes()
        pieces.append([data, junk + data, data[:at], flipped, b""][rng.integers(5)])
        intact += pieces[-1].endswith(data)
    data = b"".join(pieces) + frames([100, 101])
    cuts = [0, *sorted(rng.integers(0, len(data), 50)), len(data)]
    chunks, counters = decode(*(data[a:b] for a, b in itertools.pairwise(cuts)))
    assert (counters.frames, counters.lost_frames) == (intact + 2, 100 - intact)
    assert len(samples(chunks)) / 2500 + sum(gaps_s(chunks)) == pytest.approx(102 * FRAME_S)


@pytest.mark.parametrize(
    ("packet", "words"),
    [
        (lambda n: b"", "no data"),
        (lambda n: b"$GPGGA,123519\r\n", "another device"),
        (lambda n: frame(min(n, 5)), "stuck"),
        (lambda n: encode(n, np.arange(1, 65).reshape(PAIRS, 2)), "do not change"),
        (lambda n: Identity(firmware=1, rate_hz=4000).encode() + frame(n), "4000 Hz"),
        (lambda n: Identity(firmware=1, protocol=2).encode() + frame(n), "flash.sh firmware"),
    ],
)
def test_a_blind_board_is_a_problem_and_gives_only_gaps(tmp_path, packet, words):
    driver = open_driver("sampler", str(tmp_path / "port"), RadarSettings())
    with board(tmp_path / "port", packet):
        read_until(driver, lambda _: words in (driver.problem or ""))
        later = read_until(driver, lambda chunks: sum(gaps_s(chunks)) > 0.2)
        driver.close()
    assert not len(samples(later))
