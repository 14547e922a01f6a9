"""Recordings: files that play as the same stream that a live board gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from radarhar.errors import RecordingError
from radarhar.recordings.iq import is_simulated_wav, read_iq_csv, read_wav
from radarhar.recordings.points import is_simulated_csv, read_points_csv
from radarhar.recordings.spectrogram import read_spectrogram
from radarhar.recordings.tables import read_header
from radarhar.recordings.ti import log_config, read_capture, read_log
from radarhar.settings import RadarSettings
from radarhar.stream import Chunk
from radarhar.ti_config import with_mounting

Reader = Callable[[Path, RadarSettings], Iterator[Chunk]]

_READERS: dict[str, Reader] = {
    ".wav": read_wav,
    ".csv": read_iq_csv,
    ".tsv": read_iq_csv,
    ".txt": read_iq_csv,
    ".gz": read_iq_csv,
    ".npz": read_spectrogram,
    ".dat": read_capture,
    ".bin": read_capture,
    ".json": read_log,
}
_POINT_READERS = (read_points_csv, read_capture, read_log)


@dataclass(frozen=True)
class Recording:
    path: Path
    sensor: str  # which front end and models it fits
    settings: RadarSettings
    reader: Reader

    @property
    def simulated(self) -> bool:
        if self.reader is read_points_csv:
            return is_simulated_csv(self.path)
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
    settings = settings or RadarSettings()
    if reader is read_iq_csv and {"x_m", "y_m", "z_m"} & set(read_header(path, ["time_s"])):
        reader = read_points_csv
    if reader not in _POINT_READERS:
        return Recording(path, "doppler", settings, reader)
    settings = with_mounting(settings)
    if reader is read_log:
        settings = log_config(path).mount(settings)
    return Recording(path, "points", settings, reader)
