"""A stereo sound card's samples, raw: 16 bits at 48 kHz."""

from radarhar.drivers.soundcard import LINE_RATE_HZ
from radarhar.emulator import Playback
from radarhar.emulator.converter import blocks
from radarhar.emulator.terminal import Terminal
from radarhar.recordings import Recording

PERIOD_S = 0.05


def play(recording: Recording, playback: Playback) -> None:
    size = round(LINE_RATE_HZ * PERIOD_S)
    periods = blocks(recording, rate_hz=LINE_RATE_HZ, bits=16, size=size, loop=playback.loop)
    packets = ((number * PERIOD_S, codes.astype("<i2").tobytes()) for number, codes in periods)
    with Terminal(playback.link, playback.stop) as terminal:
        terminal.stream(packets, playback)
