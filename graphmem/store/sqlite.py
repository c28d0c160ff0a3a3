"""A store in one SQLite file, or in memory."""

import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, StaticPool, bindparam, create_engine, event, select
from sqlalchemy.exc import DBAPIError

from graphmem.errors import StoreError
from graphmem.store import migrate, schema
from graphmem.store.backend import ENGINE_OPTIONS, LOCK_WAIT_MS, Backend
from graphmem.store.location import IN_MEMORY
from graphmem.store.records import new_id
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space, UnreadableError

_SCRUB_MS = 2_000  # An erasure waits this long for readers, and then reports that it could not.
# Rebuilding took 25 ms a megabyte on two busy cores, so this costs a call half a second at most.
_QUICKLY_REBUILT = 20_000_000
_PAUSE_SECONDS = 0.05  # Between tries at what SQLite's busy timeout does not cover.
_DAMAGED = "the file is damaged; restore a backup"
_CAUSES = {
    "SQLITE_NOTADB": "it is not a graphmem store, or its first page is damaged",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_FULL": "the disk is full",
    "SQLITE_READONLY_DIRECTORY": "its folder is read-only, and SQLite keeps a log beside the file",
    "SQLITE_READONLY": "the file is read-only, or its -wal or -shm file is",
    "SQLITE_BUSY": "another process has kept it locked",
    "SQLITE_CANTOPEN": "it cannot be opened; check the permissions of the file and its folder",
    "SQLITE_IOERR": "the disk refused; it may be full, over a quota or failing",
}


