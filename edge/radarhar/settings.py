"""Facts about a radar and its mounting that its data does not carry."""

from dataclasses import dataclass

from radarhar.errors import SettingsError
from radarhar.stream import CARRIER_GHZ

CARRIER_RANGE_GHZ = (2.0, 130.0)


@dataclass(frozen=True, kw_only=True)
class RadarSettings:
    """Each field is also a flag, a config key and a column of a dataset's index."""

    carrier_ghz: float = CARRIER_GHZ
    invert: bool = False  # I and Q are swapped, so towards and away are too

    def __post_init__(self) -> None:
        low, high = CARRIER_RANGE_GHZ
        if not low <= self.carrier_ghz <= high:
            raise SettingsError(
                f"carrier_ghz is {self.carrier_ghz:g}: give it in GHz, from {low:g} to {high:g}"
            )
