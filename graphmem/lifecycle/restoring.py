"""`restore`: adds what an export holds and the space lacks."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from graphmem.errors import AccessError
from graphmem.lifecycle.admission import Admission
from graphmem.lifecycle.archive import Archive, read_archive
from graphmem.lifecycle.withdrawal import as_statement
from graphmem.model import Receipt
from graphmem.riskmap.atlas import Atlas
from graphmem.state.access import DISMISSED, read_access
from graphmem.state.change import Change, changing
from graphmem.state.view import View
from graphmem.state.waiting import is_screened_from
from graphmem.store import schema
from graphmem.store.records import EndingRecord, FactRecord, MessageRecord, SourceRecord
from graphmem.writing.extraction.statement import Statement
from graphmem.writing.receipts import receipt
from graphmem.writing.replay import bury, unbury
from graphmem.writing.storing import rewrite_messages, use_embedder, vectors


@dataclass
class _Restorer:
    change: Change
    archive: Archive
    admission: Admission
    atlas: Atlas

    def run(self) -> list[str]:
        """Returns the messages that were stored or filled in."""
        fields, user = self.admission.fields, self.change.user
        facts = {e.id: FactRecord(**fields(e), author=user) for e in self.archive.facts}
        sources = [SourceRecord(**fields(e)) for e in self.archive.sources if e.fact in facts]
        stated: dict[str, list[Statement]] = defaultdict(list)
        for source in sources:
            stated[source.message].append(as_statement(facts[source.fact], source.text, self.atlas))
        new_facts, new_messages = self._facts(facts.values()), self._messages(stated)
        self._sources(sources, new_facts, new_messages)
        self._endings()
        self._pasts(new_facts)
        self._choices(new_messages.values())
        self._log()
        return list(new_messages)

    def _facts(self, facts: Collection[FactRecord]) -> set[str]:
        known = self.change.ledger.facts
        if any(fact.id in known and known[fact.id].author != fact.author for fact in facts):
            raise AccessError("The export holds facts that are another member's in this space.")
        new = [kept for f in facts if f.id not in known and (kept := self.admission.fact(f))]
        found = vectors(self.atlas.embedder, [fact.text for fact in new])
        known.update({fact.id: replace(fact, vector=found[fact.text]) for fact in new})
        return {fact.id for fact in new}

    def _messages(self, stated: dict[str, list[Statement]]) -> dict[str, MessageRecord]:
        """A message that is there already is filled in, if more of it is now allowed."""
        change, new = self.change, {}
        first = change.space.next_position(schema.messages)
        for position, entry in enumerate(self.archive.messages, first):
            known = change.before.index.get(entry.id)
            if known and (known.author != change.user or not _lacks(known, entry.text)):
                continue
            record = MessageRecord(
                **self.admission.fields(entry),
                position=known.position if known else position,
                author=change.user,
                receipt=known.receipt if known else change.id,
            )
            if (record := self.admission.message(record, stated[record.id])) != known:
                new[record.id] = record
        rewrite_messages(change, self.atlas.embedder, list(new.values()))
        return new

    def _sources(
        self, sources: list[SourceRecord], new_facts: set[str], new_messages: Collection[str]
    ) -> None:
        ledger, index = self.change.ledger, self.change.before.index
        for source in sources:
            known = index.get(source.message)
            is_missing = source.message in new_messages or (
                source.fact in new_facts and known and known.author == self.change.user
            )
            if (
                is_missing
                and source.fact in ledger.facts
                and self.admission.allows_text(source.text)
            ):
                ledger.add_source(source)

    def _endings(self) -> None:
        for entry in self.archive.endings:
            ending = EndingRecord(**self.admission.fields(entry), author=self.change.user)
            if ending.id not in self.change.ledger.endings and self.admission.allows_ending(ending):
                self.change.ledger.endings[ending.id] = ending

    def _pasts(self, facts: set[str]) -> None:
        """How often the new facts were used, and what they said before an edit."""
        archive, space, admission = self.archive, self.change.space, self.admission
        uses = {use.fact: use.model_dump() for use in archive.uses if use.fact in facts}
        space.insert(schema.uses, uses.values())
        versions = {v.id: admission.fields(v) for v in archive.versions if v.fact in facts}
        allowed = [v for v in versions.values() if admission.allows_text(v["text"])]
        self.change.rewritten |= bool(allowed)  # Caches know when the next version expires.
        space.insert(schema.versions, ({**version, "reading": {}} for version in allowed))

    def _choices(self, restored: Collection[MessageRecord]) -> None:
        """What the user dismissed and erased. What they bring back is erased no longer."""
        archive, space, user = self.archive, self.change.space, self.change.user
        dismissed = [*space.settings(user).get(DISMISSED, ()), *archive.dismissed]
        space.set(DISMISSED, list(dict.fromkeys(dismissed)) or None, user)
        unbury(space, user, [message.fingerprint for message in restored])
        bury(space, user, {stone.fingerprint: stone.strict_until for stone in archive.tombstones})

    def _log(self) -> None:
        archive, space = self.archive, self.change.space
        events = {event.id: event.model_dump() for event in archive.log}
        for row in space.rows_among(schema.events.c.id, events):
            del events[row["id"]]
        for event in events.values():
            is_own = event["actor"] == archive.scope.get("user")
            event["actor"] = self.change.user if is_own else "restored"
            event["detail"].pop("undo", None)  # A file must not tell `undo` what to do.
        space.append_events(events.values())


def _lacks(stored: MessageRecord, text: str) -> bool:
    """Whether the export may have what screening kept out. What was erased since stays out."""
    return is_screened_from(stored.text, text) and (stored.text != text or bool(stored.withheld))


def restore(view: View, data: object) -> Receipt:
    """A file grants no consent: that is the user's to give, here and now."""
    handle, archive = view.handle, read_archive(data)
    with changing(handle.database, handle.home, handle.user, view.now) as change:
        access, was_shared = (
            read_access(handle, change.space),
            archive.scope.get("kind") == "shared",
        )
        if access.status != "ok":
            return Receipt(status=access.status)
        use_embedder(change, handle.embedder)
        admission = Admission(access, handle.home, handle.atlas, was_shared=was_shared)
        messages, done = _Restorer(change, archive, admission, handle.atlas).run(), Receipt()
        if ids := [*messages, *(fact.id for fact in change.changed())]:
            done = replace(receipt(handle, change, "restore", ids), stored=len(messages))
    withheld = admission.withheld()
    asked = [item.kind for item in withheld if item.reason == "consent"]
    return replace(done, withheld=withheld, needs_consent=asked)
