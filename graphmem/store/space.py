"""One transaction on one space. Every statement that it runs carries the tenant and the space."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Table, and_, func, select

from graphmem.store import schema
from graphmem.store.records import Head, new_id
from graphmem.store.scope import SpaceKey

Where = ColumnElement[bool]
_IDS_A_STATEMENT = 500  # Well under every database's limit on parameters.


class Space:
    def __init__(self, connection: Connection, key: SpaceKey) -> None:
        self._connection = connection
        self.key = key
        self._scope = {"tenant": key.tenant, "space": key.space}

    def sibling(self, key: SpaceKey) -> "Space":
        """Another space of the same tenant, in the same transaction."""
        if key.tenant != self.key.tenant:
            raise ValueError("A transaction stays within one tenant.")
        return self if key == self.key else Space(self._connection, key)

    def _within(self, table: Table, where: Iterable[Where]) -> Where:
        return and_(*(table.c[name] == value for name, value in self._scope.items()), *where)

    def rows(
        self, table: Table, *where: Where, order: Any = None, limit: int | None = None
    ) -> Sequence[RowMapping]:
        columns = [column for column in table.c if column.name not in self._scope]
        query = select(*columns).where(self._within(table, where)).order_by(order).limit(limit)
        return self._connection.execute(query).mappings().all()

    def rows_among(self, column: Any, values: Iterable[str]) -> list[RowMapping]:
        return [row for part in _parts(values) for row in self.rows(column.table, column.in_(part))]

    def count(self, table: Table, *where: Where) -> int:
        query = select(func.count()).select_from(table).where(self._within(table, where))
        return self._connection.scalar(query) or 0

    def has_rows_by(self, author: str) -> bool:
        tables = schema.facts, schema.messages, schema.endings
        return any(self.rows(table, table.c.author == author, limit=1) for table in tables)

    def count_by(self, column: Any) -> dict[str, int]:
        query = select(column, func.count()).where(self._within(column.table, ())).group_by(column)
        return {row[0]: row[1] for row in self._connection.execute(query)}

    def next_position(self, table: Table) -> int:
        query = select(func.max(table.c.position)).where(self._within(table, ()))
        return int(self._connection.scalar(query) or 0) + 1

    def insert(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        if scoped := [{**row, **self._scope} for row in rows]:
            self._connection.execute(table.insert(), scoped)

    def update(self, table: Table, *where: Where, **values: Any) -> int:
        statement = table.update().where(self._within(table, where)).values(values)
        return self._connection.execute(statement).rowcount

    def delete(self, table: Table, *where: Where) -> int:
        return self._connection.execute(table.delete().where(self._within(table, where))).rowcount

    def delete_among(self, column: Any, values: Iterable[str]) -> None:
        for part in _parts(values):
            self.delete(column.table, column.in_(part))

    @cached_property
    def head(self) -> Head | None:
        """The space's own row; None until something is written to it."""
        return next((Head(**row) for row in self.rows(schema.spaces)), None)

    def found(self) -> Head:
        """The head, created if this is the first write."""
        if self.head is None:
            self.head = Head(self.key.owner, new_id("x"), new_id("x"), "")
            self.insert(schema.spaces, [asdict(self.head)])
        return self.head

    def touch(self, *, rewritten: bool = False, embedder: str | None = None) -> Head:
        """Tells every process's caches that the space changed."""
        head = self.found()
        epoch = new_id("x") if rewritten else head.epoch
        self.head = Head(head.owner, new_id("x"), epoch, embedder or head.embedder)
        self.update(schema.spaces, **asdict(self.head))
        return self.head

    def note_erasure(self) -> None:
        """Leaves word for the next `Database.scrub`, which may be another process's."""
        self.insert(schema.unscrubbed, [{"id": new_id("x")}])

    def settings(self, user: str = "") -> dict[str, Any]:
        rows = self.rows(schema.settings, schema.settings.c.user == user)
        return {row["name"]: row["value"] for row in rows}

    def set(self, name: str, value: object, user: str = "") -> None:
        """Stores a setting, or with None removes it."""
        self.found()
        columns = schema.settings.c
        self.delete(schema.settings, columns.name == name, columns.user == user)
        if value is not None:
            self.insert(schema.settings, [{"name": name, "user": user, "value": value}])

    def log(
        self, at: datetime, actor: str, action: str, targets: Iterable[str] = (), /, **detail: Any
    ) -> str:
        """Adds to the audit trail. Pass ids and counts only: it outlives every erasure."""
        self.found()
        id = str(detail.pop("id", None) or new_id("e"))
        event = {"id": id, "at": at, "actor": actor, "action": action, "detail": detail}
        position = self.next_position(schema.events)
        self.insert(schema.events, [{**event, "targets": list(targets), "position": position}])
        return id


def _parts(values: Iterable[str]) -> list[list[str]]:
    listed = list(dict.fromkeys(values))
    return [listed[i : i + _IDS_A_STATEMENT] for i in range(0, len(listed), _IDS_A_STATEMENT)]
