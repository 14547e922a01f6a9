"""Everyday episodes of the parametric body. Each starts and ends standing.

Angles and times are round figures for a healthy adult, varied widely at each call.
"""

from radarhar.simulator.body import UPRIGHT, Actor


def gesture(actor: Actor) -> None:
    """Waving, reaching, drinking, shifting: in whatever posture the body has."""
    rng, u = actor.rng, actor.rng.uniform
    before = {name: actor[name] for name in UPRIGHT}
    arm, elbow, spread = (f"{part}_{rng.choice(['l', 'r'])}" for part in ("arm", "elbow", "spread"))
    kind = rng.integers(4)
    if kind == 0:
        actor.move("other", 0.7, **{arm: u(40, 130), elbow: u(30, 90)})
        swung, size, seconds = rng.choice([arm, elbow, spread]), u(12, 45), u(0.3, 0.9)
        middle = actor[swung]
        for stroke in range(rng.integers(3, 12)):
            actor.move("other", seconds, **{swung: middle + size * (-1) ** stroke})
    elif kind == 1:
        actor.move("other", 0.9, spine=actor["spine"] + u(0, 22), **{arm: u(40, 150), elbow: 10})
        actor.move("other", 1.0, spine=before["spine"], nod=u(-20, 5), **{arm: 30, elbow: 130})
        actor.rest(u(0.1, 0.8), "other")
    else:
        for _ in range(rng.integers(1, 5)):
            actor.move(
                "other",
                u(0.5, 1.4),
                spine=before["spine"] + u(-8, 18),
                side=u(-10, 10),
                twist=u(-25, 25),
                nod=u(-15, 25),
                arm=u(0, 70),
                elbow=u(10, 110),
            )
    actor.move("other", u(0.6, 1.2), **before)


def linger(actor: Actor, seconds: float) -> None:
    """Keep the posture, with a gesture now and then."""
    while seconds > 0:
        actor.rest(pause_s := min(seconds, actor.rng.uniform(1, 12)))
        seconds -= pause_s + 3
        if seconds > -3 and actor.rng.random() < 0.6:
            gesture(actor)


def chore(actor: Actor) -> None:
    """Work on one's feet: wiping, sweeping, turning between a shelf and a table."""
    u = actor.rng.uniform
    seconds, size = u(0.5, 1.3), u(0.4, 1)
    for _ in range(actor.rng.integers(3, 10)):
        knee = u(0, 25) * size
        actor.move(
            "other",
            seconds,
            yaw=actor["yaw"] + u(-50, 50) * size,
            ahead=actor["ahead"] + u(-0.1, 0.1),
            aside=actor["aside"] + u(-0.1, 0.1),
            spine=u(0, 35) * size,
            twist=u(-35, 35) * size,
            hip=knee / 2,
            knee=knee,
            arm_l=u(0, 110) * size,
            arm_r=u(0, 140) * size,
            spread=u(0, 40),
            elbow=u(10, 90),
        )
    actor.move("other", 0.9, **UPRIGHT)


def bend(actor: Actor) -> None:
    u = actor.rng.uniform
    knee = u(10, 85)
    actor.move("bend", u(0.9, 1.6), spine=u(55, 105), hip=knee * 0.6 + 12, knee=knee, arm=u(5, 40))
    actor.rest(u(0, 0.8), "bend")
    if actor.rng.random() < 0.2:  # tying a shoe
        for _ in range(actor.rng.integers(2, 7)):
            actor.move("bend", 0.6, arm=u(0, 40), elbow=u(10, 50))
    actor.move("bend", u(0.9, 1.6), **UPRIGHT)


def squat(actor: Actor, stay_s: float) -> None:
    u = actor.rng.uniform
    depth = u(0.7, 1.15)
    actor.move(
        "squat", u(0.9, 1.6), hip=92 * depth, knee=122 * depth, spine=u(15, 45), arm=u(10, 85)
    )
    linger(actor, stay_s)
    actor.rest(0, "stand_up")
    actor.move("stand_up", u(0.9, 1.6), **UPRIGHT)


def jump(actor: Actor) -> None:
    u = actor.rng.uniform
    height_m, reach_m = u(0.06, 0.35), u(0, 0.6) * (actor.rng.random() < 0.3)
    flight_s, dip = (2 * height_m / 9.81) ** 0.5, 25 + 130 * height_m
    crouch = {"hip": 0.6 * dip, "knee": dip, "spine": 0.4 * dip, "arm": -20}
    actor.move("jump", 0.5 * actor.person.pace, **crouch)
    for _ in range(actor.rng.integers(1, 7)):
        actor.rest(0.08, "jump")
        actor.drop("jump", 0.22, hip=0, knee=0, spine=5, arm=u(10, 110))
        ahead = actor["ahead"] + reach_m
        actor.move("jump", 1.4 * flight_s * actor.person.pace, lift=height_m, ahead=ahead)
        actor.drop("jump", flight_s, lift=0)
        actor.move("jump", 0.3 * actor.person.pace, **crouch)
    actor.move("jump", 0.5, **UPRIGHT)


