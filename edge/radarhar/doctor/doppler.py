"""Judges a CW radar's signal: noise, clipping, hum, and which way is towards."""

from collections.abc import Iterator

import numpy as np

from radarhar.doctor.capture import Capture
from radarhar.doctor.findings import Finding, fault, ok, warning
from radarhar.frontend.doppler import DB_PER_COUNT, FLAT_RANGE, SPEEDS_MPS, DopplerFrontEnd
from radarhar.frontend.rescale import HEADROOM, SAME_BAND
from radarhar.service.blindness import CLIPPED_SHARE
from radarhar.settings import RadarSettings
from radarhar.stream import BINS_PER_S, CARRIER_GHZ, FULL_SCALE, RATE_HZ, Chunk, Floats

WINDOW = RATE_HZ // 2  # 2 Hz a column, which parts the harmonics of 50 Hz from those of 60
BAND_HZ = (20, 915)
NOISY_DB = -30  # of full scale: a person nearby then clips, and one far away is lost
SAMPLER_QUIET_DB = -61  # the rounding of 10 bits alone is -65
DEAD_CHANNEL_DB = 20
SOME_CLIPPING = 0.001
HUM_DB = 25  # over the noise beside it. The front end takes out less than this unharmed
MAINS_HZ = (50, 60)
HARMONICS = (1, 2, 3, 4)

WALKING_MPS = (0.3, 2.5)
MOVING_DB = 10  # over the background, in the mean of those speeds
ONE_SIDED_DB = 4
MIN_WALK_BINS = BINS_PER_S
MAJORITY = 3  # to one


def check_signal(capture: Capture, kind: str, radar: RadarSettings) -> Iterator[Finding]:
    arrays = [chunk for chunk in capture.chunks if isinstance(chunk, np.ndarray)]
    iq = np.concatenate([np.zeros((0, 2)), *arrays])
    yield _clipping(capture.counters.clipped_samples / max(1, capture.counters.samples))
    if len(iq) < WINDOW or np.ptp(iq, axis=0).max() <= FLAT_RANGE:
        yield fault(
            "noise",
            "the signal is flat",
            "Check the radar's power and wires. On a sound card, turn the capture up in alsamixer.",
        )
        return
    windows = iq[: len(iq) // WINDOW * WINDOW].reshape(-1, WINDOW, 2) / (FULL_SCALE * HEADROOM)
    windows -= windows.mean(axis=1, keepdims=True)
    taper = np.hanning(WINDOW)[:, None]
    power = (np.abs(np.fft.rfft(windows * taper, axis=1)) ** 2).mean(axis=0) / (taper**2).sum()
    ratio = radar.carrier_ghz / CARRIER_GHZ  # the stream's frequencies are those of 24 GHz
    stream_hz = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ)
    inside = (stream_hz > BAND_HZ[0]) & (stream_hz < BAND_HZ[1])
    level_db = 10 * np.log10(power[inside] + 1e-16)
    yield _noise(np.median(level_db, axis=0), kind)
    yield _hum(
        stream_hz[inside] * (ratio if abs(ratio - 1) > SAME_BAND else 1), level_db.max(axis=1)
    )


def _clipping(share: float) -> Finding:
    text = f"{share:.1%} of the samples clip"
    if share < SOME_CLIPPING:
        return ok("clipping", text)
    advice = "Lower the gain, and keep people and fans a metre from the radar during this check."
    return (fault if share > CLIPPED_SHARE else warning)("clipping", text, advice)


def _noise(channels_db: Floats, kind: str) -> Finding:
    text = "I {:.0f} dB and Q {:.0f} dB of full scale".format(*channels_db)
    if channels_db.max() > NOISY_DB:
        advice = "Lower the gain, or give the radar a cleaner power supply."
    elif np.ptp(channels_db) > DEAD_CHANNEL_DB:
        advice = "One channel is silent. Check its wire, unless the radar is a mono module."
    elif kind == "sampler" and channels_db.max() < SAMPLER_QUIET_DB:
        advice = "This is the converter's own noise. Check the radar's power, or raise the gain."
    else:
        return ok("noise", text)
    return warning("noise", text, advice)


def _hum(frequency_hz: Floats, level_db: Floats) -> Finding:
    def height_db(line_hz: int) -> float:
        off_hz = np.abs(frequency_hz - line_hz)
        if not (off_hz < 3).any():
            return 0.0
        return float(level_db[off_hz < 3].max() - np.median(level_db[off_hz < 25]))

    line_hz = max((mains * n for mains in MAINS_HZ for n in HARMONICS), key=height_db)
    if height_db(line_hz) < HUM_DB:
        return ok("hum", "no strong mains line")
    return warning(
        "hum",
        f"a line at {line_hz} Hz stands {height_db(line_hz):.0f} dB over the noise",
        "Aim away from fluorescent lamps, shield the signal wires, or try another power supply.",
    )


def check_direction(before: list[Chunk], walk: list[Chunk], radar: RadarSettings) -> Finding:
    """`walk` is someone coming towards the radar. `before` teaches the background."""
    front_end = DopplerFrontEnd()
    for chunk in before:
        front_end.process(chunk)
    values = np.concatenate([front_end.process(chunk).values for chunk in walk])
    power = (10 ** (values * (DB_PER_COUNT / 10))).mean(axis=1)
    low, high = WALKING_MPS
    towards_db, away_db = (
        10 * np.log10(power[:, (low < speeds) & (speeds < high)].mean(axis=1))
        for speeds in (SPEEDS_MPS, -SPEEDS_MPS)
    )
    lead_db = (towards_db - away_db)[np.maximum(towards_db, away_db) > MOVING_DB]
    towards, away = np.sum(lead_db > ONE_SIDED_DB), np.sum(lead_db < -ONE_SIDED_DB)
    if len(lead_db) < MIN_WALK_BINS:
        return fault(
            "walk", "nobody was seen walking", "Aim the radar at the path, or raise the gain."
        )
    if towards + away < len(lead_db) / 2:
        return warning(
            "walk",
            "the walk was seen, but with no direction",
            "That is right for a mono module. Otherwise check that both I and Q are wired.",
        )
    if towards >= MAJORITY * away:
        return ok("walk", "a walk towards the radar reads as towards")
    if away >= MAJORITY * towards:
        setting = f"invert = {str(not radar.invert).lower()}"
        return fault("walk", "a walk towards the radar reads as away", f"Set: {setting}")
    return warning("walk", "movement went both ways", "Do it again alone, and stop at the radar.")
