"""A pseudo-terminal that stands in for a board's serial port."""

import os
import select
import threading
import time
import tty
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from radarhar.emulator import Playback
from radarhar.errors import RadarError

POLL_S = 0.02
SETTLE_S = 0.2  # pyserial discards what arrives while it opens a port
DRAIN_S = 5.0


class Terminal:
    """Nothing is lost: sending waits for a reader, and for a slow one to catch up."""

    def __init__(self, link: Path, stop: threading.Event) -> None:
        if link.is_symlink() and link.readlink().is_relative_to("/dev/pts"):
            link.unlink()  # an earlier emulator's
        if os.path.lexists(link):
            raise RadarError(f"{link} exists, and is not an emulator's link. Choose another path")
        self._link, self._stop = link, stop
        self.fd, far_end = os.openpty()
        tty.setraw(far_end)
        self._device = Path(os.ttyname(far_end))
        os.close(far_end)
        os.set_blocking(self.fd, False)
        self._poll = select.poll()
        self._poll.register(self.fd, select.POLLOUT)
        link.symlink_to(self._device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._link.is_symlink() and self._link.readlink() == self._device:
            self._link.unlink()
        os.close(self.fd)

    @property
    def has_reader(self) -> bool:
        return not any(events & select.POLLHUP for _, events in self._poll.poll(0))

    def wait_for_reader(self) -> bool:
        """Whether it had to wait."""
        if self.has_reader:
            return False
        while not self.has_reader and not self._stop.wait(POLL_S):
            pass
        self._stop.wait(SETTLE_S)
        return True

    def send(self, data: bytes) -> None:
        while data and self.has_reader and not self._stop.is_set():
            try:
                data = data[os.write(self.fd, data) :]
            except BlockingIOError:
                self._poll.poll(100)

    def stream(self, packets: Iterable[tuple[float, bytes]], playback: Playback) -> None:
        """Send each packet at its time in the recording."""
        self._stop.wait(SETTLE_S)
        start_s = time.monotonic()
        for time_s, packet in packets:
            due_s = time_s / playback.speed
            if self.wait_for_reader():
                start_s = time.monotonic() - due_s
            if self._stop.wait(max(0, start_s + due_s - time.monotonic())):
                return
            self.send(packet)
        self._drain()

    def _drain(self) -> None:
        """Closing would discard what the reader has yet to take."""
        if not self.has_reader:
            return
        far_end = os.open(self._device, os.O_RDONLY | os.O_NOCTTY)
        deadline_s = time.monotonic() + DRAIN_S
        while not self._stop.wait(SETTLE_S) and time.monotonic() < deadline_s:
            if not select.select([far_end], [], [], 0)[0]:
                break
        os.close(far_end)
