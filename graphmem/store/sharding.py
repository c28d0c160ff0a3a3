"""Spreads a store over PostgreSQL servers: hash partitions on a coordinator, over postgres_fdw.

The coordinator holds no rows. Each shard has the ordinary tables, with their keys and indexes.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from psycopg import sql
from sqlalchemy import Connection, Table, inspect

from graphmem.errors import InputError, StoreError
from graphmem.store import migrate, schema
from graphmem.store.postgres import Postgres, is_coordinator

_OF_THE_USER = ("user", "password", "sslpassword")


class _Shard(NamedTuple):
    number: int
    server: Postgres
    schema: str


def _run(connection: Connection, template: str, *parts: Any) -> None:
    """Names are passed as `sql.Identifier`; any other part is quoted as a value."""
    statement = sql.SQL(template).format(*parts).as_string()
    connection.exec_driver_sql(statement, execution_options={"no_parameters": True})


def _place(connection: Connection) -> tuple[int, ...] | None:
    if schema.SHARD_TABLE not in inspect(connection).get_table_names():
        return None
    return tuple(connection.exec_driver_sql(f"SELECT * FROM {schema.SHARD_TABLE}").one())


def _claim(server: Postgres, number: int, total: int, *, is_new: bool) -> _Shard:
    """Each shard records its place, because in any other its rows would never be found."""
    with server.changing_tables() as connection:
        if (place := _place(connection)) != (number, total):
            if is_new and not place and not server.is_current(connection, create=True):
                migrate.upgrade(connection)
            any_space = f"SELECT 1 FROM {schema.spaces.name} LIMIT 1"
            if not is_new or connection.exec_driver_sql(any_space).first():
                was = "shard {} of {}".format(*place) if place else "no shard of this store"
                raise StoreError(
                    f"{server.name} is {was}, and cannot become shard {number} of {total}. "
                    "Set up new databases, and fill them with `graphmem move`."
                )
            table = sql.Identifier(schema.SHARD_TABLE)
            _run(connection, "DROP TABLE IF EXISTS {}", table)
            _run(connection, "CREATE TABLE {} AS SELECT {} number, {} total", table, number, total)
        return _Shard(number, server, _current_schema(connection))


def _current_schema(connection: Connection) -> str:
    return str(connection.exec_driver_sql("SELECT current_schema()").scalar())


def _options(values: dict[str, str]) -> sql.Composable:
    pairs = (sql.SQL("{} {}").format(sql.Identifier(k), v) for k, v in values.items())
    return sql.SQL("OPTIONS ({})").format(sql.SQL(", ").join(pairs)) if values else sql.SQL("")


def _create_parent(connection: Connection, table: Table) -> None:
    """It has no key, since PostgreSQL cannot keep one over foreign tables. The shards do."""
    columns = sql.SQL(", ").join(
        sql.Identifier(column.name) + sql.SQL(f" {column.type.compile(connection.dialect)}")
        for column in table.c
    )
    template = "CREATE TABLE IF NOT EXISTS {} ({}) PARTITION BY HASH (tenant, space)"
    _run(connection, template, sql.Identifier(table.name), columns)


def _attach(connection: Connection, shard: _Shard, total: int) -> None:
    server = sql.Identifier(f"graphmem_{shard.number}_{_current_schema(connection)}")
    given = shard.server.parameters
    where = _options({k: v for k, v in given.items() if k not in _OF_THE_USER})
    who = _options({k: v for k, v in given.items() if k in _OF_THE_USER})
    _run(connection, "DROP SERVER IF EXISTS {} CASCADE", server)
    _run(connection, "CREATE SERVER {} FOREIGN DATA WRAPPER postgres_fdw {}", server, where)
    _run(connection, "CREATE USER MAPPING FOR CURRENT_USER SERVER {} {}", server, who)
    for name in schema.metadata.tables:
        _run(
            connection,
            "CREATE FOREIGN TABLE {} PARTITION OF {} FOR VALUES WITH (MODULUS {}, REMAINDER {}) "
            "SERVER {} {}",
            sql.Identifier(f"{name}_{shard.number}"),
            sql.Identifier(name),
            total,
            shard.number - 1,
            server,
            _options({"schema_name": shard.schema, "table_name": name}),
        )


def _set_up(coordinator: Postgres, servers: Sequence[Postgres]) -> None:
    total = len(servers)
    with coordinator.connect() as connection:
        is_new = not coordinator.is_current(connection, create=True)
        if not is_new and not is_coordinator(connection):
            raise StoreError(
                f"{coordinator.name} holds a store already. Make an empty database the "
                "coordinator, and fill it with `graphmem move`."
            )
    shards = [_claim(server, n, total, is_new=is_new) for n, server in enumerate(servers, 1)]
    for shard in shards:
        with shard.server.connect() as connection:
            if _place(connection) != (shard.number, total):
                raise InputError(f"{shard.server.name} is among the shards twice.")
    with coordinator.changing_tables() as connection:
        if not coordinator.is_current(connection, create=True):
            version = sql.Identifier(schema.VERSION_TABLE)
            _run(connection, "CREATE TABLE {} (version_num varchar(32) PRIMARY KEY)", version)
            _run(connection, "INSERT INTO {} VALUES ({})", version, schema.REVISION)
        _run(connection, "CREATE EXTENSION IF NOT EXISTS postgres_fdw")
        for table in schema.metadata.tables.values():
            _create_parent(connection, table)
        for shard in shards:
            _attach(connection, shard, total)
        # Nothing is kept unless the coordinator itself can reach every shard.
        connection.exec_driver_sql(f"SELECT count(*) FROM {schema.unscrubbed.name}")


def set_up(coordinator: str, shards: Sequence[str]) -> list[str]:
    """Returns the shards' names. Repeating it takes in their new addresses or passwords."""
    with ExitStack() as stack:
        first, *others = servers = [Postgres(url) for url in (coordinator, *shards)]
        for server in servers:
            stack.callback(server.disconnect)
        if coordinator in shards:
            raise InputError("The coordinator cannot be one of its own shards.")
        _set_up(first, others)
    return [server.name for server in others]
