"""A store on a PostgreSQL server, which any number of processes on any machines may share."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from graphmem.errors import InputError, StoreError
from graphmem.model import Remnant
from graphmem.store import migrate, schema
from graphmem.store.backend import ENGINE_OPTIONS, LOCK_WAIT_MS, Backend, DisconnectedError
from graphmem.store.scope import SpaceKey
from graphmem.store.space import UnreadableError

# For reading, and as many again for writing. A transaction takes a few milliseconds.
_CONNECTIONS = 4
# A URL may override these. Without them, a server that vanishes hangs a call for many minutes.
_DEFAULTS = {
    "application_name": "graphmem",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
_CAUSES = {
    "25006": "it is read-only",
    "53100": "the server's disk is full",
    "55P03": "another writer has kept the space locked",
}
# A coordinator has no statistics, and would fetch a whole log to find its last entry; and a plan
# made before the space is known would open a transaction on every shard.
_ON_A_COORDINATOR = (
    "SET LOCAL enable_sort = off; SET LOCAL jit = off; "
    "SET LOCAL plan_cache_mode = force_custom_plan; "
)
_IS_PARTITIONED = (
    f"SELECT relkind = 'p' FROM pg_class WHERE oid = to_regclass('{schema.spaces.name}')"
)
_SAFE_TO_REPEAT = "A write was stored whole or not at all, and repeating it stores nothing twice"


class _Unprinted(dict[str, str]):
    """For error reporters that show each frame's variables."""

    def __repr__(self) -> str:
        return "<connection parameters>"


def read_url(url: str) -> dict[str, str]:
    """libpq's parameters. Its own complaints about a URL quote it, so they are not passed on."""
    # After a stray "@" or "/", libpq would take the rest of a password for a host or a database.
    is_clear = re.fullmatch(r"postgresql://([^@/?]*@)?[^@]*", url)
    try:
        found = {k: str(v) for k, v in conninfo_to_dict(url).items()} if is_clear else None
    except (psycopg.Error, UnicodeError):
        found = None
    if found is None or not re.fullmatch(r"[\d,]*", found.get("port", "")):
        raise InputError(
            "The store's URL cannot be read. Its form is postgresql://USER:PASSWORD@HOST:PORT/"
            "DATABASE?OPTION=VALUE, with any of @ / ? & = % in a part percent-encoded."
        )
    return found


def _name(parameters: dict[str, str]) -> str:
    user, host, port, name = (parameters.get(key, "") for key in ("user", "host", "port", "dbname"))
    return f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{name}"


def _engine(parameters: dict[str, str]) -> Engine:
    return create_engine(
        "postgresql+psycopg://",
        connect_args={**parameters, "client_encoding": "utf8"},
        isolation_level="AUTOCOMMIT",
        use_native_hstore=False,
        pool_size=_CONNECTIONS,
        max_overflow=0,
        pool_timeout=LOCK_WAIT_MS / 1000,
        pool_use_lifo=True,
        **ENGINE_OPTIONS,
    )


def is_coordinator(connection: Connection) -> bool:
    return bool(connection.exec_driver_sql(_IS_PARTITIONED).scalar())


def _begin_locked(connection: Connection, name: str, settings: str = "") -> None:
    """An advisory lock, and not one on a row, because it must be had before any row is read.

    A shard behind postgres_fdw fixes its view at the first statement, so a writer that waited
    there for a row would go on from what it saw before the wait.
    """
    digest = hashlib.blake2b(name.encode(), digest_size=8, person=b"graphmem").digest()
    connection.exec_driver_sql(
        f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {LOCK_WAIT_MS}; "
        f"{settings}SELECT pg_advisory_xact_lock({int.from_bytes(digest) >> 1})"
    )


