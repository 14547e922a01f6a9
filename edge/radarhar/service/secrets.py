"""Passwords come from a file or a systemd credential, and never from a flag or a key."""

import os
from pathlib import Path

from radarhar.errors import SettingsError

MAX_PASSWORD_BYTES = 65_535  # MQTT's own limit


def read_secret(path: Path | None, key: str, credential: str) -> bytes | None:
    """The first line of the file that the setting `key` names, or else of the credential."""
    if not path and (folder := os.environ.get("CREDENTIALS_DIRECTORY")):
        path = Path(folder, credential) if Path(folder, credential).exists() else None
    if not path:
        return None
    try:
        with path.open("rb") as file:
            line = file.readline(MAX_PASSWORD_BYTES)
    except OSError as error:  # the value may be the password itself, typed in the wrong place
        raise SettingsError(f"{key} cannot be read: {error.strerror}") from None
    return line.removeprefix("\N{BYTE ORDER MARK}".encode()).rstrip(b"\r\n") or None
