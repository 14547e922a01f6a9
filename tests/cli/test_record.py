"""`radarhar record` on emulated boards."""

import numpy as np
import pytest

from radarhar.events import Bin
from radarhar.pipeline import classify
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import read_index
from radarhar.recordings.points import write_points_csv
from radarhar.recordings.writing import open_writer
from radarhar.settings import RadarSettings
from radarhar.stream import Band, Gap
from support import wait_for
from support.points import blob, frames
from support.scripted import Board


@pytest.fixture
def port(tmp_path):
    board = Board(tmp_path / "radar", speed=20)
    yield board.link
    board.unplug()


def bins(path, settings=None):
    return [event for event in classify(path, radar=settings) if isinstance(event, Bin)]


def test_a_folder_of_the_other_sensor_is_refused(tmp_path, port, radarhar):
    write_points_csv(tmp_path / "a.csv", frames(1, lambda _: []))
    (tmp_path / "index.csv").write_text("file\na.csv\n")
    record = radarhar("record", tmp_path, "--port", port)
    assert record.wait() == 1
    assert "holds points recordings" in record.output


def test_prompted_takes_join_a_folder_whose_own_columns_stay(tmp_path, port, radarhar):
    (tmp_path / "index.csv").write_text("\ufeffFile;Room\nold.wav;Hall\n")
    flags = "--activity", "Walk", "--activity", "Tai chi", "--rounds", 1, "--seconds", 3
    record = radarhar("record", tmp_path, "--port", port, *flags, "--invert", "--simulated")
    assert record.wait() == 0, record.output
    assert "Walk about the room" in record.output
    assert "old.wav,Hall" in (tmp_path / "index.csv").read_text()
    for entry, name in zip(read_index(tmp_path)[1:], ("walk", "tai_chi"), strict=True):
        (span,) = entry.spans()
        assert (entry.activity, span.activity, entry.simulated) == (name, name, True)
        assert not entry.settings.invert  # the driver has applied it
        assert span.start_s >= 5
        assert len(bins(entry.path)) / 5 == pytest.approx(span.end_s, abs=0.21)


def test_a_killed_recording_of_points_stays_readable(tmp_path, radarhar):
    rng, link, folder = np.random.default_rng(0), tmp_path / "ti", tmp_path / "mine"
    write_points_csv(tmp_path / "a.csv", frames(5, lambda _: [blob(rng, 0, 3)]))
    board = "--radar", "ti", "--height-m", 1.2
    radarhar("emulate", tmp_path / "a.csv", *board, "--link", link, "--loop")
    record = radarhar("record", folder, "--free", *board, "--port", link, "--tilt-deg", 5)
    wait_for((folder / "index.csv").exists, lambda: record.output)
    record.kill()
    (entry,) = read_index(folder)
    assert (entry.settings.height_m, entry.settings.tilt_deg) == (1.2, 5)
    assert len(bins(entry.path, entry.settings)) >= 4


def test_the_cap_ends_a_recording_and_keeps_it(tmp_path, port, radarhar):
    record = radarhar("record", tmp_path / "mine", "--free", "--port", port, "--max-mb", 0.1)
    assert record.wait() == 1
    assert "cap of 0.1 MB" in record.output
    assert len(bins(read_index(tmp_path / "mine")[0].path)) >= 30


def test_a_gap_and_a_narrow_band_survive_the_file(tmp_path):
    noise = np.random.default_rng(0).integers(-99_999, 99_999, (5000, 2))
    for name, band in (("wide.wav", None), ("narrow.wav", Band(3.0))):
        writer = open_writer(tmp_path / name, RadarSettings(), band, simulated=False)
        for chunk in (noise, Gap(2), noise):
            writer.append([chunk])
        seen = [event.activity is not None for event in bins(tmp_path / name)]
        assert (seen[5], seen[15], seen[25]) == (True, False, True)
    assert next(open_recording(tmp_path / name).chunks()).top_speed_mps == pytest.approx(3, 0.01)
