import json

import numpy as np
import pytest

from radarhar.drivers.ti_protocol import encode
from radarhar.errors import RecordingError
from radarhar.recordings import open_recording, tables
from radarhar.recordings.dataset import read_index
from radarhar.recordings.points import write_points_csv
from radarhar.stream import Frame, Gap

CLEAN = (
    "time_s,x_m,y_m,z_m,doppler_mps,snr_db\n0,1,2.5,0.5,-1,9\n0,,3,1,,8\n0.1,,,,,\n0.2,0,1,0,0,7\n"
)


def read(path, text):
    path.write_text(text, "utf-8")
    return plain(open_recording(path).chunks())


def plain(chunks):
    return [
        (
            round(c.seconds, 4),
            np.nan_to_num(c.points, nan=99).tolist() if isinstance(c, Frame) else None,
        )
        for c in chunks
    ]


def test_rows_of_one_time_are_a_frame_and_blanks_were_not_measured(tmp_path):
    expected = [[[1, 2.5, 0.5, -1, 9], [99, 3, 1, 99, 8]], [], [[0, 1, 0, 0, 7]]]
    assert read(tmp_path / "a.csv", CLEAN) == [(0.1, points) for points in expected]
    assert open_recording(tmp_path / "a.csv").sensor == "points"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy room\n\n" + CLEAN.upper().replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("0.1,,,,,", "0.1").replace(",", "\t"),
        "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.split()),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(text, tmp_path):
    assert read(tmp_path / "a.csv", text) == read(tmp_path / "b.csv", CLEAN)


@pytest.mark.parametrize("block_chars", [1, 30, 70])
def test_a_frame_may_span_blocks(block_chars, tmp_path, monkeypatch):
    whole = read(tmp_path / "a.csv", CLEAN)
    monkeypatch.setattr(tables, "BLOCK_CHARS", block_chars)
    assert read(tmp_path / "a.csv", CLEAN) == whole


def test_what_is_written_is_read_back_with_its_gaps_and_its_mark(tmp_path):
    frame = Frame(np.array([[1, 2, np.nan, 0.5, 9]]), 0.05)
    chunks = [frame, frame, Frame(np.zeros((0, 5)), 0.05), Gap(3), frame]
    write_points_csv(tmp_path / "a.csv.gz", chunks, simulated=True)
    recording = open_recording(tmp_path / "a.csv.gz")
    assert plain(recording.chunks()) == plain(chunks)
    assert recording.simulated


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "time_s,y_m\n", "no frames"),
        ("a.csv", "time_s,y_m\n1,1\n0,1\n", "backwards"),
        ("a.csv", "time_s,y_m\n,1\n", "no time_s"),
        ("a.csv", "time_s,x_m\n0,1\n", "y_m"),
        ("a.csv", "time_s,y_m\n" + "".join(f"{n}00,1\n" for n in range(30)), "in seconds"),
        ("a.csv", "time_s,y_m\n0,250\n", "in metres"),
        ("a.dat", "not a capture", "no whole frame"),
        ("a.json", "[1, 2]", "not a log"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(name, text, cause, tmp_path):
    with pytest.raises(RecordingError, match=f"{name}.*{cause}"):
        read(tmp_path / name, text)


def test_a_capture_takes_its_period_and_mounting_from_the_cfg_in_its_index(tmp_path):
    (tmp_path / "a.dat").write_bytes(
        b"".join(encode(n, np.ones((1, 5)), n) for n in (1, 2, 3))[:-9]
    )
    (tmp_path / "a.cfg").write_text("frameCfg 0 2 16 0 40 1 0\nsensorPosition 2 0 15\n")
    (tmp_path / "index.csv").write_text("file,cfg,tilt_deg\na.dat,a.cfg,5\n")
    (entry,) = read_index(tmp_path)
    recording = open_recording(entry.path, entry.settings)
    assert (recording.settings.height_m, recording.settings.tilt_deg) == (2, 5)
    assert [chunk.seconds for chunk in recording.chunks()] == [0.04, 0.04]


def test_a_visualizer_log_has_only_its_last_frame_in_the_sensors_axes(tmp_path):
    in_room, as_sent = [0, 3**0.5, 1, 0.5, 100, 0, 255], [0, 2, 0, 0.5, 100, np.nan, 255]
    data = [
        {"timestamp": 1.7e12 + 55 * n, "frameData": {"pointCloud": [point]}}
        for n, point in enumerate([in_room, in_room, as_sent])
    ]
    log = {
        "cfg": ["sensorPosition 2 0 30\n", "sensorStart"],
        "demo": "3D People Tracking",
        "data": data,
    }
    (tmp_path / "replay_1.json").write_text(json.dumps(log))
    recording = open_recording(tmp_path / "replay_1.json")
    assert (recording.settings.height_m, recording.settings.tilt_deg) == (2, 30)
    points = np.concatenate([frame.points for frame in recording.chunks()])
    np.testing.assert_allclose(points, [[0, 2, 0, 0.5, 20]] * 3, atol=1e-9)
