"""Keeps open alarms, settings and the outbox in SQLite. No fault of the disk stops the service."""

import contextlib
import fcntl
import logging
import math
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import msgspec

from radarhar.errors import SettingsError
from radarhar.service.messages import Notice
from radarhar.service.outbox import ALARM, Outbox, rank
from radarhar.service.sensor import Memory

FORMAT_VERSION = 1
RESERVED_BYTES = 2_000_000
ROUTINE_WAIT_S = 60.0  # other events are written in batches, and only if they are still unsent
RETRY_S = 2.0

# The database and its journal take their space now and never give it back. Later writes overwrite
# it in place, so they succeed on a disk that has since filled up.
_CREATE = f"""
    BEGIN;
    CREATE TABLE memory (json BLOB);
    CREATE TABLE outbox (id TEXT UNIQUE, json BLOB);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""
_RESERVE = f"""
    CREATE TABLE IF NOT EXISTS reserve AS SELECT zeroblob({RESERVED_BYTES}) AS space;
    UPDATE reserve SET space = randomblob({RESERVED_BYTES});
    DROP TABLE reserve;
"""
_FAULTS = (sqlite3.Error, OSError, msgspec.DecodeError, UnicodeError)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

log = logging.getLogger(__name__)


def _open_private(path: Path) -> int:
    """The events tell when someone is at home. This works on a card that has turned read-only."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)


class Store:
    def __init__(self, folder: Path, name: str) -> None:
        self.memory, self.outbox = Memory(), Outbox()
        self.problem: str | None = None
        self.unreadable = False  # there was a state file, and what it held is unknown
        self._path = folder / f"{name}.sqlite"
        self._resources = contextlib.ExitStack()
        self._database: sqlite3.Connection | None = None
        self._written: set[str] = set()
        self._due_s = self._retry_s = -math.inf
        self._urgent = False
        self._load()

    def keep(self, memory: Memory, notices: Sequence[Notice], now_s: float) -> None:
        """Queue the notices. An alarm's, and all before it, are on the disk when this returns."""
        waiting = self.outbox.waiting
        if not waiting:
            self._due_s = now_s + ROUTINE_WAIT_S
            self._urgent |= bool(self._written)  # or a restart would send them again
        for notice in notices:
            self.outbox.add(notice)
        if memory != self.memory or any(notice.alarm_id for notice in notices):
            self.memory, self._urgent, self._retry_s = memory, True, -math.inf
        if (self._urgent or now_s >= self._due_s) and now_s >= self._retry_s:
            self._save()
            self._due_s = now_s + ROUTINE_WAIT_S
            self._retry_s = now_s + RETRY_S if self.problem else -math.inf

    def forget(self) -> None:
        """Drop all events but unsent alarms, and overwrite what sent ones have left in the file."""
        for notice in list(self.outbox.waiting.values()):
            if rank(notice) != ALARM:
                self.outbox.remove(notice.id)
        self._save()
        try:
            self._connect().executescript(f"VACUUM; PRAGMA journal_mode = TRUNCATE; {_RESERVE}")
            self._connect().executescript(f"PRAGMA journal_mode = PERSIST; {_RESERVE}")
            self._path.with_suffix(".damaged").unlink(missing_ok=True)
        except _FAULTS as error:
            self._fail(error)

    def close(self) -> None:
        self._save()
        self._disconnect()
        self._resources.close()

    def _load(self) -> None:
        try:
            self._lock()
            database = self._connect()
            rows = database.execute("SELECT json FROM outbox ORDER BY rowid")
            notices = [msgspec.json.decode(json, type=Notice) for (json,) in rows]
            self.outbox, self._written = Outbox(notices), {notice.id for notice in notices}
            for (json,) in database.execute("SELECT json FROM memory"):
                self.memory = msgspec.json.decode(json, type=Memory)
        except _FAULTS as error:
            self.unreadable = True
            self._fail(error)

    def _lock(self) -> None:
        file = _open_private(self._path.with_suffix(".lock"))
        self._resources.callback(os.close, file)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._resources.close()
            raise SettingsError(
                f"a sensor named {self._path.stem} is running already. Give each its own name"
            ) from None

    def _connect(self) -> sqlite3.Connection:
        if not self._database:
            os.close(_open_private(self._path))
            database = sqlite3.connect(self._path, timeout=0.1, check_same_thread=False)
            self._database = database
            database.executescript("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if not version:
                database.executescript(_CREATE)
            elif version != FORMAT_VERSION:
                raise msgspec.DecodeError(f"format {version} is not this version's")
            if self._path.stat().st_size < RESERVED_BYTES:
                with contextlib.suppress(sqlite3.OperationalError):  # the next start tries again
                    database.executescript(_RESERVE)
        return self._database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _save(self) -> None:
        waiting = self.outbox.waiting
        if not self._urgent and waiting.keys() == self._written:
            return
        encode = msgspec.json.encode
        try:
            with self._connect() as database:
                sent = [(key,) for key in self._written - waiting.keys()]
                new = [(key, encode(waiting[key])) for key in waiting if key not in self._written]
                database.executemany("DELETE FROM outbox WHERE id = ?", sent)
                database.executemany("INSERT OR IGNORE INTO outbox VALUES (?, ?)", new)
                database.execute(
                    "REPLACE INTO memory (rowid, json) VALUES (1, ?)", [encode(self.memory)]
                )
        except _FAULTS as error:
            self._fail(error)
            return
        if self.problem:
            log.info("State is being saved again")
        self._written, self._urgent, self.problem = set(waiting), False, None

    def _fail(self, error: Exception) -> None:
        """Carry on from memory. A damaged file is set aside, and the next save starts a new one."""
        self._disconnect()
        self._urgent = True
        problem = f"cannot save to {self._path}: {getattr(error, 'strerror', None) or error}"
        code = getattr(error, "sqlite_errorcode", None)
        if not isinstance(error, OSError) and (code is None or code & 0xFF in _DAMAGE):
            aside = self._path.with_suffix(".damaged")
            problem = f"{self._path} is damaged ({error}), and is set aside as {aside.name}"
            with contextlib.suppress(OSError):
                self._path.replace(aside)
        if not os.path.isfile(self._path):  # noqa: PTH113 (this one never raises)
            self._written = set()
        if problem != self.problem:
            log.warning("%s. Detection goes on", problem)
        self.problem = problem
