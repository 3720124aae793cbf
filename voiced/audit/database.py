"""An SQLite file that only its user can read, and that threads share."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from voiced.errors import VoicedError

USUAL_LOCK_WAIT_S = 5
_DAMAGED = (
    "It is damaged. Stop voiced and move it away, and a new one is made; `sqlite3 FILE .recover` may save its rows."
)
_NOT_WRITABLE = "Make it and its folder writable, or set XDG_STATE_HOME to a folder that is."
_REMEDIES = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: "Free some space on its disk.",
    sqlite3.SQLITE_IOERR: "Check its disk for faults and free space.",
    sqlite3.SQLITE_READONLY: _NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _NOT_WRITABLE,
}


class LockedError(VoicedError):
    pass


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.lock = threading.RLock()
        self._connection = connection
        self._path = path

    def run(self, statement: str, values: Any = ()) -> list[Any]:
        try:
            with self.lock:
                return self._connection.execute(statement, values).fetchall()
        except (sqlite3.Error, UnicodeError) as error:
            raise _explained(error, self._path) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock, self._connection:
            self.run("BEGIN IMMEDIATE")
            yield
            # A full disk may show only here.
            self.run("COMMIT")

    def close(self) -> None:
        # A thread that a stop abandoned may still be in a query.
        with self.lock:
            self._connection.close()


@contextmanager
def open_database(path: Path, steps: Sequence[str], lock_wait_s: float = USUAL_LOCK_WAIT_S) -> Iterator[Database]:
    """`steps` are SQL scripts. The first makes version 1 of the format, and each later one the next version."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        connection = sqlite3.connect(path, lock_wait_s, isolation_level=None, check_same_thread=False)
        if _version(connection) > len(steps):
            raise VoicedError(f"{path} was written by a newer voiced. Upgrade, or move it away.")
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if _version(connection) < len(steps):
            _migrate(connection, steps)
    except (OSError, sqlite3.Error) as error:
        raise _explained(error, path) from error
    with closing(Database(connection, path)) as database:
        yield database


def _explained(error: Exception, path: Path) -> VoicedError:
    # The low byte of an extended code is its kind.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return LockedError(f"Another program has locked the database {path}. Close it there.")
    remedy = _NOT_WRITABLE if isinstance(error, OSError) else _REMEDIES.get(code, "")
    return VoicedError(f"Cannot use the database {path}: {error}. {remedy}".strip())


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, steps: Sequence[str]) -> None:
    """All or nothing. The version is read again under the lock, since another process may have come first."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # executescript() would commit.
        for statement in "".join(steps[_version(connection) :]).split(";"):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(steps)}")
