import contextlib

import pytest

from support.mosquitto import Mosquitto
from support.processes import Process


@pytest.fixture
def broker(tmp_path):
    """A running Mosquitto: `.url`, `.port`, `.subscribe(name)`, `.retained(name)`."""
    with Mosquitto(tmp_path) as mosquitto:
        yield mosquitto


@pytest.fixture
def radarhar(tmp_path):
    """Starts `radarhar ARGUMENTS...` in the background, and kills it when the test ends."""
    with contextlib.ExitStack() as processes:

        def start(*arguments, env=None, **options):
            env = {"XDG_STATE_HOME": tmp_path / "state"} | (env or {})
            return processes.enter_context(Process(*arguments, env=env, **options))

        yield start
