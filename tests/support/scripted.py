"""A sensor whose model says what a test tells it to. All else is the product's own.

Run as a program, it is `radarhar` with that model, and with a wall clock that can be moved.
"""

import itertools
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np

from radarhar.drivers.sampler_protocol import PAIRS, encode
from radarhar.emulator import Playback
from radarhar.emulator.terminal import Terminal
from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.model import Model
from radarhar.model.file import ModelInfo
from radarhar.stream import RATE_HZ

LABELS = ["walk", "sit_down", "fall", "still"]
FALL_BINS = 5
PROGRAM = [sys.executable, "-m", "support.scripted"]


def tell(path, text):
    draft = path.with_suffix(f".{os.getpid()}")  # the test and the model both write the scene
    draft.write_text(str(text))
    draft.replace(path)


class ScriptedModel:
    """Sure of the activity in the file `scene`. It plays `fall` once, and then writes `still`."""

    path, blank = Path("scripted"), None
    info = ModelInfo(
        sensor="doppler", labels=LABELS, front_end=DopplerFrontEnd().settings, look_ahead_bins=0
    )

    def __init__(self, scene):
        self._scene, self._falling = scene, 0

    def reset(self):
        pass

    def step(self, _features):
        activity = self._scene.read_text()
        self._falling = self._falling + 1 if activity == "fall" else 0
        if self._falling == FALL_BINS:
            tell(self._scene, "still")
        return np.array([float(label == activity) for label in LABELS])


class Board:
    """A sampler that sends noise. Set `codes` or `keep` to make it misbehave."""

    def __init__(self, link, speed=1.0):
        self.link, self._speed = link, speed
        rng = np.random.default_rng(0)
        self.noise = self.codes = lambda: rng.integers(500, 524, (PAIRS, 2))
        self.keep = lambda sequence: True
        self.plug_in()

    def plug_in(self):
        self._playback = Playback(link=self.link, speed=self._speed)
        terminal = Terminal(self.link, self._playback.stop)
        self._thread = threading.Thread(target=self._play, args=[terminal], daemon=True)
        self._thread.start()

    def unplug(self):
        self._playback.stop.set()
        self._thread.join()

    def _play(self, terminal):
        with terminal:
            terminal.stream(self._packets(), self._playback)

    def _packets(self):
        for first in itertools.count(0, 4):
            numbers = filter(self.keep, range(first, first + 4))
            frames = (encode(number, self.codes().astype(np.int16)) for number in numbers)
            yield (first + 4) * PAIRS / RATE_HZ, b"".join(frames)


class Room:
    """A board, a script, and `radarhar run` between them, under the name `test`."""

    def __init__(self, folder, speed=1.0):
        self.folder, self.service = folder, None
        self.board = Board(folder / "radar", speed)
        self.show("still")
        self.move_clock(0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.service:
            self.service.kill()
        self.board.unplug()

    def start(self, broker_url, *flags, env=None):
        from support.processes import Process

        self.service = Process(
            *("run", "--name", "test", "--port", self.board.link, "--broker", broker_url),
            *("--state-dir", self.folder / "state", "--simulated", *flags),
            env={"ROOM": self.folder, "PYTHONPATH": Path(__file__).parents[1]} | (env or {}),
            program=PROGRAM,
        )
        return self.service

    def show(self, activity):
        tell(self.folder / "scene", activity)

    def move_clock(self, offset_s):
        tell(self.folder / "clock", offset_s)


if __name__ == "__main__":
    from radarhar.cli import main

    room, true_time, true_time_ns = Path(os.environ["ROOM"]), time.time, time.time_ns
    time.time = lambda: true_time() + int((room / "clock").read_text())
    time.time_ns = lambda: true_time_ns() + int((room / "clock").read_text()) * 10**9
    Model.shipped = lambda sensor: ScriptedModel(room / "scene")
    main(prog_name="radarhar")
