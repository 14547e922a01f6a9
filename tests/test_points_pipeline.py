"""Simulated rooms through the shipped point-cloud model."""

import dataclasses
import json
import struct

import numpy as np
import pytest

from radarhar import Frame, Model, Pipeline, RadarharError
from radarhar.drivers.ti_decoder import TiDecoder
from radarhar.recordings.points import write_points_csv
from radarhar.simulator import episodes, falls, scenes
from radarhar.simulator.body import Actor
from radarhar.simulator.point_board import Board
from radarhar.simulator.points import PointSite
from radarhar.ti_config import BoardConfig
from support import wait_for
from support.points import blob, decide, frames, pacing, packet, scene, slump, spells, watch

BOARDS = {
    "tracking": PointSite(),
    "cluttered": PointSite(
        board=Board(
            static=True, leaks=True, speed_step_mps=0.12, top_speed_mps=0.97, lost_share=0.3
        ),
        furniture=20,
        mirrors=2,
    ),
    "no x or Doppler": PointSite(board=Board(has_x=False, has_doppler=False, at_rest=0.7)),
}


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def down(kind, seconds):
    def act(actor):
        falls.fall(actor, kind)
        actor.rest(seconds)

    return (act,)


def stages(found):
    return [fall.stage for fall in found]


def test_the_model_is_small_and_is_refused_for_another_radar():
    model = Model.shipped("points")
    assert model.path.stat().st_size < 500_000
    with pytest.raises(RadarharError, match="a points model cannot read doppler"):
        Pipeline(model=model)


@pytest.mark.parametrize("site", BOARDS.values(), ids=BOARDS)
def test_postures_and_a_fall(site, rng):
    motion = scene(rng, (episodes.sit, 8), (Actor.rest, 3), down("collapse", 15))
    bins, found = watch([motion], rng, site)
    assert {"walk", "stand", "sit", "fall"} <= set(spells(bins))
    assert (bins[-1].activity, stages(found)) == ("lie", ["suspected", "confirmed"])
    assert 0 < found[0].time_s - motion.impacts[0].time_s <= 2.5


@pytest.mark.parametrize("seed", [1, 3, 8, 9])  # in the last three, the heights drift upwards
def test_a_slump_is_an_alarm_within_a_minute_of_reaching_the_floor(seed):
    rng = np.random.default_rng(seed)
    motion = scene(rng, (slump, 70))
    _, found = watch([motion], rng)
    assert stages(found) == ["suspected", "confirmed"]
    assert found[1].time_s - motion.impacts[0].time_s < 63


def test_bending_sitting_down_and_going_to_bed_are_no_alarm(rng):
    acts = [(episodes.bend,), (episodes.sit, 2)] * 4 + [(episodes.lie_in_bed, 90)]
    assert watch([scene(rng, *acts)], rng, PointSite(mirrors=2))[1] == []


def test_a_second_person_does_not_hide_a_fall(rng):
    motion = scene(rng, down("collapse", 15), start=(1.2, 5), to=(1.2, 3))
    _, found = watch([motion, pacing(rng, motion.seconds + 1, x=-1.4)], rng)
    assert stages(found) == ["suspected", "confirmed"]


def test_a_fall_is_found_when_the_board_loses_and_renumbers_its_track(rng):
    site, motion = PointSite(), scene(rng, down("collapse", 15))
    decoder, sent, time_s = TiDecoder(BoardConfig(frame_s=site.board.frame_s)), [], 0.0
    for number, frame in enumerate(site.render([motion], rng)):
        to_impact_s, time_s = motion.impacts[0].time_s - time_s, time_s + frame.seconds
        track = struct.pack("<I27f", 1 if to_impact_s > 0.5 else 2, 0, 2.8, *[0] * 25)
        tlvs = [(1, frame.points[:, :4].astype("<f4").tobytes())]
        sent.append(packet(tlvs + [(1010, track)] * (not 0.3 < to_impact_s < 0.6), number=number))
    found = decide(decoder.feed(b"".join(sent)), site.settings)[1]
    assert stages(found) == ["suspected", "confirmed"]


