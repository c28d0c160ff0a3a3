"""Loads a graph into Kuzu, and queries it.

No other module may import Kuzu or its fork: a process that has imported both crashes.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from graphmem.errors import InputError, ModelError
from graphmem.graph.schema import LIST, NODES, RELATIONSHIPS, TEXT, TIME, Graph

try:
    # The same condition as in the `graph` extra.
    if sys.version_info >= (3, 14) and sys.platform != "linux":
        import ladybug as kuzu
    else:
        import kuzu
except ImportError as error:
    raise ModelError("Cypher and Kuzu need an extra: pip install 'graphmem[graph]'.") from error

# Left alone, Kuzu maps 8 TB and claims most of the memory. Neither size is used up front.
_OPTIONS: dict[str, Any] = {"buffer_pool_size": 2**31, "max_db_size": 2**33, "max_num_threads": 2}
_SECONDS = 60  # Ctrl-C does not reach a running query.
_READ_AS = {TIME: "CAST(row.{} AS TIMESTAMP)", LIST: "string_split(row.{}, '|')"}
# The fork spells these in upper case. The others, such as `_id`, are the engine's own affair.
_KEPT_KEYS = {"_label": "type", "_nodes": "nodes", "_rels": "relationships"}
_DROPPED_KEYS = ("_id", "_src", "_dst")


def _columns(properties: Mapping[str, str]) -> str:
    return "".join(f", {name} {type}" for name, type in properties.items())


def _load(database: kuzu.Database, graph: Graph) -> None:
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for id, node in graph.nodes(data=True):
        rows[node["type"]].append({"id": id, **node})
    for source, target, edge in graph.edges(data=True):
        rows[edge["type"]].append({"source": source, "target": target, **edge})
    with kuzu.Connection(database) as connection:
        for table, properties in NODES.items():
            connection.execute(
                f"CREATE NODE TABLE {table}(id STRING PRIMARY KEY{_columns(properties)})"
            )
            _copy(connection, table, {"id": TEXT, **properties}, rows[table])
        for table, (source, target, properties) in RELATIONSHIPS.items():
            connection.execute(
                f"CREATE REL TABLE {table}(FROM {source} TO {target}{_columns(properties)})"
            )
            _copy(connection, table, {"source": TEXT, "target": TEXT, **properties}, rows[table])


def _copy(
    connection: kuzu.Connection, table: str, columns: dict[str, str], rows: list[dict[str, Any]]
) -> None:
    if rows:
        read = ", ".join(_READ_AS.get(type, "row.{}").format(n) for n, type in columns.items())
        connection.execute(
            f"COPY {table} FROM (UNWIND $rows AS row RETURN {read})",
            {"rows": [{name: row.get(name) for name in columns} for row in rows]},
        )


def in_memory(graph: Graph) -> kuzu.Database:
    """It is freed with its last reference, and so never under a query of another thread."""
    _load(database := kuzu.Database(":memory:", **_OPTIONS), graph)
    return database


def save(graph: Graph, file: Path) -> None:
    """The file appears whole or not at all, and only its owner can ever read it."""
    if file.exists():
        raise InputError(f"{file} already exists. A Kuzu database needs a new name.")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".graphmem-") as folder:
            draft = Path(folder, "graph")
            with kuzu.Database(draft, **_OPTIONS) as database:
                _load(database, graph)
            draft.chmod(0o600)
            draft.replace(file)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
    except RuntimeError as error:
        raise InputError(f"Cannot write {file}: {error}") from error


def run(database: kuzu.Database, query: str, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    values = {name: _given(value, name) for name, value in parameters.items()}
    try:
        with kuzu.Connection(database) as connection:
            connection.set_query_timeout(1000 * _SECONDS)
            connection.execute("BEGIN TRANSACTION READ ONLY")
            # Only one statement can be prepared, so none can follow the end of the transaction.
            result = connection.execute(kuzu.PreparedStatement(connection, query, values), values)
            assert not isinstance(result, list)
            with result:
                names = result.get_column_names()
                return [dict(zip(names, map(_found, row), strict=True)) for row in result]
    except (RuntimeError, TypeError, ValueError) as error:  # The last two are of odd parameters.
        raise InputError(_explained(str(error))) from error


def _explained(error: str) -> str:
    if "read-only transaction" in error:
        return "The graph can only be read. Change memories with add, edit or delete."
    if "prepare multiple statements" in error:
        return "Give one Cypher statement at a time."
    if error.startswith("Interrupted"):
        return f"The query was stopped after {_SECONDS} seconds. Bound its paths, as in *1..4."
    return f"The query failed. {error}"


def _given(value: object, name: str) -> object:
    """Kuzu would drop a time's zone without converting it."""
    if isinstance(value, datetime) and value.utcoffset() is not None:
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, list | tuple):
        return [_given(item, name) for item in value]
    if isinstance(value, Mapping):
        return {key: _given(item, name) for key, item in value.items()}
    if not isinstance(value, str | int | float | date | timedelta | None):
        raise InputError(
            f"The parameter {name} holds a {type(value).__name__}, which Cypher lacks."
        )
    return value


def _found(value: object) -> object:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, list):
        return list(map(_found, value))
    if not isinstance(value, dict):
        return value
    # A node that may be of several tables comes with the properties of all of them.
    is_element = any(str(key).lower() == "_label" for key in value)
    return {
        _KEPT_KEYS.get(str(key).lower(), key): _found(item)
        for key, item in value.items()
        if not (is_element and (item is None or key.lower() in _DROPPED_KEYS))
    }
