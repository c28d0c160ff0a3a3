"""Opens a store once per process, and hands out transactions, each on a single space."""

import atexit
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from graphmem.errors import ModelError
from graphmem.store import statements
from graphmem.store.backend import Backend, DisconnectedError
from graphmem.store.location import IN_MEMORY, Location, is_url, read_location
from graphmem.store.records import Head
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Row, Space, fetch
from graphmem.store.sqlite import Sqlite

__all__ = ["IN_MEMORY", "Database", "Glance", "opened", "require_psycopg"]

# Stores without a handle that keep their compiled statements, and a server's connections, for an
# application that opens a handle for each request.
_RESTING = 4

_known: dict[object, "Database"] = {}
_lock = threading.RLock()  # The collector may close a handle while this is held.


class Glance(NamedTuple):
    head: Head | None
    settings: dict[str, Any]


def require_psycopg() -> None:
    try:
        import psycopg  # noqa: F401
    except ImportError as error:
        raise ModelError(
            "A PostgreSQL store needs psycopg: pip install 'graphmem[postgres]'."
        ) from error


def _backend(location: str) -> Backend:
    if not is_url(location):
        return Sqlite(location)
    require_psycopg()
    from graphmem.store.postgres import Postgres

    return Postgres(location)


class Database:
    """Get one with `acquire`, and give it back with `release`."""

    def __init__(self, backend: Backend, identity: object) -> None:
        self.backend = backend
        self.identity = identity
        self._handles = 0
        self._is_open = False
        self._opening = threading.Lock()

    @classmethod
    def acquire(cls, store: Location, *, create: bool = True) -> "Database":
        location = read_location(store)
        digest = hashlib.sha256(location.encode(errors="backslashreplace")).digest()
        identity = object() if location == IN_MEMORY else digest
        with _lock:
            database = _known.pop(identity, None)
            if not database or (database._is_open and database.backend.is_missing()):
                database = cls(_backend(location), identity)
            database._handles += 1
            if location != IN_MEMORY:
                _known[identity] = database
        try:
            with database._opening:  # A slow server holds up no other store.
                if not database._is_open:
                    database.backend.open(create=create)
                    database._is_open = True
        except BaseException:
            database.release()
            raise
        return database

    def release(self) -> None:
        with _lock:
            self._handles -= 1
            if not self._handles:
                self._is_open = False
                self.backend.rest()
                resting = [known for known in list(_known.values()) if not known._handles]
                for database in resting[:-_RESTING]:
                    _known.pop(database.identity, None)
                    database.backend.disconnect()

    @contextmanager
    def _transaction(
        self, begin: Callable[[Connection], None], *, write: bool
    ) -> Iterator[Connection]:
        def start() -> tuple[Connection, ExitStack]:
            with ExitStack() as stack:
                connection = stack.enter_context(self.backend.connect(write=write))
                begin(connection)
                return connection, stack.pop_all()

        try:
            connection, held = start()
        except DisconnectedError:  # Nothing has been done yet, so nothing can be done twice.
            connection, held = start()
        with held:
            try:
                yield connection
                connection.commit()
            except BaseException:
                connection.rollback()
                raise

    def _query(self, query: statements.Query, values: dict[str, str]) -> list[Row]:
        def run() -> list[Row]:
            with self.backend.connect() as connection:
                return fetch(connection.execute(query, values))

        try:
            return run()
        except DisconnectedError:
            return run()

    @contextmanager
    def read(self, key: SpaceKey) -> Iterator[Space]:
        with self._transaction(self.backend.begin_read, write=False) as connection:
            yield Space(connection, key)

    @contextmanager
    def write(self, key: SpaceKey, *, durable: bool = True) -> Iterator[Space]:
        """Commits on leaving, or on an error writes nothing. Writers of one space take turns.

        A write that is not `durable` does not wait for the disk, so a power cut may undo it.
        """
        begin = partial(self.backend.begin_write, key=key, durable=durable)
        with self._transaction(begin, write=True) as connection:
            yield (space := Space(connection, key))
            if space.has_erased:
                self.backend.note_erasure(space)

    def glance(self, key: SpaceKey, user: str = "") -> Glance:
        """A space's head and one user's settings there, in one round trip.

        A writer may glance at other spaces; the glance is no part of its transaction.
        """
        values = {"_tenant": key.tenant, "_space": key.space, "_user": user}
        if not (rows := self._query(statements.glance(), values)):
            return Glance(None, {})
        head = Head(rows[0]["revision"], rows[0]["epoch"], rows[0]["embedder"])
        return Glance(head, {row["name"]: row["value"] for row in rows if row["name"]})

    def spaces(self, tenant: str | None = None, owner: str | None = None) -> list[SpaceKey]:
        """Names only, from every shard. Shared spaces have the owner ""."""
        given = {"tenant": tenant, "owner": owner}
        values = {name: value for name, value in given.items() if value is not None}
        rows = self._query(statements.catalogue(*values), values)
        return [SpaceKey(*names) for names in sorted(tuple(row.values()) for row in rows)]

    def spaces_written_by(self, tenant: str, user: str) -> list[SpaceKey]:
        """The user's own spaces and the shared ones, as far as they hold any of their rows."""

        def has_rows(key: SpaceKey) -> bool:
            with self.write(key) as space:  # Waits for a write that is under way.
                return space.has_rows_by(user)

        return list(filter(has_rows, [*self.spaces(tenant, user), *self.spaces(tenant, "")]))

    def scrub(self, *, in_passing: bool = False) -> bool:
        """Clears erased words out of the files. False if that has to wait."""
        return self.backend.scrub(in_passing=in_passing)


@contextmanager
def opened(store: Location, *, create: bool = True) -> Iterator[Database]:
    database = Database.acquire(store, create=create)
    try:
        yield database
    finally:
        database.release()


def _disconnect(*, inherited: bool = False) -> None:
    for database in list(_known.values()):
        database.backend.disconnect(inherited=inherited)


atexit.register(_disconnect)
if hasattr(os, "register_at_fork"):
    # A child that used its parent's connection would garble a socket, or write without a lock.
    os.register_at_fork(before=_disconnect, after_in_child=partial(_disconnect, inherited=True))
