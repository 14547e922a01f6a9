import gc
import struct
import sys

import numpy as np
import pytest

from radarhar.drivers.ti_decoder import TiDecoder
from radarhar.drivers.ti_protocol import MAX_FRAME_BYTES, encode
from radarhar.errors import SettingsError
from radarhar.settings import RadarSettings
from radarhar.stream import Frame, Gap
from radarhar.ti_config import BoardConfig, parse_config, read_config
from support.points import packet

POINTS = np.array([[0.5, 2.0, -0.25, 0.75, 12.5], [-1.0, 3.0, 0.5, -0.5, 20.0]])


def decode(data, config=None, **options):
    decoder = TiDecoder(config or BoardConfig(), **options)
    return decoder.feed(data), decoder


def stream(*numbers, frame_s=0.1):
    return b"".join(encode(number, POINTS, number * frame_s) for number in numbers)


def test_out_of_box_points_come_back_as_they_were_sent():
    (frame,), decoder = decode(stream(1))
    np.testing.assert_array_equal(frame.points, POINTS)
    assert (frame.seconds, decoder.board) == (0.1, "xWR6843 with out-of-box firmware")


def test_people_tracking_is_spherical_and_runs_at_55_ms():
    units = struct.pack("<5f", 0.01, 0.01, 0.001, 0.001, 0.04)
    (frame,), _ = decode(packet([(1020, units + struct.pack("<bbhHH", 30, -50, -700, 2000, 2500))]))
    x, y = 2 * np.cos(0.3) * np.sin(-0.5), 2 * np.cos(0.3) * np.cos(0.5)
    np.testing.assert_allclose(frame.points, [[x, y, 2 * np.sin(0.3), -0.7, 20]], atol=1e-5)
    assert frame.seconds == decode(packet([], cycles=0))[0][0].seconds == 0.055


def test_the_iwrl6432_scales_its_points():
    payload = struct.pack("<4f2H4h2B", 0.001, 0.01, 0.25, 1, 1, 0, -500, 2000, 250, 30, 60, 9)
    (frame,), _ = decode(packet([(301, payload)], version=0x05030002, platform=0xA6432, cycles=0))
    np.testing.assert_allclose(frame.points, [[-0.5, 2, 0.25, 0.3, 15]], atol=1e-5)
    assert frame.seconds == 0.1


def test_the_iwr1443_has_a_short_header_and_speeds_that_need_the_config():
    payload = struct.pack("<2H", 2, 8) + struct.pack("<HhH3h", 9, -3, 99, 128, 512, -64)
    payload += struct.pack("<HhH3h", 9, 0, 99, 0, 256, 0)
    data = packet([(1, payload)], version=0x02010004, platform=0xA1443)
    np.testing.assert_allclose(
        decode(data)[0][0].points[:, :4], [[0.5, 2, -0.25, np.nan], [0, 1, 0, 0]]
    )
    assert decode(data, BoardConfig(doppler_step_mps=0.1))[0][0].points[0, 3] == pytest.approx(-0.3)


def test_frames_with_no_tlv_unknown_tlvs_and_infinite_points_are_read():
    bad = np.array([[np.inf, 1, 1, 1], [0, 1, 0, 0]], "<f4").tobytes()
    chunks, _ = decode(packet([]) + packet([(999, b"abc"), (1, bad)], number=2))
    assert [len(chunk.points) for chunk in chunks] == [0, 1]


@pytest.mark.parametrize(
    "damage",
    [
        stream(1)[:-40],
        stream(1)[:-3],
        stream(1)[:12] + struct.pack("<I", 2**31) + stream(1)[16:],
        packet([(1, bytes(17))]),
        packet([(1020, bytes(5))]),
        stream(1)[:44] + struct.pack("<I", 5000) + stream(1)[48:],
    ],
    ids=["cut", "cut in the padding", "huge", "part of a point", "no units", "long TLV"],
)
@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_a_damaged_frame_is_counted_and_the_next_is_read(damage, size):
    data, decoder = b"junk" + damage + stream(2, 3), TiDecoder(BoardConfig())
    chunks = [c for at in range(0, len(data), size) for c in decoder.feed(data[at : at + size])]
    assert [chunk.points.tolist() for chunk in chunks] == [POINTS.tolist()] * 2
    assert decoder.counters.bad_frames == 1
    assert decoder.counters.junk_bytes >= 4


def test_lost_frames_are_a_gap_but_a_restart_or_a_repeat_is_not():
    chunks, decoder = decode(stream(700, 703, 703, 3, 716, 717))
    assert [type(chunk) for chunk in chunks] == [Frame, Gap, Frame, Frame, Frame, Frame]
    assert (chunks[1].seconds, decoder.counters.lost_frames) == (pytest.approx(0.2), 2)


def test_a_live_board_keeps_its_own_rate_as_its_counters_wrap():
    chunks, _ = decode(stream(*range(2**32 - 700, 2**32 + 5), frame_s=1 / 32), live=True)
    assert [chunk.seconds for chunk in chunks[1:]] == pytest.approx([1 / 32] * 704)


@pytest.mark.parametrize("seed", range(5))
def test_no_mutation_stops_the_parser_or_grows_its_buffer(seed):
    rng, decoder = np.random.default_rng(seed), TiDecoder(BoardConfig())
    for number in range(300):
        data = np.frombuffer(stream(number), np.uint8).copy()
        data[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
        decoder.feed(data[: rng.integers(20, 2 * len(data))].tobytes())
        assert len(decoder._framer._held) <= MAX_FRAME_BYTES
    assert decoder.feed(stream(1000, 1001))[-1].points.tolist() == POINTS.tolist()


def test_100_000_frames_leave_nothing_behind():
    decoder, data, blocks = TiDecoder(BoardConfig(), live=True), stream(*range(1000)), []
    for _ in range(100):
        decoder.feed(data)
        gc.collect(1)
        blocks.append(sys.getallocatedblocks())
    assert decoder.counters.frames == 100_000
    assert blocks[-1] - blocks[9] < 1000


def test_our_profile_is_as_its_heading_says():
    config = read_config("IWR6843")
    assert (config.lines[0], config.lines[-1], config.frame_s) == ("sensorStop", "sensorStart", 0.1)
    assert config.doppler_step_mps == pytest.approx(0.13, abs=0.005)


@pytest.mark.parametrize("position", ["sensorPosition 2 0 15", "sensorPosition\t0 0 2.0 0  15 "])
def test_the_mounting_comes_from_the_config_unless_it_is_given(position, tmp_path):
    (tmp_path / "a.cfg").write_text(f"\ufeff% é\r\n\r\n{position}\r\nsensorStart\r\n", "utf-8")
    config = read_config(str(tmp_path / "a.cfg"))
    assert config.mount(RadarSettings()) == RadarSettings(height_m=2, tilt_deg=15)
    assert config.mount(RadarSettings(tilt_deg=0)) == RadarSettings(height_m=2, tilt_deg=0)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("hello", "not a TI"),
        ("frameCfg 0 2 x", "frameCfg 0 2 x"),
        ("frameCfg 0 2 16 0 0 1 0", "each 0 s"),
    ],
)
def test_a_bad_config_is_named(line, cause):
    with pytest.raises(SettingsError, match=cause):
        parse_config([line], "a.cfg")
