"""A scene's labels in the activities of a radar that sees height, read from the joints."""

import dataclasses

import numpy as np

from radarhar.simulator.motion import JOINTS, L_ANKLE, L_HIP, NECK, PELVIS, R_ANKLE, R_HIP, Motion

ACTIVITIES = ("walk", "run", "stand", "sit", "lie", "fall", "other", "empty")
UPRIGHT_DEG, FLAT_DEG = 40, 58  # of the trunk from the vertical
STANDING, SEATED = 0.85, (0.3, 0.75)  # the hips' height over the ankles, in leg lengths
LYING_M = 0.33  # the hips and neck rise no more than this over the ankles
SQUATTING = 0.52  # from hip to ankle, in leg lengths
_KNEES = [JOINTS.index("l_knee"), JOINTS.index("r_knee")]


def with_postures(motion: Motion) -> Motion:
    """Someone who gestures or shifts keeps their posture. Changing it is `other`."""
    if not motion.position_m.size:
        return motion
    joints = motion.position_m
    hips, knees, ankles = (joints[:, pair] for pair in ([L_HIP, R_HIP], _KNEES, [L_ANKLE, R_ANKLE]))
    leg_m = (np.linalg.norm(hips - knees, axis=2) + np.linalg.norm(knees - ankles, axis=2)).mean()
    trunk = joints[:, NECK] - joints[:, PELVIS]
    lean_deg = np.degrees(np.arctan2(np.hypot(trunk[:, 0], trunk[:, 1]), trunk[:, 2]))
    feet_m = ankles[..., 2].min(axis=1)
    rise = (hips[..., 2].mean(axis=1) - feet_m) / leg_m
    folded = np.linalg.norm(hips - ankles, axis=2).mean(axis=1) < SQUATTING * leg_m
    level = joints[:, [NECK, PELVIS], 2].max(axis=1) - feet_m < LYING_M + 0.1
    upright = np.isin(motion.activity, ("still", "other")) & (lean_deg < UPRIGHT_DEG)
    kept = np.isin(motion.activity, ("walk", "run", "fall"))
    postures = {
        "lie": (lean_deg > FLAT_DEG) & level & (rise * leg_m < LYING_M),
        "stand": upright & (rise > STANDING),
        "sit": upright & (rise > SEATED[0]) & (rise < SEATED[1]) & ~folded,
    }
    posture = np.select(list(postures.values()), list(postures), "other")
    return dataclasses.replace(motion, activity=np.where(kept, motion.activity, posture))
