import dataclasses
import grp
import os
import pwd
from types import SimpleNamespace

import numpy as np
import pytest

from radarhar.doctor import Verdict, boards, capture, doppler, points
from radarhar.drivers import Counters
from radarhar.settings import RadarSettings
from radarhar.simulator.points import PointSite
from radarhar.stream import RATE_HZ, Frame
from support.cw_boards import simulated_approach, simulated_walk, tone

NOISE = np.random.default_rng(0).normal(0, 0.003, (3 * RATE_HZ, 2))


def stream(iq):
    return [np.rint(iq * 2**22).astype(np.int32)]


def captured(iq=NOISE, pace=1.0, **counts):
    counters = Counters(**{"frames": 100, "samples": 1000} | counts)
    return capture.Capture(chunks=stream(iq), pace=pace, counters=counters, problem=None)


def complaints(findings):
    """By topic. Each must say what to do."""
    found = {one.topic: one for one in findings if one.verdict is not Verdict.OK}
    assert all(one.advice for one in found.values())
    return {topic: f"{one.verdict} {one.text} {one.advice}" for topic, one in found.items()}


def cw_complaints(taken, **settings):
    signal = doppler.check_signal(taken, "sampler", RadarSettings(**settings))
    return complaints([*capture.check_link(taken), *signal])


def test_a_good_signal_has_no_complaint():
    assert cw_complaints(captured()) == {}


@pytest.mark.parametrize(
    ("taken", "topic", "words"),
    [
        (captured(pace=0.5), "data rate", "FAIL 1,250 Hz: 50%"),
        (captured(lost_frames=2, bad_frames=1), "link", "warn 2% of the frames lost; 1 damaged"),
        (captured(lost_frames=100), "link", "FAIL 50%"),
        (captured(clipped_samples=20), "clipping", "warn 2.0%"),
        (captured(clipped_samples=500), "clipping", "FAIL 50.0%"),
        (captured(0 * NOISE), "noise", "FAIL the signal is flat"),
        (captured(30 * NOISE), "noise", "I -21 dB and Q -21 dB of full scale Lower the gain"),
        (captured(NOISE / 6), "noise", "converter's own noise"),
        (captured(NOISE * [1, 0]), "noise", "One channel is silent"),
        (captured(NOISE + 0.01 * tone(100.2, 3)[:, :1]), "hum", "line at 100 Hz"),
        (captured(NOISE + 0.01 * tone(60, 3)[:, :1]), "hum", "line at 60 Hz"),
    ],
)
def test_each_fault_of_a_cw_signal_is_named_alone(taken, topic, words):
    found = cw_complaints(taken)
    assert list(found) == [topic]
    assert words in found[topic]


def test_hum_is_named_at_its_true_frequency_on_another_carrier():
    taken = captured(NOISE + 0.01 * tone(50 * 24.125 / 10.525, 3)[:, :1])
    assert "line at 50 Hz" in cw_complaints(taken, carrier_ghz=10.525)["hum"]


@pytest.mark.parametrize(
    ("make", "invert", "words"),
    [
        (simulated_approach, False, None),
        (
            lambda: simulated_approach()[:, ::-1],
            False,
            "FAIL a walk towards the radar reads as away",
        ),
        (lambda: simulated_approach()[:, ::-1], True, "invert = false"),
        (lambda: simulated_approach()[:, [0, 0]], False, "mono"),
        (simulated_walk, False, "both ways"),
        (lambda: NOISE, False, "nobody was seen"),
    ],
)
def test_a_simulated_walk_settles_the_sign(make, invert, words):
    before, walk = stream(make()[:RATE_HZ]), stream(make()[RATE_HZ:])
    found = complaints([doppler.check_direction(before, walk, RadarSettings(invert=invert))])
    assert words in found["walk"] if words else not found


def suggested(text):
    return float(text.rpartition("= ")[2])


def test_a_right_mounting_has_no_complaint(pacing):
    assert complaints(points.check_mounting(pacing, PointSite().settings)) == {}


@pytest.mark.parametrize("height_m", [None, 1.1, 2.5])
def test_a_missing_or_wrong_height_gets_an_estimate(pacing, height_m):
    radar = dataclasses.replace(PointSite().settings, height_m=height_m)
    found = complaints(points.check_mounting(pacing, radar))
    assert list(found) == ["height"]
    assert suggested(found["height"]) == pytest.approx(1.8, abs=0.25)


def test_a_wrong_tilt_gets_an_estimate(pacing):
    found = complaints(points.check_mounting(pacing, RadarSettings(height_m=1.8, tilt_deg=28)))
    assert suggested(found["tilt"]) == pytest.approx(10, abs=5)


def test_an_empty_room_settles_no_mounting():
    frames = [Frame(np.zeros((0, 5)), 0.1)] * 100
    assert (
        "too little walking" in complaints(points.check_mounting(frames, RadarSettings()))["walk"]
    )


def test_boards_are_told_by_their_usb_ids(monkeypatch):
    ports = [
        ("ttyACM0", 0x0451, 0xBEF3, "1-1:1.0"),
        ("ttyACM1", 0x0451, 0xBEF3, "1-1:1.3"),
        ("ttyAMA0", None, None, None),
        ("ttyUSB0", 0x1A86, 0x7523, "1-2"),
        ("ttyUSB1", 0x1234, 0x5678, "1-3"),
    ]
    listed = [
        SimpleNamespace(device=device, vid=vid, pid=pid, location=location, description="a modem")
        for device, vid, pid, location in ports
    ]
    cards = [{"name": name, "max_input_channels": 1} for name in ("USB (hw:1,0)", "default")]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: listed)
    monkeypatch.setattr("radarhar.drivers.soundcard.inputs", lambda: cards)
    assert list(map(str, boards.find())) == [
        "ttyACM0: a TI board, its command port (radar: ti)",
        "ttyACM1: a TI board, its data port (radar: ti)",
        "ttyUSB0: a USB bridge, as on a Nano or a K-LD7's cable (radar: sampler or kld7)",
        "ttyUSB1: a modem (radar: unknown)",
        "USB (hw:1,0): a mono sound card (radar: soundcard)",
    ]


def test_the_services_user_is_checked_as_well_as_ours(tmp_path, monkeypatch):
    monkeypatch.setattr(boards, "SERVICE_USER", pwd.getpwnam("nobody").pw_name)
    port = tmp_path / "port"
    port.touch()
    port.chmod(0o660)
    if not os.geteuid():
        os.chown(port, 0, grp.getgrnam("dialout").gr_gid)
    found = complaints(boards.check_permission(str(port)))
    assert "nobody may not use" in found["permission"]
    assert f"usermod -aG {port.group()} nobody" in found["permission"]
    port.chmod(0o666)
    assert complaints(boards.check_permission(str(port))) == {}
