"""Format 1. A released migration never changes, so it shares no code with `schema.py`."""

from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Integer,
    LargeBinary,
    Table,
    Text,
)

revision = "1"
down_revision = None


def _table(name: str, key: list[str], optional: list[str], /, **types: Any) -> Table:
    key = ["tenant", "space", *key]
    columns = (
        Column(column, kind, primary_key=column in key, nullable=column in optional)
        for column, kind in {"tenant": Text, "space": Text, **types}.items()
    )
    return op.create_table(f"graphmem_{name}", *columns)


def _index(table: str, *columns: str) -> None:
    op.create_index(f"graphmem_{table}_by_{columns[-1]}", f"graphmem_{table}", ["tenant", *columns])


def upgrade() -> None:
    _table(
        "spaces",
        [],
        [],
        kind=Text,
        owner=Text,
        name=Text,
        revision=Text,
        epoch=Text,
        embedder=Text,
        trail=JSON,
    )
    _table("settings", ["name", "user"], [], name=Text, user=Text, value=JSON)
    _table(
        "messages",
        ["id"],
        ["conversation"],
        id=Text,
        position=BigInteger,
        author=Text,
        conversation=Text,
        role=Text,
        text=Text,
        at=DateTime,
        stored_at=DateTime,
        fingerprint=Text,
        receipt=Text,
        withheld=JSON,
        metadata=JSON,
    )
    _table(
        "passages",
        ["message", "number"],
        [],
        message=Text,
        number=Integer,
        position=BigInteger,
        start=Integer,
        end=Integer,
        terms=Text,
        vector=LargeBinary,
    )
    _table(
        "facts",
        ["id"],
        ["valid_until", "due", "lapses", "born", "ended_by"],
        id=Text,
        author=Text,
        text=Text,
        circle=Text,
        role=Text,
        name=Text,
        relation=Text,
        concept=Text,
        term=Text,
        names=JSON,
        count=Integer,
        lasting=Boolean,
        replaces=Boolean,
        pinned=Boolean,
        doubted=Boolean,
        status=Text,
        category=Text,
        origin=Text,
        metadata=JSON,
        bridges=JSON,
        vector=LargeBinary,
        created_at=DateTime,
        stated_at=DateTime,
        valid_from=DateTime,
        valid_until=DateTime,
        due=DateTime,
        lapses=DateTime,
        born=DateTime,
        ended_by=Text,
    )
    _table(
        "sources",
        ["fact", "message"],
        ["conversation"],
        fact=Text,
        message=Text,
        text=Text,
        at=DateTime,
        conversation=Text,
    )
    _table(
        "endings",
        ["id"],
        [],
        id=Text,
        author=Text,
        message=Text,
        circle=Text,
        role=Text,
        name=Text,
        relation=Text,
        concept=Text,
        term=Text,
        names=JSON,
        total=Boolean,
        denial=Boolean,
        at=DateTime,
        stated_at=DateTime,
    )
    _table("uses", ["fact"], [], fact=Text, count=Integer, last=DateTime)
    _table(
        "versions",
        ["fact", "id"],
        [],
        fact=Text,
        id=Text,
        text=Text,
        reading=JSON,
        at=DateTime,
        kept_until=DateTime,
    )
    _table("unscrubbed", ["id"], [], id=Text)
    _table(
        "tombstones",
        ["fingerprint", "author"],
        [],
        fingerprint=Text,
        author=Text,
        strict_until=DateTime,
    )
    _table(
        "events",
        ["id"],
        [],
        id=Text,
        position=BigInteger,
        at=DateTime,
        actor=Text,
        action=Text,
        targets=JSON,
        detail=JSON,
    )
    _index("spaces", "owner")
    _index("messages", "space", "fingerprint")
    for table in ("messages", "passages", "events"):
        _index(table, "space", "position")
