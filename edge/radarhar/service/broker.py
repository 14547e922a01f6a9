"""Where the broker is."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from radarhar.errors import SettingsError

PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True, kw_only=True)
class Address:
    host: str
    port: int
    tls: bool

    @classmethod
    def parse(cls, url: str) -> Self:
        """From `mqtt://HOST:PORT` or `mqtts://HOST:PORT`. The host alone will do."""
        if "@" in url:  # what comes before it is a secret, so the message leaves the value out
            raise SettingsError("broker must not hold a login: use username and password_file")
        try:
            parts = urlsplit(url.strip() if "://" in url else f"mqtt://{url.strip()}")
            host, port = parts.hostname or "", parts.port
            host.encode("idna")
            whole = not (parts.path.strip("/") or parts.query or parts.fragment)
            if parts.scheme in PORTS and re.fullmatch(r"\S+", host) and port != 0 and whole:
                return cls(host=host, port=port or PORTS[parts.scheme], tls=parts.scheme == "mqtts")
        except ValueError:
            pass
        raise SettingsError(f"broker is {url!r}: write mqtt://HOST:PORT, or mqtts:// for TLS")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"
