"""Builds each shape of statement once. Building one costs several times as much as running it.

Whatever is about rows takes the parameters `_tenant` and `_space`, and cannot run without them.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BinaryExpression,
    BindParameter,
    Column,
    ColumnElement,
    Delete,
    Executable,
    Insert,
    Select,
    Table,
    Update,
    and_,
    bindparam,
    func,
    select,
)

from graphmem.store import schema

Where = ColumnElement[bool]
Query = Select[Any]


class Test(NamedTuple):
    """A condition without its value."""

    column: str
    operator: Any
    is_list: bool


Tests = tuple[Test, ...]


def split(conditions: Iterable[Where]) -> tuple[Tests, dict[str, Any]]:
    """Parts each condition, which compares a column with a value, into its shape and that value."""
    tests: list[Test] = []
    values: dict[str, Any] = {}
    for where in conditions:
        assert isinstance(where, BinaryExpression) and isinstance(where.right, BindParameter)
        assert isinstance(where.left, Column) and not where.modifiers
        values[f"_{len(tests)}"] = where.right.value
        tests.append(Test(where.left.name, where.operator, where.right.expanding))
    return tuple(tests), values


def _within(table: Table, tests: Tests = ()) -> Where:
    return and_(
        table.c.tenant == bindparam("_tenant"),
        table.c.space == bindparam("_space"),
        *(
            test.operator(table.c[test.column], bindparam(f"_{n}", expanding=test.is_list))
            for n, test in enumerate(tests)
        ),
    )


def _content(table: Table) -> list[Column[Any]]:
    return [column for column in table.c if column.name not in ("tenant", "space")]


@cache
def rows(table: Table, tests: Tests, order: str | None, limit: int | None) -> Query:
    query: Query = select(*_content(table)).where(_within(table, tests)).limit(limit)
    if order:  # The key settles ties, which each database would otherwise settle in its own way.
        return query.order_by(table.c[order], *(c for c in _content(table) if c.primary_key))
    return query


@cache
def column(table: Table, name: str, tests: Tests) -> Query:
    return select(table.c[name]).where(_within(table, tests))


@cache
def counts(table: Table, by: str) -> Executable:
    total = func.count().label("total")
    return select(table.c[by], total).where(_within(table)).group_by(table.c[by])


@cache
def last_position(table: Table) -> Query:
    # Not max(), for which a coordinator would fetch all the space's rows from its shard.
    return column(table, "position", ()).order_by(table.c.position.desc()).limit(1)


@cache
def insert(table: Table) -> Insert:
    return table.insert()


@cache
def update(table: Table, tests: Tests, counter: str | None = None) -> Update:
    """Sets the columns that the parameters name, and adds one to `counter`."""
    statement = table.update().where(_within(table, tests))
    return statement.values({counter: table.c[counter] + 1}) if counter else statement


@cache
def delete(table: Table, tests: Tests) -> Delete:
    return table.delete().where(_within(table, tests))


@cache
def glance() -> Query:
    """A space's head, beside each of one user's settings."""
    head, settings = schema.spaces.c, schema.settings.c
    own = and_(_within(schema.settings), settings.user == bindparam("_user"))
    query: Query = select(head.revision, head.epoch, head.embedder, settings.name, settings.value)
    return query.select_from(schema.spaces.outerjoin(schema.settings, own)).where(
        _within(schema.spaces)
    )


@cache
def catalogue(*filters: str) -> Query:
    """The names of spaces. It is the only statement that is not about one of them."""
    head = schema.spaces.c
    query: Query = select(head.tenant, head.kind, head.owner, head.name)
    return query.where(*(head[name] == bindparam(name) for name in filters))
