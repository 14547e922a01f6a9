"""Every kind of file, damaged at random: it is read, or refused with one of our own errors.

The serial parsers are fuzzed beside their drivers.
"""

import io
import json
import re

import numpy as np
import pytest
import soundfile

from radarhar import Model, RadarharError, RadarSettings, classify
from radarhar.drivers.ti_protocol import encode
from radarhar.recordings.dataset import Entry, read_index
from radarhar.service.config import load
from radarhar.simulator.mocap import load_libraries
from radarhar.ti_config import PROFILES, read_config
from radarhar_training.recipe import RECIPES, load_recipe
from signals import noise
from support.bvh import bvh
from support.points import blob

ROUNDS = 150
WILD = [b"", b"0", b"-1", b"nan", b"inf", b"1e308", b"-1e30", b"1e-320", b"9" * 40, b"\0", b"null"]
CLOUDS = [blob(np.random.default_rng(n), 0, 2, count=4).round(2) for n in range(8)]
MODELS = {sensor: Model.shipped(sensor) for sensor in ("doppler", "points")}


def damaged(content, rng):
    kind, at = rng.integers(5), rng.integers(rng.choice([min(80, len(content)), len(content)]))
    numbers = list(re.finditer(rb"-?[\d.]+", content[:20_000]))
    if kind < 2 and numbers:
        start, end = numbers[rng.integers(len(numbers))].span()
        return content[:start] + WILD[rng.integers(len(WILD))] + content[end:]
    if kind == 2:
        return content[:at] + content[at + rng.choice([1, 9, len(content)]) :]
    if kind == 3:
        return content[: at + rng.integers(60)] + content[at:]
    at = rng.choice([at, len(content) - 1 - at])
    return content[:at] + rng.bytes(1) + content[at + 1 :]


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def rows(header, values):
    return "\n".join([header, *(",".join(map(str, row)) for row in values)]).encode()


def cw(path):
    return list(classify(path, model=MODELS["doppler"]))


def points(path):
    return list(classify(path, model=MODELS["points"], radar=RadarSettings(height_m=1)))


def labels(path):
    return Entry(path=path.with_name("a.wav")).spans()


def mocap(path):
    path.with_name("index.csv").write_text(f"file,activity\n{path.name},squat\n{path.name},walk")
    return load_libraries(path.parent)


LOG = {
    "cfg": ["sensorPosition 2 0 30", "frameCfg 0 2 16 0 55 1 0"],
    "demo": "3D People Tracking",
    "data": [
        {"timestamp": 55 * n, "frameData": {"pointCloud": c.tolist(), "trackData": [[1] * 9]}}
        for n, c in enumerate(CLOUDS)
    ],
}
FILES = {
    "a.wav": (cw, written(lambda f: soundfile.write(f, noise(0.3) / 1e3, 2500, format="WAV"))),
    "a.csv": (cw, rows("time_s,i,q", ([n / 1000, *iq] for n, iq in enumerate(noise(0.1))))),
    "a.npz": (
        cw,
        written(
            lambda f: np.savez(f, power_db=np.ones((3, 3)), time_s=range(3), velocity_mps=range(3))
        ),
    ),
    "points.csv": (
        points,
        rows(
            "time_s,x_m,y_m,z_m,doppler_mps,snr_db",
            ([n / 10, *point] for n, cloud in enumerate(CLOUDS) for point in cloud),
        ),
    ),
    "a.dat": (points, b"".join(encode(n, cloud, n / 10) for n, cloud in enumerate(CLOUDS))),
    "replay_1.json": (points, json.dumps(LOG).encode()),
    "index.csv": (
        lambda path: read_index(path.parent),
        b"file,subject,activity,carrier_ghz,height_m,invert,cfg\na.wav,1,walk,10.5,2,no,a.cfg\n",
    ),
    "a.wav.labels.csv": (labels, b"start_s,end_s,activity\n0,1.5,walk\n1.5,4,fall\n"),
    "a.cfg": (
        lambda path: read_config(str(path)).mount(RadarSettings()),
        (PROFILES / "iwr6843.cfg").read_bytes(),
    ),
    "config.toml": (
        load,
        b'name = "a1"\nbroker = "mqtt://127.0.0.1:1883"\nhttp = "127.0.0.1:80"\nled_pin = 4\n'
        b"pause_min = 5\nheight_m = 2.0\nbeds = [[0, 1, 2, 3]]\nmodel = 'a1.tflite'\n",
    ),
    "recipe.toml": (lambda path: load_recipe(str(path)), (RECIPES / "small.toml").read_bytes()),
    "a.bvh": (mocap, bvh(*(f"0 95 {n} 0 0 {-n}" for n in range(20))).encode()),
    "a.tflite": (Model, MODELS["points"].path.read_bytes()),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    (read, content), path, rng = FILES[name], tmp_path / name, np.random.default_rng(0)
    path.write_bytes(content)
    assert read(path)
    refused = 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, rng))
        try:
            read(path)
        except RadarharError:
            refused += 1
    assert refused
