"""Renders a scene as the raw I/Q of a 24 GHz CW radar."""

from dataclasses import dataclass

import numpy as np

from radarhar.simulator import room
from radarhar.simulator.echo import Mounting, body_scatterers
from radarhar.simulator.motion import FRAME_HZ, Motion, Rng
from radarhar.simulator.receiver import Receiver
from radarhar.simulator.stage import Floor
from radarhar.stream import RATE_HZ, Complexes, Floats


@dataclass(frozen=True, kw_only=True)
class Site:
    """One radar in one room. The default is a good radar in a quiet room."""

    floor: Floor = Floor()
    mounting: Mounting = Mounting()
    receiver: Receiver = Receiver()
    echo_db: float = 28.0  # a body at 3 m, over the noise of the whole band
    interference: bool = False
    pet: bool = False

    @classmethod
    def random(cls, rng: Rng, floor: Floor | None = None) -> "Site":
        floor = floor or Floor.random(rng)
        return cls(
            floor=floor,
            mounting=Mounting.random(rng),
            receiver=Receiver.random(rng),
            echo_db=rng.uniform(8, 36) + 25 * np.log10(max(1, floor.far_m / 5)),
            interference=True,
            pet=rng.random() < 0.08,
        )

    def person_echo(self, motion: Motion, rng: Rng) -> Complexes:
        if not motion.position_m.size:
            return np.zeros(len(motion.activity) * RATE_HZ // FRAME_HZ, np.complex64)
        body = body_scatterers(motion.position_m, self.mounting, rng)
        return room.reflect(body, self.mounting, self.floor, rng) * self._amplitude

    def room_echo(self, motion: Motion, rng: Rng) -> Complexes:
        """All that moves or hums while the motion lasts, apart from the person."""
        count = len(motion.activity)
        signal = np.zeros(count * RATE_HZ // FRAME_HZ, np.complex64)
        if self.interference:
            signal += room.interference(len(signal), rng)
        if self.pet:
            animal = room.pet(count, self.floor, rng)
            signal += room.reflect(animal, self.mounting, self.floor, rng) * self._amplitude
        return signal

    def render(self, motion: Motion, rng: Rng) -> Floats:
        """Simulated I/Q [samples, 2] within ±1, at the stream's rate."""
        return self.receiver.sample(
            self.person_echo(motion, rng) + self.room_echo(motion, rng), rng
        )

    @property
    def _amplitude(self) -> np.float32:
        return np.float32(10 ** (self.echo_db / 20))