class Postgres(Backend):
    remnants = (
        Remnant(
            "The erased words, where no query finds them: in PostgreSQL's dead rows and its "
            "write-ahead log, and in its replicas and archives.",
            "until the server has reused that space, or its operator has cleared it",
        ),
    )

    def __init__(self, url: str) -> None:
        self.parameters = _Unprinted({**_DEFAULTS, **read_url(url)})
        self.name = _name(self.parameters)
        self._was_opened, self._planning = False, ""
        # Two pools, or writers could hold every connection while each waits for one to read with.
        self._readers, self._writers = _engine(self.parameters), _engine(self.parameters)

    def open(self, *, create: bool) -> None:
        if self._was_opened and self._is_still_current():
            return
        try:
            self._open(create=create)
        except DisconnectedError:
            self._open(create=create)
        self._was_opened = True

    def _is_still_current(self) -> bool:
        """One round trip, for an application that opens a handle for each request."""
        query = f"SELECT version_num, ({_IS_PARTITIONED}) FROM {schema.VERSION_TABLE}"
        with self.connect() as connection, suppress(DBAPIError):
            found = tuple(connection.exec_driver_sql(query).first() or ())
            return found == (schema.REVISION, bool(self._planning))
        return False

    def _open(self, *, create: bool) -> None:
        with self.connect() as connection:
            is_current = self.is_current(connection, create=create)
            self._planning = _ON_A_COORDINATOR * is_coordinator(connection)
        if not is_current:
            with self.changing_tables() as connection:
                if not self.is_current(connection, create=create):
                    migrate.upgrade(connection)

    def is_current(self, connection: Connection, *, create: bool) -> bool:
        driver: Any = connection.connection.driver_connection
        if (encoding := driver.info.parameter_status("server_encoding")) != "UTF8":
            raise StoreError(
                f"{self.name} has the encoding {encoding}, which cannot hold all text. "
                "Create the database with ENCODING 'UTF8'."
            )
        return migrate.is_current(connection, self.name, alone=False, create=create)

    @contextmanager
    def changing_tables(self) -> Iterator[Connection]:
        """One transaction, while no other process changes them."""
        with self.connect(write=True) as connection:
            _begin_locked(connection, "tables")
            yield connection
            connection.commit()

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[Connection]:
        # No cause is chained: its frames hold the password, and its details may quote a row.
        try:
            with (self._writers if write else self._readers).connect() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explained(error) from None
        except PoolTimeoutError:
            raise StoreError(f"Cannot use {self.name}: every connection stayed busy.") from None
        except UnreadableError:
            raise StoreError(f"Cannot use {self.name}: a row is damaged.") from None

    def _explained(self, error: DBAPIError) -> StoreError:
        cause: Any = error.orig
        said = " ".join((cause.diag.message_primary or str(cause).partition("\n")[0]).split())
        code = cause.sqlstate or ""
        if error.connection_invalidated:
            return DisconnectedError(f"Lost the connection to {self.name}. {_SAFE_TO_REPEAT}.")
        if code.startswith(("08", "57P")):  # The coordinator is there, and a shard is not.
            return StoreError(f"Cannot use {self.name}: {said}. {_SAFE_TO_REPEAT}.")
        return StoreError(f"Cannot use {self.name}: {_CAUSES.get(code, said).rstrip('.')}.")

    def begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql(
            f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {self._planning}"
        )

    def begin_write(self, connection: Connection, key: SpaceKey, *, durable: bool) -> None:
        settings = self._planning + "SET LOCAL synchronous_commit = off; " * (not durable)
        _begin_locked(connection, f"{key.tenant}\0{key.space}", settings)

    def problems(self) -> list[str]:
        risks = {
            "fsync": "a power cut can damage the store",
            "synchronous_commit": "a crash can lose acknowledged writes",
            "autovacuum": "erased rows are never cleared away",
        }
        with self.connect() as connection:
            return [
                f"The server has {name} off, so {risk}."
                for name, risk in risks.items()
                if connection.exec_driver_sql(f"SHOW {name}").scalar() == "off"
            ]

    def disconnect(self, *, inherited: bool = False) -> None:
        for engine in (self._readers, self._writers):
            engine.dispose(close=not inherited)
