import contextlib
import functools
import itertools

import numpy as np
import pytest

from radarhar.drivers import Counters, open_driver
from radarhar.drivers import kld7_protocol as wire
from radarhar.emulator.kld7 import Board, serve
from radarhar.settings import RadarSettings
from support.cw_boards import gaps_s, read_until, samples, seconds_of, serving


def noise(numbers):
    rng = np.random.default_rng(0)
    return ((number, rng.integers(-500, 500, (wire.SAMPLES, 2))) for number in numbers)


@contextlib.contextmanager
def talking_to(board, folder):
    driver = open_driver("kld7", str(folder / "port"), RadarSettings())
    with serving(functools.partial(serve, board), folder / "port", speed=20):
        yield driver
        driver.close()


def parse(*pieces):
    counters = Counters()
    framer = wire.Framer(wire.MESSAGES, counters)
    return [packet for piece in pieces for packet in framer.feed(piece)], counters


def test_packets_are_those_of_the_data_sheet():
    """Its figures 17 and 18."""
    assert wire.packet(b"INIT", 0) == bytes.fromhex("494E4954 04000000 00000000")
    assert wire.packet(b"GNFD", 8) == bytes.fromhex("474E4644 04000000 08000000")
    assert parse(bytes.fromhex("52455350 01000000 00"))[0] == [(b"RESP", b"\0")]


def test_junk_a_huge_length_and_a_cut_packet_at_every_split():
    good = [(b"RESP", b"\0"), (b"RADC", bytes(range(256)) * 12), (b"DONE", b"\7\0\0\0")]
    whole = b"".join(itertools.starmap(wire.packet, good))
    data = b"RADC\xff\xff\xff\xffRE" + wire.packet(*good[1])[:100] + whole
    for at in range(len(data)):
        packets, counters = parse(data[:at], data[at:])
        assert (packets, counters.bad_frames, counters.junk_bytes) == (good, 1, 110)


@pytest.mark.parametrize("seed", range(10))
def test_the_framer_finds_its_way_after_random_bytes(seed):
    rng = np.random.default_rng(seed)
    words = [b"RADC", b"DONE", b"\0\x0c\0\0", b"\4\0\0\0", b"RESP\1\0\0\0", rng.bytes(999)]
    junk = [words[n][: rng.integers(1, 1000)] for n in rng.integers(len(words), size=300)]
    assert parse(*junk, wire.packet(b"DONE", 1), wire.packet(b"DONE", 2))[0][-1][1] == b"\2\0\0\0"


@pytest.mark.parametrize("baud", [115_200, 921_600, 3_000_000])
def test_a_radar_left_at_another_baud_rate_and_speed_is_put_right(tmp_path, baud):
    board = Board(noise(itertools.count()), speed_code=3)
    board.baud = baud
    with talking_to(board, tmp_path) as driver:
        read_until(driver, seconds_of(0.5))
        assert (board.speed_code, driver.version) == (1, "K-LD7_APP-EMULATED")
        assert driver.problem is None


def test_a_second_program_can_follow_the_first(tmp_path):
    with talking_to(Board(noise(itertools.count())), tmp_path) as driver:
        read_until(driver, seconds_of(0.5))
        driver.close()
        with contextlib.closing(
            open_driver("kld7", str(tmp_path / "port"), RadarSettings())
        ) as new:
            assert len(samples(read_until(new, seconds_of(0.5))))


def test_skipped_frames_are_counted_and_keep_the_clock(tmp_path):
    with talking_to(Board(noise([1, 2, 5, *range(6, 999)])), tmp_path) as driver:
        read_until(driver, lambda _: driver.counters.frames)
        chunks = read_until(driver, lambda _: driver.counters.frames > 4)
    assert driver.counters.lost_frames == 2
    assert pytest.approx(2 * wire.FRAME_S) in gaps_s(chunks)


class Refusing(Board):
    def answer(self, command, value):
        return super().answer(command, 9 if command == b"RSPI" else value)


class Mute(Board):
    def answer(self, command, value):
        return b""


@pytest.mark.parametrize(
    ("board", "words"),
    [
        (Board(noise(itertools.repeat(4))), "no new frames"),
        (
            Board((n, np.eye(wire.SAMPLES, 2, dtype=int)) for n in itertools.count()),
            "no new frames",
        ),
        (Refusing(noise([]), speed_code=0), "refused RSPI: error 2"),
        (Mute(noise([])), "no K-LD7 answers INIT"),
    ],
)
def test_a_blind_radar_is_a_problem(tmp_path, board, words):
    with talking_to(board, tmp_path) as driver:
        chunks = read_until(driver, lambda got: words in (driver.problem or "") and gaps_s(got))
    assert len(samples(chunks)) <= 2 * wire.SAMPLES
