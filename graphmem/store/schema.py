"""The tables as they are today. Every key starts with tenant and space.

A change here needs a migration in `migrations/versions/`; a test compares the two.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "1"
PREFIX = "graphmem_"  # On PostgreSQL the tables may share a database with an application's.
VERSION_TABLE = f"{PREFIX}version"
SHARD_TABLE = f"{PREFIX}shard"  # Only on a shard: its number, and how many there are.


class Instant(TypeDecorator[datetime]):
    """Stored in UTC, and read back with its time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Words(TypeDecorator[str]):
    """Without NUL, which PostgreSQL refuses. Messages have none by now, but an LLM's reply may."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


metadata = MetaData()


def _table(name: str, key: list[str], optional: list[str], /, **types: Any) -> Table:
    key = ["tenant", "space", *key]
    columns = (
        Column(column, kind, primary_key=column in key, nullable=column in optional)
        for column, kind in {"tenant": Text, "space": Text, **types}.items()
    )
    return Table(f"{PREFIX}{name}", metadata, *columns)


# `revision` changes with every write that a reader must see. `epoch` changes when passages are
# rewritten or removed, and not merely added, so that caches know when to start again.
# `trail` lists recent revisions, each with the facts and endings that the next one changed.
spaces = _table(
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
settings = _table("settings", ["name", "user"], [], name=Text, user=Text, value=JSON)
messages = _table(
    "messages",
    ["id"],
    ["conversation"],
    id=Text,
    position=BigInteger,
    author=Text,
    conversation=Text,
    role=Text,
    text=Words,
    at=Instant,
    stored_at=Instant,
    fingerprint=Text,
    receipt=Text,
    withheld=JSON,
    metadata=JSON,
)
passages = _table(
    "passages",
    ["message", "number"],
    [],
    message=Text,
    number=Integer,
    position=BigInteger,
    start=Integer,
    end=Integer,
    terms=Words,
    vector=LargeBinary,
)
facts = _table(
    "facts",
    ["id"],
    ["valid_until", "due", "lapses", "born", "ended_by"],
    id=Text,
    author=Text,
    text=Words,
    circle=Text,
    role=Words,
    name=Words,
    relation=Text,
    concept=Text,
    term=Words,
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
    created_at=Instant,
    stated_at=Instant,
    valid_from=Instant,
    valid_until=Instant,
    due=Instant,
    lapses=Instant,
    born=Instant,
    ended_by=Text,
)
sources = _table(
    "sources",
    ["fact", "message"],
    ["conversation"],
    fact=Text,
    message=Text,
    text=Words,
    at=Instant,
    conversation=Text,
)
endings = _table(
    "endings",
    ["id"],
    [],
    id=Text,
    author=Text,
    message=Text,
    circle=Text,
    role=Words,
    name=Words,
    relation=Text,
    concept=Text,
    term=Words,
    names=JSON,
    total=Boolean,
    denial=Boolean,
    at=Instant,
    stated_at=Instant,
)
uses = _table("uses", ["fact"], [], fact=Text, count=Integer, last=Instant)
# `reading` is how the words were understood, so that an undo need not read them again.
versions = _table(
    "versions",
    ["fact", "id"],
    [],
    fact=Text,
    id=Text,
    text=Words,
    reading=JSON,
    at=Instant,
    kept_until=Instant,
)
# Erasures whose words may still lie in unused parts of the file. See `Sqlite.scrub`.
unscrubbed = _table("unscrubbed", ["id"], [], id=Text)
tombstones = _table(
    "tombstones", ["fingerprint", "author"], [], fingerprint=Text, author=Text, strict_until=Instant
)
events = _table(
    "events",
    ["id"],
    [],
    id=Text,
    position=BigInteger,
    at=Instant,
    actor=Text,
    action=Text,
    targets=JSON,
    detail=JSON,
)

Index("graphmem_spaces_by_owner", spaces.c.tenant, spaces.c.owner)
Index(
    "graphmem_messages_by_fingerprint", messages.c.tenant, messages.c.space, messages.c.fingerprint
)
Index("graphmem_messages_by_position", messages.c.tenant, messages.c.space, messages.c.position)
Index("graphmem_passages_by_position", passages.c.tenant, passages.c.space, passages.c.position)
Index("graphmem_events_by_position", events.c.tenant, events.c.space, events.c.position)
