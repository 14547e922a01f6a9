import numpy as np
import pytest

from radarhar.errors import RecordingError
from radarhar.simulator import episodes
from radarhar.simulator.body import Actor, Person
from radarhar.simulator.bvh import read_bvh
from radarhar.simulator.gait import Gait
from radarhar.simulator.mocap import load_libraries
from radarhar.simulator.motion import JOINTS
from radarhar.simulator.stage import Floor, Stage
from support.bvh import bvh


def test_a_bvh_file_gives_its_joints_with_z_up(tmp_path):
    (tmp_path / "a.bvh").write_text(bvh("0 95 0 0 0 0", "0 95 7 0 0 -90", "0 95 0 90 90 -90"))
    position, rate_hz = read_bvh(tmp_path / "a.bvh")
    ankle = position[:, JOINTS.index("l_ankle")]
    assert rate_hz == 50
    assert position[0, JOINTS.index("head")] == pytest.approx([0, 0, 160])
    assert ankle == pytest.approx(np.array([[0, 10, 5], [97, 10, 95], [-10, 90, 95]]), abs=1e-9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("HIERARCHY", "no MOTION section"),
        (bvh("0 95 0 0 0 0").replace("LeftHand", "Claw"), "no joint is named like 'lefthand'"),
        (bvh("0 95 0 0 0"), "not a readable BVH"),
        (bvh("0 95 0 0 0 0").replace("Yrotation", "Wrotation"), "not a readable BVH"),
    ],
    ids=["no motion", "no hand", "short row", "odd channel"],
)
def test_a_bad_bvh_file_is_refused(tmp_path, text, cause):
    (tmp_path / "a.bvh").write_text(text)
    with pytest.raises(RecordingError, match=cause):
        read_bvh(tmp_path / "a.bvh")


@pytest.fixture
def captured(tmp_path):
    """The parametric body's walk and squat, saved as if they were motion capture."""
    rng = np.random.default_rng(0)
    stage = Stage(Person(), Floor(), rng, start_m=np.array([0, 9.0]))
    stage.go(gait := Gait.parametric("walk", stage.person, rng), np.array([0, 1.0]))
    episodes.squat(actor := Actor(Person(), rng), 0)
    clips = {"walk": stage.motion().position_m[100:300], "squat": actor.motion().position_m}
    for name, position in clips.items():
        np.savez(tmp_path / name, position_m=position, rate_hz=50, joints=JOINTS)
    (tmp_path / "index.csv").write_text(
        "file,subject,activity\nwalk.npz,a,walk\nsquat.npz,a,squat\n"
    )
    return gait, load_libraries(tmp_path)["a"]


def test_a_captured_walk_gives_its_stride(captured):
    gait, library = captured
    found = library.gaits["walk"][0]
    assert found.speed_mps == pytest.approx(gait.speed_mps, rel=0.15)
    assert found.period_s == pytest.approx(gait.period_s, rel=0.15)


def test_a_captured_squat_is_labelled_down_still_and_up(captured):
    motion = captured[1].episode("squat", Person(), np.random.default_rng(0), stay_s=4)
    spans = [span for span in motion.spans() if span.end_s - span.start_s > 0.45]
    assert [span.activity for span in spans] == ["squat", "still", "stand_up"]
