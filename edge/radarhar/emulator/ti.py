"""A TI board. Captures play as they were recorded, and other point clouds as an IWR6843 sends."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from radarhar.drivers.ti_decoder import MEASURABLE_S
from radarhar.drivers.ti_protocol import encode
from radarhar.emulator import Playback
from radarhar.emulator.terminal import POLL_S, Terminal
from radarhar.emulator.ti_console import Console
from radarhar.recordings import Recording
from radarhar.recordings.ti import capture_packets, read_capture
from radarhar.stream import Frame, Gap


def packets(recording: Recording, *, loop: bool = False) -> Iterator[tuple[float, bytes]]:
    """The board's bytes, each with the time at which it sends them. A bad file fails at once."""
    for _ in recording.chunks():
        pass
    return (_replayed if recording.reader is read_capture else _encoded)(recording, loop)


def _replayed(recording: Recording, loop: bool) -> Iterator[tuple[float, bytes]]:
    time_s = 0.0
    while True:
        for packet, chunks in capture_packets(recording.path, recording.settings, live=True):
            time_s += sum(chunk.seconds for chunk in chunks)
            yield time_s, packet.raw
        if not loop:
            return


def _encoded(recording: Recording, loop: bool) -> Iterator[tuple[float, bytes]]:
    """The cycle count carries each frame's time, so any rate plays as it was recorded."""
    time_s, frame_s, number = 0.0, 1.0, 0
    while True:
        for chunk in recording.chunks():
            if isinstance(chunk, Frame):
                number, frame_s = number + 1, chunk.seconds
                yield time_s, encode(number, chunk.points, time_s)
                time_s += frame_s
            elif isinstance(chunk, Gap):
                number += round(chunk.seconds / max(frame_s, MEASURABLE_S[0]))
                time_s += chunk.seconds
        if not loop:
            return


def play(recording: Recording, playback: Playback, console: Console | None = None) -> None:
    """With a command port in the recording's settings, it waits there to be configured."""
    stream, commands = packets(recording, loop=playback.loop), recording.settings.command_port
    with contextlib.ExitStack() as resources:
        terminal = resources.enter_context(Terminal(playback.link, playback.stop))
        if commands:
            console, done = console or Console(), threading.Event()
            shared = Path(commands).absolute() == playback.link.absolute()
            own = terminal if shared else resources.enter_context(Terminal(Path(commands), done))
            listener = threading.Thread(target=console.serve, args=[own, done], daemon=True)
            listener.start()
            resources.callback(listener.join)
            resources.callback(done.set)
            stream = _while_started(stream, console, playback)
            _wait_for_start(console, playback)
        terminal.stream(stream, playback)


def _wait_for_start(console: Console, playback: Playback) -> None:
    while not console.started and not playback.stop.wait(POLL_S):
        pass


def _while_started(
    stream: Iterator[tuple[float, bytes]], console: Console, playback: Playback
) -> Iterator[tuple[float, bytes]]:
    for packet in stream:
        _wait_for_start(console, playback)
        yield packet
