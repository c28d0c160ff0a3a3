"""One transaction on one space. Every statement that it runs carries the tenant and the space."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, CursorResult, Executable, Table, Text, cast
from sqlalchemy.sql.operators import in_op

from graphmem.store import schema, statements
from graphmem.store.records import Head, as_row, new_id
from graphmem.store.scope import SpaceKey
from graphmem.store.statements import Test, Tests, Where

Row = dict[str, Any]

_IDS_A_STATEMENT = 500  # Well under every database's limit on parameters.
# The trail of recent writes is rewritten by each, and within these bounds it fits in one page.
_TRAIL_WRITES, _TRAIL_IDS = 32, 100


class UnreadableError(Exception):
    """The database gave a value that graphmem cannot have written."""


def fetch(result: CursorResult[Any]) -> list[Row]:
    names = tuple(result.keys())
    try:
        return [dict(zip(names, row, strict=True)) for row in result.all()]
    except (ValueError, TypeError, AttributeError):
        raise UnreadableError from None  # The cause would quote the value.


class Space:
    """A condition, wherever one is taken, compares a column of the table with a value."""

    def __init__(self, connection: Connection, key: SpaceKey) -> None:
        self._connection = connection
        self.key = key
        self.has_erased = False
        self._scope = {"_tenant": key.tenant, "_space": key.space}
        self._settings: dict[str, dict[str, Any]] = {}
        self._next_event = 0

    def _run(self, statement: Executable, values: Mapping[str, Any]) -> CursorResult[Any]:
        return self._connection.execute(statement, {**values, **self._scope})

    def rows(
        self, table: Table, *where: Where, order: Any = None, limit: int | None = None
    ) -> list[Row]:
        tests, values = statements.split(where)
        query = statements.rows(table, tests, None if order is None else order.name, limit)
        return fetch(self._run(query, values))

    def rows_among(self, column: Any, values: Iterable[str]) -> list[Row]:
        query = statements.rows(column.table, _among(column), None, None)
        return [row for part in _parts(values) for row in fetch(self._run(query, part))]

    def replace_all(self, content: Mapping[Table, Collection[Row]]) -> None:
        for table, rows in content.items():
            self.delete(table)
            self.insert(table, rows)
        self._settings, self._next_event = {}, 0
        self._own_row = next(iter(self.rows(schema.spaces)), {})

    def events_about(self, id: str) -> list[Row]:
        is_about = cast(schema.events.c.targets, Text).contains(id, autoescape=True)
        query = statements.rows(schema.events, (), "position", None).where(is_about)
        return fetch(self._run(query, {}))

    def values(self, column: Any, among: Iterable[str] | None = None) -> list[Any]:
        """All that one column holds, or those of `among` that it holds."""
        query = statements.column(
            column.table, column.name, () if among is None else _among(column)
        )
        parts = [{}] if among is None else _parts(among)
        return [value for part in parts for value in self._run(query, part).scalars()]

    def has_rows_by(self, author: str) -> bool:
        tables = schema.facts, schema.messages, schema.endings
        return any(self.rows(table, table.c.author == author, limit=1) for table in tables)

    def count_by(self, column: Any) -> dict[str, int]:
        counted = fetch(self._run(statements.counts(column.table, column.name), {}))
        return {row[column.name]: row["total"] for row in counted}

    def next_position(self, table: Table) -> int:
        return int(self._run(statements.last_position(table), {}).scalar() or 0) + 1

    def insert(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        scope = {"tenant": self.key.tenant, "space": self.key.space}
        if scoped := [{**row, **scope} for row in rows]:
            self._connection.execute(statements.insert(table), scoped)

    def update(self, table: Table, *where: Where, **values: Any) -> int:
        tests, compared = statements.split(where)
        return self._run(statements.update(table, tests), values | compared).rowcount

    def delete(self, table: Table, *where: Where) -> int:
        tests, values = statements.split(where)
        return self._run(statements.delete(table, tests), values).rowcount

    def delete_among(self, column: Any, values: Iterable[str]) -> None:
        for part in _parts(values):
            self._run(statements.delete(column.table, _among(column)), part)

    def count_uses(self, facts: Iterable[str], now: datetime) -> list[str]:
        """Returns those of the facts that the space has."""
        ids, fact = list(dict.fromkeys(facts)), schema.uses.c.fact
        statement = statements.update(schema.uses, _among(fact), "count")
        counted = sum(self._run(statement, {**part, "last": now}).rowcount for part in _parts(ids))
        if counted == len(ids):
            return ids
        used = set(self.values(fact, ids) if counted else ())
        first = self.values(schema.facts.c.id, (id for id in ids if id not in used))
        self.insert(schema.uses, ({"fact": id, "count": 1, "last": now} for id in first))
        used.update(first)
        return [id for id in ids if id in used]

    @cached_property
    def _own_row(self) -> Row:
        return next(iter(self.rows(schema.spaces)), {})

    @property
    def head(self) -> Head | None:
        """None until something is written to the space."""
        row = self._own_row
        return Head(row["revision"], row["epoch"], row["embedder"]) if row else None

    def found(self) -> Head:
        """The head, created if this is the first write."""
        if head := self.head:
            return head
        head, key = Head(new_id("x"), new_id("x"), ""), self.key
        names = {"kind": key.kind, "owner": key.owner, "name": key.name}
        self._own_row = {**names, **as_row(head), "trail": []}
        self.insert(schema.spaces, [self._own_row])
        return head

    def touch(
        self, changed: Collection[str] = (), *, rewritten: bool = False, embedder: str | None = None
    ) -> Head:
        """Tells every process's caches that the space changed, and in which facts and endings."""
        old = self.found()
        head = Head(new_id("x"), new_id("x") if rewritten else old.epoch, embedder or old.embedder)
        trail = [] if rewritten else [*self._own_row["trail"], [old.revision, list(changed)]]
        while len(trail) > _TRAIL_WRITES or sum(len(ids) for _, ids in trail) > _TRAIL_IDS:
            del trail[0]
        values = {**as_row(head), "trail": trail}
        self.update(schema.spaces, **values)
        self._own_row |= values
        return head

    def changed_since(self, revision: str) -> list[str] | None:
        """The ids of the facts and endings. None if the trail does not reach back so far."""
        trail = self._own_row["trail"]
        for start, (was, _) in enumerate(trail):
            if was == revision:
                return list(dict.fromkeys(id for _, ids in trail[start:] for id in ids))
        return None

    def note_erasure(self) -> None:
        """Leaves word for the next `Database.scrub`, which may be another process's."""
        self.has_erased = True

    def settings(self, user: str = "") -> dict[str, Any]:
        if user not in self._settings:
            rows = self.rows(schema.settings, schema.settings.c.user == user)
            self._settings[user] = {row["name"]: row["value"] for row in rows}
        return dict(self._settings[user])

    def set(self, name: str, value: object, user: str = "") -> None:
        """Stores a setting, or with None removes it."""
        self.found()
        self._settings.pop(user, None)
        where = schema.settings.c.name == name, schema.settings.c.user == user
        if value is None:
            self.delete(schema.settings, *where)
        elif not self.update(schema.settings, *where, value=value):
            self.insert(schema.settings, [{"name": name, "user": user, "value": value}])

    def log(
        self, at: datetime, actor: str, action: str, targets: Iterable[str] = (), /, **detail: Any
    ) -> str:
        """Adds to the audit trail. Pass ids and counts only: it outlives every erasure."""
        id = str(detail.pop("id", None) or new_id("e"))
        event = {"id": id, "at": at, "actor": actor, "action": action, "detail": detail}
        self.append_events([{**event, "targets": list(targets)}])
        return id

    def append_events(self, events: Collection[Mapping[str, Any]]) -> None:
        first = self._next_event or self.next_position(schema.events)
        if first == 1:  # A space with a log has its head already.
            self.found()
        self.insert(schema.events, ({**e, "position": n} for n, e in enumerate(events, first)))
        self._next_event = first + len(events)


def _among(column: Any) -> Tests:
    return (Test(column.name, in_op, is_list=True),)


def _parts(values: Iterable[str]) -> list[dict[str, list[str]]]:
    listed, size = list(dict.fromkeys(values)), _IDS_A_STATEMENT
    return [{"_0": listed[start : start + size]} for start in range(0, len(listed), size)]
