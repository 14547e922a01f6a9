"""Listens to a radar for a while, and judges the link."""

import dataclasses
import time
from collections.abc import Iterator
from dataclasses import dataclass

from radarhar.doctor.findings import Finding, fault, ok, warning
from radarhar.drivers import Counters, Driver
from radarhar.service.blindness import LOST_SHARE, SLOW_PACE
from radarhar.stream import RATE_HZ, Chunk, Frame, Gap, duration_s

START_S = 12.0  # an Arduino restarts when its port opens, and a K-LD7 or TI board must be set up
PACE_TOLERANCE = 0.1  # a board's clock is within a few percent, and so is our timing of it


@dataclass(frozen=True, kw_only=True)
class Capture:
    chunks: list[Chunk]
    pace: float  # seconds of the stream to a second of this computer's
    counters: Counters
    problem: str | None


def _data_s(chunk: Chunk) -> float:
    return 0.0 if isinstance(chunk, Gap) else duration_s(chunk)


def wait_for_data(driver: Driver) -> list[Chunk] | None:
    """The first chunks that hold data. A port that cannot be opened is not waited for."""
    deadline_s, opening = time.monotonic() + START_S, list[Chunk]()
    while time.monotonic() < deadline_s:
        opening += [chunk for chunk in driver.read() if not isinstance(chunk, Gap)]
        if any(map(_data_s, opening)):
            return opening
        if (driver.problem or "").startswith(("cannot open", "no sound card", "several")):
            break
    return None


def listen(driver: Driver, seconds: float) -> Capture:
    """Takes `seconds` of the stream's own clock, which gaps move on too."""
    before, started_s = dataclasses.astuple(driver.counters), time.monotonic()
    chunks, length_s = [], 0.0
    while length_s < seconds and time.monotonic() - started_s < 3 * seconds:
        new = driver.read()
        chunks += new
        length_s += sum(map(duration_s, new))
    gained = (b - a for a, b in zip(before, dataclasses.astuple(driver.counters), strict=True))
    pace = length_s / (time.monotonic() - started_s)
    return Capture(chunks=chunks, pace=pace, counters=Counters(*gained), problem=driver.problem)


def no_data(problem: str | None) -> Finding:
    advice = "Check the cable, and that `radar` and `port` name this board."
    if "another program" in (problem or "") or "and free" in (problem or ""):
        advice = (
            "If the service has it: sudo systemctl stop radarhar, run this again, "
            "and then sudo systemctl start radarhar."
        )
    elif "no data on" in (problem or ""):
        advice += " A new Arduino needs tools/flash.sh firmware."
    return fault("data", problem or "the board sends nothing", advice)


def check_link(capture: Capture) -> Iterator[Finding]:
    counters = capture.counters
    if capture.problem or not counters.frames:
        yield no_data(capture.problem)
        return
    length_s = sum(map(duration_s, capture.chunks))
    rate = f"{counters.frames / length_s * capture.pace:.1f} frames a second"
    if counters.samples and not any(isinstance(chunk, Frame) for chunk in capture.chunks):
        rate = f"{sum(map(_data_s, capture.chunks)) / length_s * capture.pace * RATE_HZ:,.0f} Hz"
    if abs(capture.pace - 1) <= PACE_TOLERANCE:
        yield ok("data rate", rate)
    else:
        yield (fault if capture.pace < SLOW_PACE else warning)(
            "data rate",
            f"{rate}: {capture.pace:.0%} of what it should be",
            "Check that this computer is not overloaded, that an Arduino is a 16 MHz one, "
            "and that `cfg` is what a TI board runs.",
        )
    share = counters.lost_frames / (counters.frames + counters.lost_frames)
    if not (counters.lost_frames or counters.bad_frames or counters.overruns):
        yield ok("link", f"none of {counters.frames} frames lost or damaged")
        return
    yield (fault if share > LOST_SHARE else warning)(
        "link",
        f"{share:.0%} of the frames lost; {counters.bad_frames} damaged, "
        f"{counters.overruns} dropped by the board",
        "Use a short USB cable with no hub, and a stronger power supply.",
    )
