"""Where a page listens."""

import ipaddress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from radarhar.errors import SettingsError

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True, kw_only=True)
class Listen:
    host: str
    port: int  # 0 takes any that is free

    @classmethod
    def parse(cls, value: str | int) -> Self:
        """From `[HOST:]PORT`."""
        text = str(value).strip().removeprefix("http://").removesuffix("/")
        netloc = text if ":" in text else f":{text}"
        try:
            parts = urlsplit(f"//{netloc}")
            host = parts.hostname or LOOPBACK
            host.encode("idna")
            if parts.port is not None and parts.netloc == netloc and "@" not in netloc:
                return cls(host=LOOPBACK if host == "localhost" else host, port=parts.port)
        except ValueError:
            pass
        raise SettingsError("http must be PORT or HOST:PORT, such as 8080 or 0.0.0.0:8080")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
