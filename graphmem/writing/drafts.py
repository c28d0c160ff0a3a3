"""Turns a statement into the record that it would become."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from graphmem.riskmap.graph import RiskMap
from graphmem.store.records import EndingRecord, FactRecord, SourceRecord, new_id
from graphmem.writing.extraction.statement import Stance, Statement


@dataclass(frozen=True, slots=True)
class Occasion:
    """Who said something, when and where."""

    author: str
    at: datetime
    now: datetime
    message: str | None = None
    conversation: str | None = None
    metadata: dict[str, Any] | None = None

    def source(self, fact: str, text: str) -> SourceRecord | None:
        if self.message is None:
            return None
        return SourceRecord(fact, self.message, text, self.at, self.conversation)


@dataclass(frozen=True, slots=True)
class Draft:
    statement: Statement
    categories: frozenset[str] = frozenset()
    vector: bytes = b""
    bridges: tuple[dict[str, Any], ...] = ()

    def _claim(self) -> dict[str, Any]:
        said, subject = self.statement, self.statement.subject
        whose = {"circle": subject.circle, "role": subject.role, "name": subject.name}
        what = {"relation": said.relation, "concept": said.concept, "term": said.term}
        return {**whose, **what, "names": list(said.names)}

    def fact(self, occasion: Occasion, riskmap: RiskMap) -> FactRecord:
        said, timing = self.statement, self.statement.timing
        concept = riskmap.concepts.get(said.concept)
        own_category = concept and concept.category in self.categories and concept.category
        fact = FactRecord(
            **self._claim(),
            id=new_id("f"),
            author=occasion.author,
            text=said.text,
            count=said.count,
            lasting=said.lasting,
            replaces=said.replaces,
            pinned=said.pinned,
            category=own_category or min(self.categories, default=""),
            origin=said.origin,
            metadata=occasion.metadata or {},
            bridges=list(self.bridges),
            vector=self.vector,
            created_at=occasion.now,
            stated_at=occasion.at,
            valid_from=timing.begins or occasion.at,
            due=timing.due,
            lapses=timing.lapses,
            born=timing.born,
        )
        if concept and concept.ages and not fact.born:
            # "My toddler" is taken to be as young as can be, and so never outgrows a risk early.
            return replace(fact, born=occasion.at - concept.ages[0])
        return fact

    def ending(self, occasion: Occasion) -> EndingRecord:
        said = self.statement
        return EndingRecord(
            **self._claim(),
            id=new_id("n"),
            author=occasion.author,
            message=occasion.message or "",
            total=said.total,
            denial=said.stance is not Stance.ENDS,
            at=said.timing.begins or occasion.at,
            stated_at=occasion.at,
        )
