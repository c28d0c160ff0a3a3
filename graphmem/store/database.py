"""Opens a store once per process, and hands out transactions on single spaces."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, StaticPool, bindparam, create_engine, event, select
from sqlalchemy.exc import DBAPIError

from graphmem.errors import InputError, StoreError
from graphmem.store import migrate, schema
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space

IN_MEMORY = ":memory:"
_BUSY_MS = 120_000  # A writer waits this long for another, such as a bulk import.
_SCRUB_MS = 2_000  # An erasure waits this long for readers, and then reports that it could not.
# Rebuilding took 25 ms a megabyte on two busy cores, so this costs a call half a second at most.
_QUICKLY_REBUILT = 20_000_000
_PAUSE_SECONDS = 0.05  # Between tries at what SQLite's busy timeout does not cover.
_CAUSES = {
    "SQLITE_NOTADB": "it is not a graphmem store",
    "SQLITE_CORRUPT": "the file is damaged; restore a backup",
    "SQLITE_FULL": "the disk is full",
    "SQLITE_READONLY": "the file is read-only",
    "SQLITE_BUSY": "another process has kept it locked",
}

_open: dict[str, "Database"] = {}
_registry_lock = threading.RLock()  # The collector may close a handle while this is held.


class Database:
    """Get one with `acquire`, and give it back with `release`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.identity = object() if path == IN_MEMORY else path
        self._handles = 0
        shared: dict[str, Any] = (
            {"poolclass": StaticPool} if path == IN_MEMORY else {"max_overflow": -1}
        )
        self._engine = create_engine(
            URL.create("sqlite", database=path),
            connect_args={"check_same_thread": False, "isolation_level": None},
            hide_parameters=True,  # Or users' words would reach tracebacks and logs.
            **shared,
        )
        event.listen(self._engine, "connect", _configure)
        # SQLite's own wait for a lock is not fair, so threads of one process queue here.
        self._writer = threading.RLock()
        try:
            self._prepare()
        except BaseException:
            self._engine.dispose()
            raise

    @classmethod
    def acquire(cls, store: "str | os.PathLike[str]") -> "Database":
        path = _store_path(store)
        with _registry_lock:
            if path != IN_MEMORY and _create_private(path):
                _open.pop(path, None)  # The file was removed under an open handle.
            database = _open.get(path) or cls(path)
            if path != IN_MEMORY:
                _open[path] = database
            database._handles += 1
            return database

    def release(self) -> None:
        with _registry_lock:
            self._handles -= 1
            if not self._handles:
                if _open.get(self.path) is self:
                    del _open[self.path]
                self._engine.dispose()

    def _prepare(self) -> None:
        with self._transaction(write=False) as connection:
            is_current = migrate.is_current(connection, self.path)
            journal = _pragma(connection, "journal_mode")
        if not is_current:
            with self._transaction(write=True) as connection:
                if not migrate.is_current(connection, self.path):
                    migrate.upgrade(connection)
        if journal not in ("wal", "memory"):  # New, or a backup made with VACUUM INTO.
            self._use_write_ahead_log()

    def _use_write_ahead_log(self) -> None:
        # The switch ignores the busy timeout when two processes create a store at once.
        for attempt in range(200, -1, -1):
            try:
                with self._connection() as connection:
                    _pragma(connection, "journal_mode=WAL")
                return
            except StoreError as error:
                if not attempt or _CAUSES["SQLITE_BUSY"] not in str(error):
                    raise
                threading.Event().wait(_PAUSE_SECONDS)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            name = getattr(error.orig, "sqlite_errorname", "")
            cause = next((c for n, c in _CAUSES.items() if name.startswith(n)), str(error.orig))
            raise StoreError(f"Cannot use {self.path}: {cause}.") from error

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Connection]:
        queue: AbstractContextManager[object] = (
            self._writer if write or self.path == IN_MEMORY else nullcontext()
        )
        with queue, self._connection() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    @contextmanager
    def read(self, key: SpaceKey) -> Iterator[Space]:
        with self._transaction(write=False) as connection:
            yield Space(connection, key)

    @contextmanager
    def write(self, key: SpaceKey) -> Iterator[Space]:
        """Commits on leaving, or on an error writes nothing."""
        with self._transaction(write=True) as connection:
            yield Space(connection, key)

    def spaces(self, tenant: str, owner: str | None = None) -> list[SpaceKey]:
        """A tenant's spaces: names only. Shared ones have the owner ""."""
        query = select(schema.spaces.c.space).where(schema.spaces.c.tenant == tenant)
        if owner is not None:
            query = query.where(schema.spaces.c.owner == owner)
        with self._transaction(write=False) as connection:
            return [SpaceKey.parse(tenant, space) for space in connection.scalars(query)]

    def spaces_written_by(self, tenant: str, user: str) -> list[SpaceKey]:
        """The user's own spaces and the shared ones, as far as they hold any of their rows."""
        keys = [*self.spaces(tenant, user), *self.spaces(tenant, "")]
        with self._transaction(write=False) as connection:
            return [key for key in keys if Space(connection, key).has_rows_by(user)]

    def scrub(self, *, in_passing: bool = False) -> bool:
        """Clears erased words out of the files. False while a reader holds an older view.

        `secure_delete` zeroes a deleted row, but not the copies of it that SQLite left behind
        when it rebalanced pages. Only rebuilding the file removes those. `in_passing` leaves
        the rebuilding of a large file to the next scrub that someone asks for.
        """
        with self._writer, self._connection() as connection:
            size = _pragma(connection, "page_count") * _pragma(connection, "page_size")
            if not in_passing or size <= _QUICKLY_REBUILT:
                _rebuild(connection)
            return _empty_the_log(connection)


def _pragma(connection: Connection, text: str) -> Any:
    return connection.exec_driver_sql(f"PRAGMA {text}").scalar()


def _rebuild(connection: Connection) -> None:
    """Only the erasures noted beforehand count as done: another may commit meanwhile."""
    notes = schema.unscrubbed
    if ids := connection.scalars(select(notes.c.id)).all():
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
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
        _pragma(connection, f"busy_timeout={_BUSY_MS}")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    for pragma in (
        f"busy_timeout={_BUSY_MS}",
        "synchronous=FULL",
        "secure_delete=ON",
        "temp_store=MEMORY",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _store_path(store: "str | os.PathLike[str]") -> str:
    name = os.fspath(store) if isinstance(store, str | os.PathLike) else ""
    if not name.strip() or "\0" in name:
        raise InputError(f"store must be the path of a file, not {store!r}.")
    if "://" in name:
        # Only the scheme is shown, because a URL may hold a password.
        raise InputError(
            f"store must be the path of a file; {name.split('://')[0]} URLs are not supported."
        )
    return name if name == IN_MEMORY else str(Path(name).expanduser().resolve())


def _create_private(path: str) -> bool:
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
        return False
    except OSError as error:
        raise StoreError(f"Cannot create {path}: {error.strerror}.") from error
    return True
