"""I/Q recordings: WAV of any rate and sample format, and CSV with `time_s,i,q`."""

import contextlib
import mmap
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from radarhar.errors import RecordingError
from radarhar.frontend.rescale import Rescaler
from radarhar.recordings.tables import read_header, read_numbers
from radarhar.settings import RadarSettings
from radarhar.stream import RATE_HZ, Chunk, Floats, Gap

RATE_RANGE_HZ = (100, 768_000)
MAX_GAP_S = 24 * 3600
MIN_GAP_S = 0.02  # timestamps jitter and are rounded; a step this much too long is lost data
SIMULATED = "simulated by radarhar"
HEADER_BYTES = 65_536
BLOCK_S = 10
BLOCK_SAMPLES = 100_000


def read_wav(path: Path, settings: RadarSettings) -> Iterator[Chunk]:
    try:
        with soundfile.SoundFile(_finished(path)) as sound:
            if sound.channels > 2:
                raise RecordingError(
                    f"{path}: {sound.channels} channels. Expected I and Q, or one for a mono radar"
                )
            peak = _peak(path, _blocks(sound))
            blocks = (block / np.float32(peak) for block in _blocks(sound))
            yield from _rescaled(path, blocks, sound.samplerate, settings)
    except soundfile.LibsndfileError as error:
        raise RecordingError(f"{path}: not a readable WAV file: {error.error_string}") from None


def _blocks(sound: soundfile.SoundFile) -> Iterator[Floats]:
    """At any scale. Sound cards write 16 bits, and much of them, so those are not converted."""
    size = min(BLOCK_SAMPLES, BLOCK_S * sound.samplerate)
    sound.seek(0)
    while len(block := sound.read(size, "int16" if sound.subtype == "PCM_16" else "float32", True)):
        yield block


class _View(mmap.mmap):
    def seek(self, pos: int, whence: int = 0) -> None:
        """Past the end is no error in a file, so libsndfile does it."""
        super().seek(min(max((0, self.tell(), len(self))[whence] + pos, 0), len(self)))


def _finished(path: Path) -> Path | mmap.mmap:
    """The file, or a view with its length put right if the recorder stopped before it could."""
    with path.open("rb") as file:
        view = _View(file.fileno(), 0, access=mmap.ACCESS_COPY)
    at = view.find(b"data", 12, HEADER_BYTES) + 4
    size = int.from_bytes(view[at : at + 4], "little")
    end = at + 4 + size + size % 2
    after = view[end : end + 3]
    if view[:4] != b"RIFF" or at < 12 or len(after) < 3 or after.isalnum():  # a chunk's name
        return path
    view[4:8] = view[at : at + 4] = b"\xff" * 4
    return view


def write_wav(path: Path, iq: Floats, *, simulated: bool) -> None:
    """Save [samples, 1 or 2] within ±1, at the stream's rate."""
    with soundfile.SoundFile(path, "w", RATE_HZ, iq.shape[1], "PCM_24") as sound:
        if simulated:
            sound.comment = SIMULATED
        sound.write(iq)


def is_simulated_wav(path: Path) -> bool:
    with contextlib.suppress(soundfile.LibsndfileError), soundfile.SoundFile(path) as sound:
        return bool(sound.comment == SIMULATED)
    return False


def read_iq_csv(path: Path, settings: RadarSettings) -> Iterator[Chunk]:
    columns = ["time_s", "i", "q"] if "q" in read_header(path, ["time_s", "i"]) else ["time_s", "i"]
    with tempfile.TemporaryFile() as spool:  # the rate and the scale need a pass of their own

        def blocks() -> Iterator[Floats]:
            spool.seek(0)
            while data := spool.read(BLOCK_SAMPLES * len(columns) * 8):
                yield np.frombuffer(data).reshape(-1, len(columns))

        for block in read_numbers(path, columns, columns):
            spool.write(block[~np.isnan(block).any(axis=1)].tobytes())  # a blank is a lost sample
        peak = _peak(path, (block[:, 1:] for block in blocks()))
        rate_hz, gap_s = _timing(path, blocks())
        pieces = _cut_at_gaps(blocks(), 1 / rate_hz, gap_s, peak)
        yield from _rescaled(path, pieces, rate_hz, settings)


def _steps(blocks: Iterable[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """Each block, with the time from each row's forerunner."""
    previous = None
    for block in blocks:
        yield block, np.diff(block[:, 0], prepend=block[0, 0] if previous is None else previous)
        previous = block[-1, 0]


def _timing(path: Path, blocks: Iterable[Floats]) -> tuple[float, float]:
    """The sampling rate, and the shortest step that counts as a gap."""
    gap_s, total_s, count = 0.0, 0.0, -1
    for block, steps in _steps(blocks):
        wrong = (steps < 0) | (steps > MAX_GAP_S)
        if wrong.any():
            raise RecordingError(
                f"{path}: time_s goes backwards, or leaps over a day, at {block[wrong][0, 0]:g}"
            )
        if not gap_s and steps.any():
            gap_s = MIN_GAP_S + 2 * float(np.median(steps[steps > 0]))
        total_s += steps[steps <= gap_s].sum()
        count += int((steps <= gap_s).sum())
    if not total_s:
        raise RecordingError(f"{path}: time_s never advances")
    round_hz = float(f"{count / total_s:.3g}")  # if it fits, within the timestamps' own jitter
    return round_hz if abs(count / round_hz - total_s) < MIN_GAP_S else count / total_s, gap_s


def _cut_at_gaps(
    blocks: Iterable[Floats], period_s: float, gap_s: float, peak: float
) -> Iterator[Floats | Gap]:
    for block, steps in _steps(blocks):
        cuts = np.flatnonzero(steps > gap_s)
        first, *others = np.split(block[:, 1:] / peak, cuts)
        yield first
        for step, samples in zip(steps[cuts], others, strict=True):
            yield Gap(float(step) - period_s)
            yield samples


def _peak(path: Path, blocks: Iterable[Floats]) -> float:
    peaks = [(float(block.max()), -float(block.min())) for block in blocks if len(block)]
    if not peaks:
        raise RecordingError(f"{path}: the recording holds no samples")
    if not np.isfinite(peaks).all():
        raise RecordingError(f"{path}: some samples are not finite numbers")
    return float(np.max(peaks)) or 1.0


def _rescaled(
    path: Path, blocks: Iterable[Floats | Gap], rate_hz: float, settings: RadarSettings
) -> Iterator[Chunk]:
    low, high = RATE_RANGE_HZ
    if not low <= rate_hz <= high:
        raise RecordingError(
            f"{path}: {rate_hz:g} samples a second, outside {low} to {high}. Is time in seconds?"
        )
    yield from rescale(blocks, rate_hz, settings)


def rescale(
    blocks: Iterable[Floats | Gap], rate_hz: float, settings: RadarSettings
) -> Iterator[Chunk]:
    """The stream for blocks of float [samples, 1 or 2] within ±1."""
    rescaler = Rescaler(rate_hz, settings.carrier_ghz)
    yield rescaler.band
    for block in blocks:
        if isinstance(block, Gap):
            yield rescaler.finish()
            yield block
        else:
            yield rescaler.process(block[:, ::-1] if settings.invert else block)
    yield rescaler.finish()