class _SqliteError(StoreError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Sqlite(Backend):
    def __init__(self, path: str) -> None:
        self.name = path
        pool: dict[str, Any] = {"max_overflow": -1, "pool_use_lifo": True}
        self._engine = create_engine(
            URL.create("sqlite", database=path),
            connect_args={"check_same_thread": False, "isolation_level": None},
            **({"poolclass": StaticPool} if path == IN_MEMORY else pool),
            **ENGINE_OPTIONS,
        )
        event.listen(self._engine, "connect", _configure)
        # SQLite's own wait for a lock is not fair, so threads of one process queue here.
        self._writer = threading.RLock()
        self._only = self._engine.connect() if path == IN_MEMORY else None

    def is_missing(self) -> bool:
        try:
            return self.name != IN_MEMORY and not Path(self.name).exists()
        except OSError as error:
            raise StoreError(f"Cannot use {self.name}: {error.strerror}.") from error

    def open(self, *, create: bool) -> None:
        if self.is_missing() and not create:
            raise StoreError(f"There is no store at {self.name}.")
        if self.name != IN_MEMORY:
            _create_private(self.name)
            _unprotect_side_files(self.name)
        with self.connect() as connection:
            self.begin_read(connection)
            is_current = migrate.is_current(connection, self.name, alone=True, create=create)
            journal = _pragma(connection, "journal_mode")
            connection.commit()
        if not is_current:
            with self.connect(write=True) as connection:
                _begin_write(connection, durable=True)
                if not migrate.is_current(connection, self.name, alone=True, create=create):
                    migrate.upgrade(connection)
                connection.commit()
        if journal not in ("wal", "memory"):  # New, or a backup.
            self._use_write_ahead_log()

    def _use_write_ahead_log(self) -> None:
        # The switch ignores the busy timeout when two processes create a store at once.
        for attempt in range(200, -1, -1):
            try:
                with self.connect() as connection:
                    _pragma(connection, "journal_mode=WAL")
                return
            except _SqliteError as error:
                if error.code.startswith("SQLITE_READONLY"):
                    return  # A write-protected backup can be read as it is.
                if not attempt or not error.code.startswith("SQLITE_BUSY"):
                    raise
                threading.Event().wait(_PAUSE_SECONDS)

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[Connection]:
        try:
            with (
                self._writer if write or self._only else nullcontext(),
                nullcontext(self._only) if self._only else self._engine.connect() as connection,
            ):
                yield connection
        except (DBAPIError, sqlite3.Error, UnreadableError, UnicodeDecodeError) as error:
            raise self._explained(getattr(error, "orig", error)) from None

    def _explained(self, error: BaseException) -> StoreError:
        # Without a code, it is Python that could not read a value, and its message would quote it.
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        cause = next((c for name, c in _CAUSES.items() if code.startswith(name)), str(error))
        return _SqliteError(f"Cannot use {self.name}: {cause}.", code)

    def begin_read(self, connection: Connection) -> None:
        _begin(connection, "BEGIN")

    def begin_write(self, connection: Connection, key: SpaceKey, *, durable: bool) -> None:
        _begin_write(connection, durable=durable)

    def note_erasure(self, space: Space) -> None:
        space.insert(schema.unscrubbed, [{"id": new_id("x")}])

    def scrub(self, *, in_passing: bool) -> bool:
        """False while another connection is in the way, or the disk has no room for the work.

        `secure_delete` zeroes a deleted row, but not the copies of it that SQLite left behind
        when it rebalanced pages. Only rebuilding the file removes those. `in_passing` leaves
        the rebuilding of a large file to the next scrub that someone asks for.
        """
        try:
            with self.connect(write=True) as connection:
                _pragma(connection, "synchronous=FULL")
                size = _pragma(connection, "page_count") * _pragma(connection, "page_size")
                if not in_passing or size <= _QUICKLY_REBUILT:
                    _rebuild(connection)
                return _empty_the_log(connection)
        except _SqliteError as error:
            if not error.code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")):
                raise
            return False

    def problems(self) -> list[str]:
        with self.connect() as connection:
            found = connection.exec_driver_sql("PRAGMA integrity_check(3)").scalars().all()
        damage = [" ".join(line.split()) for line in found if line != "ok"]
        return [f"The file is damaged; restore a backup. SQLite says: {line}" for line in damage]

    def copy_to(self, path: Path) -> None:
        """The store as it is at one moment, with no unused pages. No writer has to wait."""
        with self.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def rest(self) -> None:
        """Closing the last connection folds the write-ahead log into the file."""
        if self._only:
            self._only.close()
        self._engine.dispose()

    def disconnect(self, *, inherited: bool = False) -> None:
        if inherited:
            self._writer = threading.RLock()
        if not self._only:
            self._engine.dispose(close=not inherited)


def _pragma(connection: Connection, text: str) -> Any:
    result = connection.exec_driver_sql(f"PRAGMA {text}")
    return result.scalar() if result.returns_rows else None


def _begin(connection: Connection, *statements: str) -> None:
    """Straight to the driver, since these run in every call."""
    driver: Any = connection.connection.driver_connection
    if not connection.in_transaction():
        connection.begin()
    for statement in statements:
        driver.execute(statement)


def _begin_write(connection: Connection, *, durable: bool) -> None:
    # With a write-ahead log, NORMAL risks only that transaction, and only if the machine stops.
    _begin(connection, f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}", "BEGIN IMMEDIATE")


def _rebuild(connection: Connection) -> None:
    """Only the erasures noted beforehand count as done: another may commit meanwhile."""
    notes = schema.unscrubbed
    if ids := connection.scalars(select(notes.c.id)).all():
        connection.exec_driver_sql("VACUUM")
        _begin_write(connection, durable=True)
        connection.execute(
            notes.delete().where(notes.c.id == bindparam("done")), [{"done": id} for id in ids]
        )
        connection.commit()


def _empty_the_log(connection: Connection) -> bool:
    _pragma(connection, f"busy_timeout={_SCRUB_MS}")
    try:
        for _ in range(round(_SCRUB_MS / 1000 / _PAUSE_SECONDS)):
            busy, frames, _ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
            if not busy or frames >= 0:  # With -1, another process's checkpoint was in the way.
                break
            threading.Event().wait(_PAUSE_SECONDS)
        return not busy
    finally:
        _pragma(connection, f"busy_timeout={LOCK_WAIT_MS}")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    for pragma in (
        f"busy_timeout={LOCK_WAIT_MS}",
        "synchronous=FULL",
        "secure_delete=ON",
        "temp_store=MEMORY",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _create_private(path: str) -> None:
    """Creates the file for its owner alone; SQLite gives its side files the same mode."""
    try:
        if Path(path).is_dir():
            raise StoreError(f"{path} is a folder. Name a file in it, such as memory.db.")
        Path(path).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Never open a file that exists: closing it would drop SQLite's locks on it.
        Path(path).touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        with suppress(OSError):  # It may be another account's.
            if not Path(path).stat().st_size:  # Made for us, as by `touch`.
                Path(path).chmod(0o600)
    except OSError as error:
        raise StoreError(f"Cannot create {path}: {error.strerror}.") from error


def _unprotect_side_files(path: str) -> None:
    """Reading a read-only store leaves side files of its mode, which would keep it read-only."""
    for side in (Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):
            if (mode := Path(path).stat().st_mode) & ~side.stat().st_mode & stat.S_IWUSR:
                side.chmod(stat.S_IMODE(mode))
