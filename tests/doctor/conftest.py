import numpy as np
import pytest

from radarhar.simulator.body import Person
from radarhar.simulator.gait import Gait
from radarhar.simulator.points import PointSite
from radarhar.simulator.stage import Floor, Stage


@pytest.fixture(scope="session")
def pacing():
    """Simulated, from a radar 1.8 m up that looks down by 10 degrees."""
    rng = np.random.default_rng(2)
    stage = Stage(Person(), Floor(), rng, start_m=np.array([0, 5.0]))
    stage.go(Gait.parametric("walk", stage.person, rng), *np.array([[0, 2], [0, 5]] * 5))
    return PointSite().render([stage.motion(30)], rng)
