"""The driver against the emulated board, on pseudo-terminals."""

import contextlib
import threading

import numpy as np
import pytest

from radarhar.drivers import open_driver, ti
from radarhar.emulator import Playback
from radarhar.emulator.ti import play
from radarhar.emulator.ti_console import Console
from radarhar.recordings import open_recording
from radarhar.recordings.points import write_points_csv
from radarhar.settings import RadarSettings
from radarhar.stream import Frame
from radarhar.ti_config import read_config
from support import wait_for
from support.points import blob, frames


@pytest.fixture
def board(tmp_path):
    """Starts an emulated board, and returns what opens a driver on it."""
    rng = np.random.default_rng(0)
    write_points_csv(tmp_path / "a.csv", frames(3, lambda _: [blob(rng, 0, 2)], 0.05))
    playback = Playback(link=tmp_path / "data", loop=True)
    with contextlib.ExitStack() as resources:

        def start(console=None, commands="commands", cfg=None):
            radar = RadarSettings(command_port=console and str(tmp_path / commands), cfg=cfg)
            recording = open_recording(tmp_path / "a.csv", radar)
            thread = threading.Thread(target=play, args=[recording, playback, console])
            thread.start()
            resources.callback(thread.join)
            resources.callback(playback.stop.set)
            wait_for(playback.link.exists)
            return lambda: contextlib.closing(open_driver("ti", str(playback.link), radar))

        yield start


def hear(driver, count=3):
    heard = []
    wait_for(
        lambda: (
            heard.extend(c for c in driver.read() if isinstance(c, Frame)) or len(heard) >= count
        )
    )
    return heard


def test_alone_it_only_listens_and_keeps_the_boards_rate(board, tmp_path):
    with board()() as driver:
        frame = hear(driver)[-1]
        assert (len(frame.points), frame.seconds, driver.problem) == (10, pytest.approx(0.05), None)
    assert ti.probe(str(tmp_path / "data"), 60) == "xWR6843 with out-of-box firmware"


def test_it_configures_a_silent_board_despite_stray_bytes_but_not_one_that_streams(board):
    console = Console(stray=b"\xfe\x00")
    connect = board(console)
    with connect() as driver:
        hear(driver)
    assert console.heard == list(read_config("iwr6843").lines[1:])
    console.heard.clear()
    with connect() as driver:
        hear(driver, 50)  # for longer than it waits before configuring
    assert console.heard == []


def test_a_refused_line_is_named_with_the_reply(board):
    with board(Console(refuse=("adcCfg",)))() as driver:
        wait_for(lambda: driver.read() is None or "board refused" in (driver.problem or ""))
        assert "'adcCfg 2 1': Error: Invalid usage of the CLI command; Error -1" in driver.problem


def test_a_board_with_one_port_changes_speed_in_mid_config(board, tmp_path):
    lines = [
        "channelCfg 7 3 0",
        "frameCfg 2 8 600 16 50 0",
        "baudRate 1250000",
        "sensorStart 0 0 0 0",
    ]
    (tmp_path / "l.cfg").write_text("\n".join(lines))
    console = Console()
    with board(console, "data", str(tmp_path / "l.cfg"))() as driver:
        hear(driver)
    assert console.heard[-4:] == lines


def test_a_missing_port_is_a_problem_and_nothing_is_sent(tmp_path):
    radar = RadarSettings(command_port=str(tmp_path / "commands"))
    with contextlib.closing(open_driver("ti", str(tmp_path / "data"), radar)) as driver:
        assert not any(isinstance(chunk, Frame) for chunk in wait_for(driver.read))
        assert "does not exist" in driver.problem