def test_a_pet_and_a_fan_are_no_fall(rng):
    site = PointSite(pet=True, fan=True, mirrors=1)
    assert watch([scenes.nobody(120)], rng, site)[1] == []


def test_presence_holds_for_half_an_hour_of_keeping_almost_still(rng):
    site = PointSite()
    chunks = site.render(
        [scene(rng, (lambda actor: (episodes.sit_down(actor), actor.rest(10)),))], rng
    )
    silence = frames(20, lambda _: [], 0.2)
    bins, found = decide(chunks + (silence + chunks[-3:]) * 90, site.settings)
    assert bins[-1].time_s > 1800
    assert all(b.present for b in bins[10:])
    assert found == []


@pytest.mark.parametrize("left", ["point", "fan"])
@pytest.mark.parametrize("seconds", [300, pytest.param(3600, marks=pytest.mark.system)])
def test_presence_clears_when_only_a_jittering_point_or_a_fan_remains(left, seconds, rng):
    def room(t):
        rest = blob(rng, 1.8, 2, z=(0.9, 0.96), speed=0.07, count=1, width=0.02)
        if left == "fan":
            rest = blob(rng, 1.8, 2, z=(0.9, 1.05), count=3, width=0.04)
            rest[:, 3] = rng.uniform(-3, 3, 3)
        return [rest, blob(rng, -0.5, 2 + t, speed=1)] if t < 5 else [rest]

    bins, _ = decide(frames(seconds, room))
    assert bins[20].present
    assert not any(b.present for b in bins[250:])


def test_a_sleeper_whom_only_the_board_still_tracks_is_present():
    frame = Frame(np.zeros((0, 5)), 0.055, tracks=np.array([[0.0, 2, 0, 0, 0]]))
    assert {(b.activity, b.present) for b in decide([frame] * 100)[0]} == {("other", True)}


def test_a_height_that_is_out_by_04_m_still_gives_the_alarm(rng):
    site = dataclasses.replace(PointSite(), height_error_m=0.4)
    chunks = site.render([pacing(rng, 30)], rng) + site.render(
        [scene(rng, down("collapse", 15))], rng
    )
    assert stages(decide(chunks, site.settings)[1]) == ["suspected", "confirmed"]


@pytest.fixture
def visit(tmp_path, rng):
    """A recording of a walk and a fall, and its mounting as flags."""
    chunks = PointSite().render([scene(rng, down("collapse", 25))], rng)
    write_points_csv(tmp_path / "a.csv.gz", chunks, simulated=True)
    return tmp_path / "a.csv.gz", "--height-m", 1.8, "--tilt-deg", 10


def test_classify_labels_and_plots_a_file_and_asks_for_the_height(radarhar, visit, tmp_path):
    command = radarhar("classify", *visit, "--format", "jsonl", "--plot", tmp_path / "a.png")
    assert command.wait() == 0
    records = [json.loads(line) for line in command.output.splitlines() if line.startswith("{")]
    assert [r["stage"] for r in records if r["type"] == "fall"] == ["suspected", "confirmed"]
    assert all(record["simulated"] for record in records)
    assert (tmp_path / "a.png").stat().st_size > 10_000
    command = radarhar("classify", visit[0])
    assert command.wait() == 1
    assert "a.csv.gz: the radar's height" in command.output


def test_emulate_run_and_mosquitto(radarhar, broker, visit, tmp_path):
    heard, port = broker.subscribe(), tmp_path / "radar"
    radarhar("emulate", *visit, "--radar", "ti", "--link", port, "--speed", 5, "--loop")
    wait_for(port.exists)
    radarhar(
        "run", "--radar", "ti", "--port", port, "--broker", broker.url, "--name", "test", *visit[1:]
    )
    heard.wait("fall", "ON")
    for activity in ("walk", "lie"):
        heard.wait_seen("activity", activity)
