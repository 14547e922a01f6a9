import gzip
import re

import numpy as np
import pytest
import soundfile

from radarhar.errors import RecordingError
from radarhar.frontend.doppler import SPEEDS_MPS, DopplerFrontEnd
from radarhar.recordings import open_recording
from radarhar.settings import RadarSettings
from signals import noise, tone

CODES = np.rint(200 * tone(0.6, 1.5) + noise(0.6, level=8)).astype(int)
CLEAN = "time_s,i,q\n" + "".join(f"{n / 2500:.4f},{i}.5,{q}\n" for n, (i, q) in enumerate(CODES))


def features(path, **settings):
    front_end = DopplerFrontEnd()
    parts = [front_end.process(c) for c in open_recording(path, RadarSettings(**settings)).chunks()]
    return np.concatenate([p.values for p in parts]), np.concatenate([p.seen for p in parts])


def strongest_mps(path, **settings):
    return SPEEDS_MPS[features(path, **settings)[0][0].mean(axis=0).argmax()]


def saved(tmp_path, content, name="a.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_every_wav_sample_format_reads_alike(tmp_path, subtype):
    soundfile.write(tmp_path / "A.WAV", CODES / 256, 2500, subtype, format="WAV")
    assert strongest_mps(tmp_path / "A.WAV") == pytest.approx(1.5, abs=0.07)
    assert strongest_mps(tmp_path / "A.WAV", invert=True) == pytest.approx(-1.5, abs=0.07)


@pytest.mark.parametrize("scale", [1e-9, 1e6])
def test_a_float_wav_may_have_any_scale(tmp_path, scale):
    soundfile.write(tmp_path / "a.wav", CODES * scale, 2500, "FLOAT")
    assert strongest_mps(tmp_path / "a.wav") == pytest.approx(1.5, abs=0.07)


@pytest.mark.parametrize(
    ("riff", "data"), [(0, 0), (8, 0), (436, 400), (36, 0), (2**32 - 1, 2**32 - 1)]
)
def test_a_wav_whose_header_was_never_finished_reads_whole(tmp_path, riff, data):
    soundfile.write(tmp_path / "a.wav", CODES / 256, 2500, "PCM_16")
    raw = (tmp_path / "a.wav").read_bytes()
    raw = raw[:4] + riff.to_bytes(4, "little") + raw[8:40] + data.to_bytes(4, "little") + raw[44:]
    assert np.array_equal(
        features(saved(tmp_path, raw, "b.wav"))[0], features(tmp_path / "a.wav")[0]
    )


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", ").upper(),
        lambda text: "Hall radar, first day\n\n" + text.replace("\n", "\n\n,,\n", 5),
        lambda text: text.replace("time_s,i,q", "Time (s),I,Q"),
        lambda text: re.sub(r"(.+),(.+),(.+)", r'"\3",note,"\1","\2"', text),
    ],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(tmp_path, vary):
    assert np.array_equal(
        features(saved(tmp_path, vary(CLEAN), "b.csv"))[0], features(saved(tmp_path, CLEAN))[0]
    )


def test_a_gzipped_csv_reads(tmp_path):
    path = saved(tmp_path, gzip.compress(CLEAN.encode()), "a.csv.gz")
    assert strongest_mps(path) == pytest.approx(1.5, abs=0.07)


def test_an_odd_rate_keeps_the_clock(tmp_path):
    rows = "".join(f"{n / 100.44:.4f},{n % 7},{n % 11}\n" for n in range(100_440))
    assert len(features(saved(tmp_path, "time_s,i,q\n" + rows))[1]) == pytest.approx(5000, abs=1)


def test_a_hole_in_a_csv_is_unseen_time(tmp_path):
    later = "".join(f"{1.6 + n / 2500:.4f},{i},{q}\n" for n, (i, q) in enumerate(CODES))
    seen = features(saved(tmp_path, CLEAN + later))[1]
    assert seen.tolist() == [True] * 3 + [False] * 5 + [True] * 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", b"", "the file is empty"),
        ("a.wav", b"RIFF" + bytes(99), "not a readable WAV"),
        ("a.mp4", b"x", "not a kind of recording"),
        ("a.npz", b"x", "not a spectrogram"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:900], "ended before"),
        ("a.csv", "time_s,i,q\n", "no samples"),
        ("a.csv", "t,left,right\n0,1,2\n", "no header with the columns time_s"),
        ("a.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("a.csv", CLEAN + "0.7,abc,1\n", "line 1502: i is 'abc'"),
        ("a.csv", CLEAN + ",1,1\n", "line 1502: the row has no time_s"),
        ("a.csv", CLEAN + "0.1,1,1\n", "goes backwards"),
        ("a.csv", CLEAN + "0,7,1,5,1,5\n", "more cells than the header"),
        ("a.csv", "time_s,i,q\n0,1,2\n1,3,4\n2,5,6\n", "Is time in seconds"),
        ("a.csv", "x" * 20_000, "longer than"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_its_name_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(RecordingError, match=f"{name}.*{cause}"):
        features(saved(tmp_path, content, name))


def test_a_wav_with_samples_that_are_not_numbers_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full((900, 2), np.nan), 2500, "FLOAT")
    with pytest.raises(RecordingError, match="not finite"):
        features(tmp_path / "a.wav")


@pytest.mark.parametrize("order", [1, -1])
def test_a_spectrogram_plays_with_its_speeds_and_level(tmp_path, order):
    speeds = np.linspace(-4, 4, 41)[::order]
    power_db = np.tile(np.where(np.abs(speeds + 2) < 0.1, 30, 0), (50, 1))
    np.savez(tmp_path / "a.npz", power_db=power_db, time_s=np.arange(50) / 10, velocity_mps=speeds)
    values, seen = features(tmp_path / "a.npz")
    assert len(seen) == 24
    assert strongest_mps(tmp_path / "a.npz") == pytest.approx(-2, abs=0.13)
    assert values[:3].mean(axis=(0, 1)).max() / 2 == pytest.approx(31, abs=4)
