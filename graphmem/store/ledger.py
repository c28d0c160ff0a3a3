"""A space's facts, sources and endings in memory, with the changes that are yet to be saved."""

from dataclasses import dataclass, field, replace
from typing import Any

from graphmem.store import schema
from graphmem.store.records import EndingRecord, FactRecord, SourceRecord, as_row
from graphmem.store.space import Space


@dataclass
class Ledger:
    """Decisions are made on a copy, and `save` writes the difference."""

    facts: dict[str, FactRecord] = field(default_factory=dict)
    sources: dict[str, tuple[SourceRecord, ...]] = field(default_factory=dict)
    endings: dict[str, EndingRecord] = field(default_factory=dict)

    @classmethod
    def load(cls, space: Space) -> "Ledger":
        ledger = cls()
        for row in space.rows(schema.facts, order=schema.facts.c.valid_from):
            ledger.facts[row["id"]] = FactRecord(**row)
        for row in space.rows(schema.sources, order=schema.sources.c.at):
            ledger.add_source(SourceRecord(**row))
        for row in space.rows(schema.endings):
            ledger.endings[row["id"]] = EndingRecord(**row)
        return ledger

    def copy(self) -> "Ledger":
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
        return [fact for id, fact in self.facts.items() if before.facts.get(id) is not fact]

    def save(self, space: Space, before: "Ledger") -> None:
        gone = before.facts.keys() - self.facts.keys()
        for column in (schema.uses.c.fact, schema.versions.c.fact):
            space.delete_among(column, gone)
        for column, old, new in (
            (schema.facts.c.id, before.facts, self.facts),
            (schema.endings.c.id, before.endings, self.endings),
            (schema.sources.c.fact, before.sources, self.sources),
        ):
            _save(space, column, dict(old), dict(new))


def _save(space: Space, column: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    space.delete_among(column, (id for id, value in old.items() if new.get(id) is not value))
    fresh = (value for id, value in new.items() if old.get(id) is not value)
    records = (r for value in fresh for r in (value if isinstance(value, tuple) else (value,)))
    space.insert(column.table, map(as_row, records))
