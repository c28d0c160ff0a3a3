"""Reads every row of a store, and says where they disagree. It quotes none of them."""

from collections.abc import Iterator

from graphmem.store import schema
from graphmem.store.database import Database
from graphmem.store.moving import Progress
from graphmem.store.space import Space


def _disagreements(space: Space) -> Iterator[str]:
    rows = {table: space.rows(table) for table in schema.metadata.tables.values()}
    messages = {row["id"]: row for row in rows[schema.messages]}
    facts = {row["id"] for row in rows[schema.facts]}
    for table, column, known in (
        (schema.passages, "message", messages),
        (schema.sources, "message", messages),
        (schema.sources, "fact", facts),
        (schema.uses, "fact", facts),
        (schema.versions, "fact", facts),
    ):
        if orphans := sum(row[column] not in known for row in rows[table]):
            yield f"{orphans:,} in {table.name} name a {column} that is not there"
    for passage in rows[schema.passages]:
        if (message := messages.get(passage["message"])) and passage["end"] > len(message["text"]):
            yield f"a passage reaches beyond the message {message['id']}"
    for table in (schema.messages, schema.events):
        if len({row["position"] for row in rows[table]}) < len(rows[table]):
            yield f"rows of {table.name} share a position"
    if len({len(row["vector"]) for row in (*rows[schema.passages], *rows[schema.facts])}) > 1:
        yield "its vectors differ in length"


def problems(database: Database, progress: Progress = iter) -> list[str]:
    found = []
    for key in progress(database.spaces()):
        with database.read(key) as space:
            found += [f"In {key}, {problem}." for problem in _disagreements(space)]
    return found
