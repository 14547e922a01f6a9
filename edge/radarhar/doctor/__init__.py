"""Checks an installation, from the board to the broker. Each finding says what to do."""

import contextlib
from collections.abc import Iterator

from radarhar.doctor import boards, capture, doppler, points, software
from radarhar.doctor.findings import Finding, Verdict, fault, ok
from radarhar.drivers import KINDS, Driver, open_driver
from radarhar.drivers.kld7 import Kld7Driver
from radarhar.drivers.sampler import SamplerDriver
from radarhar.drivers.ti import TiDriver
from radarhar.errors import RadarharError
from radarhar.service.config import Config
from radarhar.stream import Chunk

__all__ = ["Finding", "Verdict", "examine"]

LISTEN_S = 3.0
GET_READY_S = 8.0
APPROACH_S = 8.0
PACING_S = 30.0


def examine(config: Config, *, walk: bool = False) -> Iterator[Finding | str]:
    """Findings as they are made. A string is something for the user to do now."""
    found = boards.find()
    yield from (ok("found", str(board)) for board in found)
    if config.port:
        yield from boards.check_permission(config.port)
        try:
            driver = open_driver(config.radar, config.port, config.radar_settings)
            with contextlib.closing(driver):
                yield from _examine_radar(driver, config, walk=walk)
        except RadarharError as error:
            yield fault("radar", str(error), "Put that right, and run this again.")
    elif found:
        yield fault(
            "radar", "no port is set", "Give one of those above as --port, with its --radar."
        )
    else:
        yield fault("radar", "no board was found", "Plug it in, with a cable that carries data.")
    yield software.check_model(config)
    yield software.check_broker(config)


def _examine_radar(driver: Driver, config: Config, *, walk: bool) -> Iterator[Finding | str]:
    is_cw, radar = KINDS[config.radar] == "doppler", config.radar_settings
    opening = capture.wait_for_data(driver)
    if opening is None:
        yield capture.no_data(driver.problem)
        return
    yield f"Keep still for {LISTEN_S:.0f} s."
    quiet = capture.listen(driver, LISTEN_S)
    yield from _firmware(driver)
    yield from capture.check_link(quiet)
    if quiet.problem:
        return
    if is_cw:
        yield from doppler.check_signal(quiet, config.radar, radar)
    if not walk:
        return
    yield f"Go to about 5 m in front of the radar. You have {GET_READY_S:.0f} s."
    before: list[Chunk] = opening + quiet.chunks + capture.listen(driver, GET_READY_S).chunks
    if is_cw:
        yield "\aNow walk towards the radar. Stop a metre from it, and wait there."
    else:
        yield f"\aNow walk up to 2 m from the radar and back, over and over, for {PACING_S:.0f} s."
    moving = capture.listen(driver, APPROACH_S if is_cw else PACING_S)
    if moving.problem or not moving.chunks:
        yield capture.no_data(moving.problem)
    elif is_cw:
        yield doppler.check_direction(before, moving.chunks, radar)
    else:
        yield from points.check_mounting(moving.chunks, radar)


def _firmware(driver: Driver) -> Iterator[Finding]:
    if isinstance(driver, SamplerDriver) and (identity := driver.decoder.identity):
        yield ok("firmware", f"sampler, version {identity.firmware}")
    elif isinstance(driver, Kld7Driver) and driver.version:
        yield ok("firmware", repr(driver.version))
    elif isinstance(driver, TiDriver) and driver.decoder.board:
        yield ok("firmware", driver.decoder.board)
