"""A BVH file, written out in full."""


def bvh(*frames):
    """A skeleton in centimetres with y up. Only the hips and the left thigh have channels."""

    def joint(name, offset, inside="End Site { OFFSET 0 0 0 }", channels=""):
        return f"JOINT rig:{name}\n{{ OFFSET {offset} {channels}\n{inside} }}\n"

    def limb(side, names, offsets, channels=""):
        end = joint(side + names[1], offsets[1], joint(side + names[2], offsets[1]))
        return joint(side + names[0], offsets[0], end, channels)

    arm, leg = ("Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot")
    upper = (
        joint("Head", "0 15 0")
        + limb("Left", arm, ("20 0 0", "0 -30 0"))
        + limb("Right", arm, ("-20 0 0", "0 -30 0"))
    )
    return (
        "HIERARCHY\nROOT Hips { OFFSET 0 0 0 CHANNELS 4 Xposition Yposition Zposition Yrotation\n"
        + joint("Neck", "0 50 0", upper)
        + limb("Left", leg, ("10 0 0", "0 -45 0"), "CHANNELS 2 Zrotation Xrotation")
        + limb("Right", leg, ("-10 0 0", "0 -45 0"))
        + f"}}\nMOTION\nFrames: {len(frames)}\nFrame Time: 0.02\n"
        + "\n".join(frames)
    )
