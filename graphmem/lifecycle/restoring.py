"""`restore`: adds what an export holds and the space lacks, screened like anything else."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from graphmem.errors import AccessError
from graphmem.language.messages import Message
from graphmem.language.secrets import remove_secrets_from_data
from graphmem.lifecycle.archive import Archive, read_archive
from graphmem.lifecycle.consent import claim_categories
from graphmem.lifecycle.eraser import bury
from graphmem.model import Receipt, Withheld
from graphmem.state import standing
from graphmem.state.access import DISMISSED, read_access
from graphmem.state.change import Change, changing
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.records import EndingRecord, FactRecord, MessageRecord, SourceRecord
from graphmem.writing import screening
from graphmem.writing.extraction.statement import Statement
from graphmem.writing.receipts import receipt
from graphmem.writing.storing import rewrite_messages, use_embedder, vectors

_WORDS = ("text", "term", "name", "names", "role", "concept", "metadata", "bridges")


class _Restorer:
    def __init__(self, view: View, change: Change, archive: Archive) -> None:
        self._atlas, self._change, self._archive = view.handle.atlas, change, archive
        access = read_access(view.handle, change.space)
        self.screen = screening.Screen(access, change.space.key, self._atlas)
        self._deliberate = screening.Screen(access, change.space.key, self._atlas, deliberate=True)
        self.secrets: dict[str, None] = {}
        self.barred: set[str] = set()

    def _fields(self, entry: Any) -> dict[str, Any]:
        fields: dict[str, Any] = entry.model_dump()
        for name in fields.keys() & _WORDS:
            fields[name], kinds = remove_secrets_from_data(fields[name])
            self.secrets.update(dict.fromkeys(kinds))
        return fields

    def _allows(self, categories: frozenset[str], screen: screening.Screen | None = None) -> bool:
        barred = categories & (screen or self.screen).barred
        self.barred |= barred
        return not barred

    def _metadata(self, metadata: dict[str, Any]) -> dict[str, Any]:
        kept, barred = self.screen.metadata(metadata)
        self.barred |= barred
        return kept

    def facts(self) -> list[FactRecord]:
        """Returns all the export's facts, whether or not they were stored."""
        change, was_shared = self._change, self._archive.scope.get("kind") == "shared"
        facts = [
            FactRecord(**self._fields(entry), author=change.user) for entry in self._archive.facts
        ]
        if any(
            fact.id in change.ledger.facts and change.ledger.facts[fact.id].author != change.user
            for fact in facts
        ):
            raise AccessError("The export holds facts that are another member's in this space.")
        new = []
        for fact in (fact for fact in facts if fact.id not in change.ledger.facts):
            is_deliberate = was_shared and fact.origin == "stated" and fact.circle == "self"
            categories = claim_categories(fact, fact.text, self._atlas) | {fact.category}
            if self._allows(categories, self._deliberate if is_deliberate else None):
                new.append(replace(fact, metadata=self._metadata(fact.metadata)))
        found = vectors(self._atlas.embedder, [fact.text for fact in new])
        change.ledger.facts.update(
            {fact.id: replace(fact, vector=found[fact.text]) for fact in new}
        )
        return facts

    def messages(self, facts: list[FactRecord]) -> list[str]:
        change, by_id = self._change, {fact.id: fact for fact in facts}
        sources = [
            SourceRecord(**self._fields(entry))
            for entry in self._archive.sources
            if entry.fact in by_id
        ]
        stated: dict[str, list[Statement]] = defaultdict(list)
        for source in sources:
            fact = by_id[source.fact]
            concept = fact.concept if fact.concept in self._atlas.map.concepts else ""
            stated[source.message].append(
                Statement(
                    subject=standing.person(fact),
                    relation=fact.relation,
                    concept=concept,
                    text=source.text,
                )
            )
        position, new = change.space.next_position(schema.messages), {}
        for offset, entry in enumerate(self._archive.messages):
            known = change.before.index.get(entry.id)
            if known and (known.author != change.user or not {*known.withheld} - {*entry.withheld}):
                continue
            record = MessageRecord(
                **self._fields(entry),
                position=known.position if known else position + offset,
                author=change.user,
                receipt=change.id,
            )
            screened = self.screen.message(Message(record.role, record.text), stated[record.id])
            self.barred |= screened.barred
            withheld = sorted({*record.withheld, *screened.barred & self.screen.askable})
            if not known or known.text != screened.text:
                new[record.id] = replace(
                    record,
                    text=screened.text,
                    withheld=withheld,
                    metadata=self._metadata(record.metadata),
                )
        rewrite_messages(change, self._atlas.embedder, list(new.values()))
        for source in sources:
            is_there = source.message in new or change.before.index.get(source.message)
            is_new = source.message in new or source.fact not in change.before.ledger.facts
            if (
                is_there
                and is_new
                and source.fact in change.ledger.facts
                and self._allows(screening.categories_of_text(source.text, self._atlas))
            ):
                change.ledger.add_source(source)
        return list(new)

    def endings(self) -> None:
        for entry in self._archive.endings:
            ending = EndingRecord(**self._fields(entry), author=self._change.user)
            if self._allows(claim_categories(ending, "", self._atlas)):
                self._change.ledger.endings.setdefault(ending.id, ending)

    def the_rest(self) -> None:
        change, archive, space = self._change, self._archive, self._change.space
        new = change.ledger.facts.keys() - change.before.ledger.facts.keys()
        space.insert(
            schema.uses,
            {use.fact: use.model_dump() for use in archive.uses if use.fact in new}.values(),
        )
        versions = {
            entry.id: self._fields(entry) for entry in archive.versions if entry.fact in new
        }
        space.insert(
            schema.versions,
            (
                v
                for v in versions.values()
                if self._allows(screening.categories_of_text(v["text"], self._atlas))
            ),
        )
        dismissed = [*space.settings(change.user).get(DISMISSED, ()), *archive.dismissed]
        space.set(DISMISSED, list(dict.fromkeys(dismissed)) or None, change.user)
        bury(change, {stone.fingerprint: stone.strict_until for stone in archive.tombstones})
        logged = {
            row["id"] for row in space.rows_among(schema.events.c.id, (e.id for e in archive.log))
        }
        events = {event.id: event.model_dump() for event in archive.log if event.id not in logged}
        start, author = space.next_position(schema.events), archive.scope.get("user")
        space.insert(
            schema.events,
            (
                {
                    **event,
                    "position": position,
                    "actor": change.user if event["actor"] == author else "restored",
                }
                for position, event in enumerate(events.values(), start)
            ),
        )


def restore(view: View, data: object) -> Receipt:
    """A file grants no consent: that is the user's to give, here and now."""
    handle, archive = view.handle, read_archive(data)
    if view.access.status != "ok":
        return Receipt(status=view.access.status)
    with changing(handle.database, handle.home, handle.user, view.now) as change:
        use_embedder(change, handle.embedder)
        restorer = _Restorer(view, change, archive)
        messages = restorer.messages(restorer.facts())
        restorer.endings()
        restorer.the_rest()
        done = Receipt()
        if ids := [*messages, *(fact.id for fact in change.changed())]:
            done = replace(receipt(handle, change, "restore", ids), stored=len(messages))
    reasons = restorer.screen.reasons(restorer.barred)
    withheld = [*(Withheld("secret", kind) for kind in restorer.secrets), *reasons]
    return replace(
        done, withheld=withheld, needs_consent=[w.kind for w in reasons if w.reason == "consent"]
    )
