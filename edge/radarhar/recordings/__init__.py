"""Recordings: files that play as the same stream that a live board gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from radarhar.errors import RecordingError
from radarhar.recordings.iq import is_simulated_wav, read_iq_csv, read_wav
from radarhar.recordings.spectrogram import read_spectrogram
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk

Reader = Callable[[Path, RadarSettings], Iterator[Chunk]]

_READERS: dict[str, Reader] = {
    ".wav": read_wav,
    ".csv": read_iq_csv,
    ".tsv": read_iq_csv,
    ".txt": read_iq_csv,
    ".gz": read_iq_csv,
    ".npz": read_spectrogram,
}


@dataclass(frozen=True)
class Recording:
    path: Path
    sensor: str  # which front end and models it fits
    settings: RadarSettings
    reader: Reader

    @property
    def simulated(self) -> bool:
        return self.reader is read_wav and is_simulated_wav(self.path)

    def chunks(self) -> Iterator[Chunk]:
        """Play it from the start, a few seconds at a time."""
        return self.reader(self.path, self.settings)


def open_recording(path: Path | str, settings: RadarSettings | None = None) -> Recording:
    path = Path(path)
    try:
        with path.open("rb") as file:
            empty = not file.read(1)
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}") from None
    if empty:
        raise RecordingError(f"{path}: the file is empty")
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise RecordingError(f"{path}: not a kind of recording. Known: {', '.join(_READERS)}")
    return Recording(path, "doppler", settings or RadarSettings(), reader)
