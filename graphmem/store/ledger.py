"""A space's facts, sources and endings in memory, with the changes that are yet to be saved."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from graphmem.store import schema
from graphmem.store.records import EndingRecord, FactRecord, SourceRecord, as_row
from graphmem.store.space import Row, Space

_Value = TypeVar("_Value")


class _Copy(dict[str, _Value]):
    """Notes which keys were written, so that finding the difference costs no more than it holds."""

    def __init__(self, original: dict[str, _Value]) -> None:
        super().__init__(original)
        self.original = original
        self.written: dict[str, None] = {}

    def __setitem__(self, key: str, value: _Value) -> None:
        self.written[key] = None
        super().__setitem__(key, value)

    def update(self, values: Mapping[str, _Value], /) -> None:  # type: ignore[override]
        for key, value in values.items():
            self[key] = value


def _written(old: dict[str, _Value], new: dict[str, _Value]) -> list[str]:
    ids = new.written if isinstance(new, _Copy) and new.original is old else new
    return [id for id in ids if id in new and new[id] is not old.get(id)]


def _difference(old: dict[str, _Value], new: dict[str, _Value]) -> tuple[list[str], list[str]]:
    """The keys that were written, and those that are gone."""
    written = _written(old, new)
    has_all = len(new) == len(old) + sum(id not in old for id in written)
    return written, [] if has_all else [id for id in old if id not in new]


@dataclass
class Ledger:
    """Decisions are made on a copy, and `save` writes the difference."""

    facts: dict[str, FactRecord] = field(default_factory=dict)
    sources: dict[str, tuple[SourceRecord, ...]] = field(default_factory=dict)
    endings: dict[str, EndingRecord] = field(default_factory=dict)

    @classmethod
    def load(cls, space: Space) -> "Ledger":
        ledger = cls()
        ledger._take(
            space.rows(schema.facts, order=schema.facts.c.valid_from),
            space.rows(schema.sources),
            space.rows(schema.endings, order=schema.endings.c.stated_at),
        )
        return ledger

    def reloaded(self, space: Space, ids: Collection[str]) -> "Ledger":
        """With these facts and endings as the store has them now."""
        if not ids:
            return self
        ledger = self.settled()
        facts = space.rows_among(schema.facts.c.id, ids)
        others = set(ids).difference(row["id"] for row in facts)
        for id in ids:
            ledger.sources.pop(id, None)
        for id in others:
            ledger.facts.pop(id, None)
            ledger.endings.pop(id, None)
        ledger._take(
            sorted(facts, key=lambda row: (row["valid_from"], row["id"])),
            space.rows_among(schema.sources.c.fact, ids),
            space.rows_among(schema.endings.c.id, others),
        )
        return ledger

    def _take(self, facts: Iterable[Row], sources: Iterable[Row], endings: Iterable[Row]) -> None:
        self.facts.update({row["id"]: FactRecord(**row) for row in facts})
        self.endings.update({row["id"]: EndingRecord(**row) for row in endings})
        by_fact: dict[str, list[SourceRecord]] = {}
        for row in sorted(sources, key=lambda row: (row["at"], row["message"])):
            by_fact.setdefault(row["fact"], []).append(SourceRecord(**row))
        self.sources.update({id: tuple(found) for id, found in by_fact.items()})

    def copy(self) -> "Ledger":
        return Ledger(_Copy(self.facts), _Copy(self.sources), _Copy(self.endings))

    def settled(self) -> "Ledger":
        """A copy with no memory of what it was copied from."""
        return Ledger(dict(self.facts), dict(self.sources), dict(self.endings))

    def change(self, id: str, /, **values: Any) -> FactRecord:
        self.facts[id] = replace(self.facts[id], **values)
        return self.facts[id]

    def add_source(self, source: SourceRecord) -> bool:
        """False if that message is already a source of the fact."""
        known = self.sources.get(source.fact, ())
        if is_new := all(other.message != source.message for other in known):
            self.sources[source.fact] = (*known, source)
        return is_new

    def remove(self, id: str) -> None:
        del self.facts[id]
        self.sources.pop(id, None)

    def changed_since(self, before: "Ledger") -> list[FactRecord]:
        return [self.facts[id] for id in _written(before.facts, self.facts)]

    def endings_since(self, before: "Ledger") -> list[str]:
        return [id for id in _written(before.endings, self.endings) if id not in before.endings]

    def save(self, space: Space, before: "Ledger") -> list[str]:
        """Returns the ids of the facts and endings that differ, in their sources or otherwise."""
        facts = _save(space, schema.facts, before.facts, self.facts)
        for column in (schema.uses.c.fact, schema.versions.c.fact):
            space.delete_among(column, (id for id in facts if id not in self.facts))
        endings = _save(space, schema.endings, before.endings, self.endings)
        sourced = _save_sources(space, before.sources, self.sources)
        return list(dict.fromkeys([*facts, *endings, *sourced]))


def _save(space: Space, table: Any, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    written, gone = _difference(old, new)
    space.delete_among(table.c.id, (id for id in (*written, *gone) if id in old))
    space.insert(table, (as_row(new[id]) for id in written))
    return [*written, *gone]


def _save_sources(
    space: Space, old: dict[str, tuple[SourceRecord, ...]], new: dict[str, tuple[SourceRecord, ...]]
) -> list[str]:
    """A fact that is told for the hundredth time gains one row, and keeps the others."""
    written, gone = _difference(old, new)
    kept = {id: len(was) for id in written if (was := old.get(id, ())) == new[id][: len(was)]}
    space.delete_among(schema.sources.c.fact, (id for id in (*written, *gone) if id not in kept))
    space.insert(schema.sources, (as_row(s) for id in written for s in new[id][kept.get(id, 0) :]))
    return [*written, *gone]
