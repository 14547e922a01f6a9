"""The frames of TI's out-of-box and people-tracking firmware, on the data port."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radarhar.drivers import Counters
from radarhar.stream import DOPPLER, POINT_COLUMNS, SNR, Floats

BAUD = 921_600
MAGIC = bytes([2, 1, 4, 3, 6, 5, 8, 7])
# Magic, version, length, platform, frame number, CPU cycles, points, TLVs. Then, on every chip
# but the IWR1443, a subframe number.
HEADER = struct.Struct("<8s7I")
TLV = struct.Struct("<II")
MAX_FRAME_BYTES = 65_536  # at this baud rate, 0.7 s
MAX_TLVS = 32
MAX_POINTS = 3000  # as many as fit a frame
CYCLES_PER_S = 200_000_000
PADDING = 32
IWR1443, IWR6843 = 0xA1443, 0xA6843
POINTS, SIDE_INFO, COMPACT_POINTS, TRACKS, SPHERICAL_POINTS = 1, 7, 301, 1010, 1020
TRACK_VALUES = 28  # an id, then x, y and z, then what we do not use
TRACKING_TLVS = range(1010, 1022)

_INDEXED = np.dtype([("range", "<u2"), ("doppler", "<i2"), ("peak", "<u2"), ("xyz", "<i2", 3)])
_SPHERICAL = np.dtype([("angles", "i1", 2), ("doppler", "<i2"), ("range", "<u2"), ("snr", "<u2")])
_COMPACT = np.dtype([("xyz", "<i2", 3), ("doppler", "<i2"), ("snr", "u1"), ("noise", "u1")])
_UNITS_BYTES = 20


@dataclass(frozen=True)
class Packet:
    number: int
    cycles: int  # of its processor, or zero if the firmware leaves that out
    points: Floats
    tracks: Floats | None
    platform: int  # the chip, such as 0xA6843
    tracking: bool  # it is from people-tracking firmware
    raw: bytes


class Framer:
    """Finds frames in bytes cut anywhere. There is no checksum, so every length must add up."""

    def __init__(self, counters: Counters, doppler_step_mps: float | None = None) -> None:
        self._counters, self._doppler_step_mps = counters, doppler_step_mps
        self._held = b""

    def feed(self, data: bytes) -> Iterator[Packet]:
        held, at = self._held + data, 0
        while (start := held.find(MAGIC, at)) >= 0 and len(held) - start >= HEADER.size:
            self._counters.junk_bytes += start - at
            length = HEADER.unpack_from(held, start)[2]
            sane = HEADER.size <= length <= MAX_FRAME_BYTES
            # A frame that lost bytes runs into the next one, whose magic word may straddle its end.
            cut = sane and held.find(MAGIC, start + 1, start + length + len(MAGIC) - 1) >= 0
            end = start + length
            if sane and not cut and (end > len(held) or _may_straddle(held, end)):
                self._held = held[start:]
                return
            packet = self._parse(held[start:end]) if sane and not cut else None
            self._counters.bad_frames += packet is None
            at = end if packet else start + len(MAGIC)
            if packet:
                yield packet
        keep = start if start >= 0 else max(at, len(held) - len(MAGIC) + 1)
        self._counters.junk_bytes += keep - at
        self._held = held[keep:]

    def _parse(self, raw: bytes) -> Packet | None:
        _, version, _, platform, number, cycles, _, count = HEADER.unpack_from(raw)
        at, payloads = HEADER.size + 4 * (platform != IWR1443), {}
        if count > MAX_TLVS or platform >> 16 != 0xA:
            return None
        for _ in range(count):
            if at + TLV.size > len(raw):
                return None
            kind, size = TLV.unpack_from(raw, at)
            at += TLV.size + size
            payloads[kind] = raw[at - size : at]
        if not 0 <= len(raw) - at <= PADDING:
            return None
        try:
            with np.errstate(all="ignore"):
                points = self._points(payloads, version >> 24)
                tracks = _tracks(payloads.get(TRACKS, b""))
        except (ValueError, struct.error):  # not a whole number of records
            return None
        # People tracking leaves the cycle count at zero, which shows even in an empty room.
        tracking = any(kind in TRACKING_TLVS for kind in payloads) or not cycles
        points = points[np.isfinite(points[:, :DOPPLER]).all(axis=1)]
        return Packet(
            number, cycles, points, tracks, platform, tracking and platform == IWR6843, raw
        )

    def _points(self, payloads: dict[int, bytes], sdk: int) -> Floats:
        if SPHERICAL_POINTS in payloads:
            return _spherical(payloads[SPHERICAL_POINTS])
        if COMPACT_POINTS in payloads:
            return _compact(payloads[COMPACT_POINTS])
        if POINTS in payloads and sdk < 3:
            return _indexed(payloads[POINTS], self._doppler_step_mps)
        return _plain(payloads.get(POINTS, b""), payloads.get(SIDE_INFO, b""))


def _may_straddle(held: bytes, end: int) -> bool:
    """Whether the bytes so far end in part of a magic word that began inside the frame."""
    after = len(held) - end
    return any(held.endswith(MAGIC[:size]) for size in range(max(after + 1, 3), len(MAGIC)))


def _tracks(payload: bytes) -> Floats | None:
    if not payload or len(payload) % (4 * TRACK_VALUES):
        return None
    records = np.frombuffer(payload, "<f4").reshape(-1, TRACK_VALUES)
    return records[:, 1 : 1 + len(POINT_COLUMNS)].astype(float)


def _plain(payload: bytes, side_info: bytes) -> Floats:
    values = np.frombuffer(payload, "<f4").reshape(-1, 4)
    points = np.full((len(values), len(POINT_COLUMNS)), np.nan)
    points[:, :SNR] = values
    if len(side_info) == 4 * len(values):
        points[:, SNR] = np.frombuffer(side_info, "<i2")[::2] / 10
    return points


def _indexed(payload: bytes, doppler_step_mps: float | None) -> Floats:
    """Without the config, all that is known of a speed is whether it is zero."""
    _, q = struct.unpack_from("<HH", payload)
    records = np.frombuffer(payload, _INDEXED, offset=4)
    speed = np.where(records["doppler"], records["doppler"] * (doppler_step_mps or np.nan), 0)
    level_db = 10 * np.log10(records["peak"] + 1.0)
    return np.column_stack([records["xyz"] * 0.5**q, speed, level_db])


def _spherical(payload: bytes) -> Floats:
    up_unit, across_unit, speed_unit, range_unit, snr_unit = struct.unpack_from("<5f", payload)
    records = np.frombuffer(payload, _SPHERICAL, offset=_UNITS_BYTES)
    up, across = (records["angles"] * np.array([up_unit, across_unit])).T
    range_m = records["range"] * range_unit
    level_m = range_m * np.cos(up)
    xyz = [level_m * np.sin(across), level_m * np.cos(across), range_m * np.sin(up)]
    snr_db = 10 * np.log10(np.maximum(records["snr"] * snr_unit, 1))  # sent as a plain ratio
    return np.column_stack([*xyz, records["doppler"] * speed_unit, snr_db])


def _compact(payload: bytes) -> Floats:
    place_unit, speed_unit, snr_unit = struct.unpack_from("<3f", payload)
    records = np.frombuffer(payload, _COMPACT, offset=_UNITS_BYTES)
    return np.column_stack(
        [records["xyz"] * place_unit, records["doppler"] * speed_unit, records["snr"] * snr_unit]
    )


def encode(number: int, points: Floats, time_s: float) -> bytes:
    """A frame of the IWR6843's out-of-box firmware. What was not measured goes as NaN or zero."""
    tlvs, points = {}, points[:MAX_POINTS]
    if len(points):
        values = points[:, :SNR].astype("<f4")
        values[:, :DOPPLER] = np.nan_to_num(values[:, :DOPPLER])
        tlvs[POINTS] = values.tobytes()
        if not np.isnan(points[:, SNR]).any():
            tenths = np.rint(points[:, SNR] * 10).clip(-32768, 32767)
            tlvs[SIDE_INFO] = np.outer(tenths, [1, 0]).astype("<i2").tobytes()
    body = bytes(4) + b"".join(TLV.pack(kind, len(data)) + data for kind, data in tlvs.items())
    length = -(-(HEADER.size + len(body)) // PADDING) * PADDING
    cycles = round(time_s * CYCLES_PER_S) % 2**32 or 1
    fields = (0x03050004, length, IWR6843, number % 2**32, cycles, len(points), len(tlvs))
    return (HEADER.pack(MAGIC, *fields) + body).ljust(length, b"\0")
