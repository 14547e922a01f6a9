"""The programs in examples/."""

import os
import signal
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PROGRAMS = {
    "python": [sys.executable, EXAMPLES / "subscribe.py", "127.0.0.1"],
    "shell": [EXAMPLES / "subscribe.sh", "-h", "127.0.0.1", "-p"],
}


@pytest.mark.parametrize("kind", PROGRAMS)
def test_it_tells_of_a_fall_and_of_a_blind_or_dead_sensor(room, broker, radarhar, kind):
    example = radarhar(broker.port, program=["setsid", *PROGRAMS[kind]])
    try:
        room.start(broker.url, "--confirm-delay-s", 0)
        room.show("fall")
        example.says("test: FALL")
        room.board.unplug()
        example.says("test: cannot see")
        room.service.kill()
        example.says("test: offline")
    finally:
        os.killpg(example.popen.pid, signal.SIGKILL)  # the script has children


def test_an_own_output_hears_the_service(room, broker, radarhar, tmp_path):
    config = tmp_path / "radarhar.toml"
    config.write_text(f'port = "{room.board.link}"\nbroker = "{broker.url}"\nsimulated = true')
    example = radarhar(config, program=[sys.executable, EXAMPLES / "own_output.py"])
    example.says("activity (simulated) empty")