def sit_down(actor: Actor) -> None:
    u = actor.rng.uniform
    seat = u(72, 100)
    actor.move("sit_down", u(0.8, 1.2), spine=u(20, 50), hip=30, knee=42, arm=u(-20, 40))
    if actor.rng.random() < 0.25:  # hard, as into a sofa, which cushions it
        seconds = u(0.5, 0.75) * actor.person.pace
        actor.move("sit_down", seconds, hip=seat, knee=u(75, 100), spine=u(5, 30))
    else:
        actor.move("sit_down", u(0.9, 1.3), hip=seat, knee=u(80, 105))
    actor.move("sit_down", u(0.6, 1.2), spine=u(-28, 8), arm=20, elbow=60)


def stand_up(actor: Actor) -> None:
    u = actor.rng.uniform
    actor.move("stand_up", u(0.7, 1.1), spine=u(30, 55), arm=u(-10, 45), pitch=0, roll=0, lift=0)
    actor.move("stand_up", u(0.9, 1.3), hip=0, knee=0)
    actor.move("stand_up", u(0.6, 1.0), **UPRIGHT)


def sit(actor: Actor, stay_s: float) -> None:
    sit_down(actor)
    linger(actor, stay_s)
    stand_up(actor)


def stir(actor: Actor) -> None:
    """Struggling or turning over while lying."""
    u = actor.rng.uniform
    for _ in range(actor.rng.integers(1, 6)):
        actor.move(
            "other",
            u(0.9, 1.9),
            roll=actor["roll"] + u(-25, 25) * (abs(actor["pitch"]) < 45) * 0.3,
            twist=u(-45, 45),
            spine=u(0, 30),
            hip_l=u(0, 55),
            hip_r=u(0, 55),
            knee=u(10, 95),
            arm=u(0, 110),
            elbow=u(10, 110),
        )


def lie_about(actor: Actor, seconds: float) -> None:
    while seconds > 0:
        actor.rest(pause_s := min(seconds, actor.rng.uniform(0.5, 14)))
        seconds -= pause_s + 2
        if seconds > -2 and actor.rng.random() < 0.6:
            stir(actor)


def go_to_bed(actor: Actor) -> None:
    u = actor.rng.uniform
    sit_down(actor)
    actor.rest(u(0, 2))
    lean = {"pitch": -85.0} if actor.rng.random() < 0.5 else {"roll": actor.rng.choice([-85, 85])}
    actor.move(
        "other", u(1.5, 2.8), lift=u(0.4, 0.6), hip=u(10, 45), knee=u(15, 60), spine=5, **lean
    )
    actor.move("other", 1.2, arm=u(0, 60), twist=u(-20, 20), ahead=actor["ahead"] + u(-0.2, 0.2))


def lie_in_bed(actor: Actor, stay_s: float) -> None:
    go_to_bed(actor)
    lie_about(actor, stay_s)
    actor.move(
        "other", actor.rng.uniform(1.5, 2.6), pitch=0, roll=0, lift=0, hip=85, knee=90, spine=15
    )
    actor.rest(actor.rng.uniform(0, 2))
    stand_up(actor)


def lie_on_floor(actor: Actor, stay_s: float) -> None:
    """On purpose, by way of the knees."""
    u = actor.rng.uniform
    actor.move("squat", 1.6, hip=95, knee=130, spine=u(30, 60), arm=35)
    actor.rest(u(0, 0.6), "other")
    actor.move("other", 1.5, pitch=-25, hip=95, knee=80, spine=45, arm=-30)
    actor.move("other", u(1.8, 2.8), pitch=-88, hip=u(5, 40), knee=u(10, 70), spine=5, arm=10)
    lie_about(actor, stay_s)
    get_up(actor)


def crawl(actor: Actor) -> None:
    u = actor.rng.uniform
    _to_all_fours(actor)
    for step in range(actor.rng.integers(4, 12)):
        swing = 18 * (-1) ** step
        actor.move(
            "other",
            u(0.7, 1.0),
            ahead=actor["ahead"] + u(0.1, 0.25),
            hip_l=10 + swing,
            hip_r=10 - swing,
            arm_l=10 - swing,
            arm_r=10 + swing,
        )


def _to_all_fours(actor: Actor) -> None:
    actor.move("other", 1.3, hip=60, knee=100, twist=actor.rng.uniform(-40, 40), arm=50)
    actor.move("other", 2.4, pitch=0, roll=0, twist=0, hip=10, knee=100, spine=80, arm=10, elbow=10)


def get_up(actor: Actor) -> None:
    """From the floor."""
    u = actor.rng.uniform
    _to_all_fours(actor)
    actor.rest(u(0, 1), "other")
    actor.move("stand_up", 1.2, hip_l=85, knee_l=100, spine=u(40, 70))
    actor.move("stand_up", 1.4, hip=25, knee=35, spine=u(25, 60))
    actor.move("stand_up", 1.0, **UPRIGHT)
