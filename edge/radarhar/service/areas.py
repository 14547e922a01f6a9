"""Beds and areas to ignore. The config gives them, and the page may draw others in their place."""

from typing import Self

import msgspec

from radarhar.errors import SettingsError
from radarhar.service.config import Config
from radarhar.settings import Box, bad_boxes


class Areas(msgspec.Struct, frozen=True, kw_only=True):
    beds: tuple[Box, ...]
    ignore: tuple[Box, ...]

    def __post_init__(self) -> None:
        if problems := bad_boxes("beds", self.beds) + bad_boxes("ignore", self.ignore):
            raise SettingsError("; ".join(problems))

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(beds=config.tracker_settings.beds, ignore=config.radar_settings.ignore)


class Drawn(msgspec.Struct, frozen=True, kw_only=True):
    """The later change wins: an edit of the configured areas ends those that were drawn."""

    areas: Areas
    in_place_of: Areas
