"""Tells systemd that the service is ready, how it is doing, and that its loop still turns."""

import contextlib
import math
import os
import socket
import time


class Systemd:
    """Does nothing unless systemd started the process."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._beat_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / 2 or math.inf
        self._sent_s = -math.inf
        self._status: str | None = None

    def alive(self, status: str) -> None:
        """Call on each turn of the loop. It is ready even with no radar or broker: it retries."""
        now_s = time.monotonic()
        due = status != self._status or now_s - self._sent_s >= self._beat_s
        if due and self._send("READY=1", f"STATUS={' '.join(status.split())}", "WATCHDOG=1"):
            self._status, self._sent_s = status, now_s

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, *lines: str) -> bool:
        if not self._address:
            return True
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.sendto("\n".join(lines).encode(), socket.MSG_DONTWAIT, self._address)
            return True
        return False
