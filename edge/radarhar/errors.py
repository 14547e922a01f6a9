"""The errors that a user can act on. Each message names what failed and what to try."""


class RadarharError(Exception):
    """Root of the family. The commands print these without a traceback."""


class SettingsError(RadarharError, ValueError):
    """A flag, config key or argument has a value that cannot work."""


class RecordingError(RadarharError, ValueError):
    """A recording, index or label file cannot be read."""


class ModelError(RadarharError, ValueError):
    """A model file is damaged, or does not fit the radar."""


class RadarError(RadarharError):
    """A board, or its port, cannot be used."""
