"""Copies a store into another, one space at a time, and checks every row of the copy."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Table

from graphmem.errors import InputError, StoreError
from graphmem.store import schema
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Row, Space

Content = dict[Table, list[Row]]
Progress = Callable[[Sequence[SpaceKey]], Iterable[SpaceKey]]

# A setting of the copy: the digest of what was copied. It tells which side has changed since.
_COPIED = "copied"
_TABLES = [table for table in schema.metadata.tables.values() if table is not schema.unscrubbed]


@dataclass
class Moved:
    copied: int = 0  # Spaces.
    rows: int = 0
    present: int = 0  # Spaces that an earlier run had copied.
    conflicts: list[SpaceKey] = field(default_factory=list)  # Written on both sides, and left.


def _content(space: Space) -> Content:
    content = {table: space.rows(table) for table in _TABLES}
    content[schema.settings] = [row for row in content[schema.settings] if row["name"] != _COPIED]
    return content


def _digest(content: Content) -> str:
    rows = ((table.name, *row.values()) for table, rows in content.items() for row in rows)
    each = sorted(hashlib.sha256(ascii(row).encode()).digest() for row in rows)
    return hashlib.sha256(b"".join(each)).hexdigest()


def _put(space: Space, content: Content, moved: Moved) -> None:
    digest, there, copied = _digest(content), _content(space), space.settings().get(_COPIED)
    if digest in (copied, held := _digest(there)):
        moved.present += 1
        return
    # Someone who only tried a recall on the new store has left nothing there but a log.
    is_blank = not any(there[t] for t in _TABLES if t not in (schema.spaces, schema.events))
    if held != copied and (copied or not is_blank):
        moved.conflicts.append(space.key)
        return
    space.replace_all(content)
    if _digest(_content(space)) != digest:
        raise StoreError(f"The copy of {space.key} differs from it, and was not kept.")
    space.set(_COPIED, digest)
    if copied:
        space.note_erasure()  # What was replaced may have been erased from the source.
    elif earlier := sorted(there[schema.events], key=lambda event: event["position"]):
        known = {event["id"] for event in content[schema.events]}
        space.append_events([event for event in earlier if event["id"] not in known])
    moved.copied += 1
    moved.rows += sum(map(len, content.values()))


def move(source: Database, target: Database, progress: Progress = iter) -> Moved:
    """Only reads the source, and never overwrites what was written to the target in other ways."""
    if source.identity == target.identity:
        raise InputError("The source and the target are the same store.")
    moved = Moved()
    for key in progress(source.spaces()):
        with source.read(key) as space:
            content = _content(space)
        with target.write(key) as space:
            _put(space, content, moved)
    target.scrub()
    return moved


def behind(source: Database, target: Database, progress: Progress = iter) -> list[SpaceKey]:
    """The spaces of the source that are not as they were when they were copied."""

    def is_behind(key: SpaceKey) -> bool:
        with source.read(key) as space:
            digest = _digest(_content(space))
        with target.read(key) as space:
            return digest != space.settings().get(_COPIED) and digest != _digest(_content(space))

    return list(filter(is_behind, progress(source.spaces())))
