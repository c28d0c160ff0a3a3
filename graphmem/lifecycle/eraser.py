"""One user's words in one space, from which things are taken out before all is saved at once."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from graphmem.language.secrets import REMOVED
from graphmem.model import Remnant
from graphmem.riskmap.atlas import Atlas
from graphmem.state.change import Change
from graphmem.state.index import MessageIndex
from graphmem.state.waiting import WITHHELD
from graphmem.store import schema
from graphmem.store.ledger import Ledger
from graphmem.store.records import EndingRecord, FactRecord, MessageRecord, SourceRecord
from graphmem.store.space import Space
from graphmem.writing import likeness
from graphmem.writing.replay import bury
from graphmem.writing.storing import remove_messages, rewrite_messages, use_embedder, vectors


class Eraser:
    """Changes the ledger that it is given. Nothing reaches the store before `commit`."""

    def __init__(
        self, space: Space, ledger: Ledger, index: MessageIndex, user: str, atlas: Atlas
    ) -> None:
        self.ledger, self.atlas, self._user = ledger, atlas, user
        self.before = {m.id: m for m in index.messages() if m.author == user}
        self.messages = dict(self.before)
        own = {fact.id for fact in self.own_facts()}
        self.versions = {r["id"]: r for r in space.rows(schema.versions) if r["fact"] in own}
        self.erased: list[FactRecord] = []
        self.stays: dict[Remnant, None] = {}
        self._texts = {id: fact.text for id, fact in ledger.facts.items()}
        self._versions = set(self.versions)

    @property
    def removed(self) -> list[str]:
        return [id for id in self.before if id not in self.messages]

    @property
    def trimmed(self) -> list[MessageRecord]:
        return [message for id, message in self.messages.items() if message != self.before[id]]

    def own_facts(self) -> list[FactRecord]:
        return [fact for fact in self.ledger.facts.values() if fact.author == self._user]

    def own_endings(self) -> list[EndingRecord]:
        return [ending for ending in self.ledger.endings.values() if ending.author == self._user]

    def sources_by_message(self) -> dict[str, list[SourceRecord]]:
        found: dict[str, list[SourceRecord]] = defaultdict(list)
        for source in (source for sources in self.ledger.sources.values() for source in sources):
            found[source.message].append(source)
        return found

    def leave(self, what: str, id: str | None = None) -> None:
        """Tells the user of something that stays."""
        self.stays[Remnant(what, "until you delete it", id)] = None

    def drop_facts(self, ids: Iterable[str]) -> None:
        for id in list(ids):
            self.erased.append(self.ledger.facts[id])
            self.ledger.remove(id)

    def rewrite(self, message: MessageRecord, text: str) -> None:
        """A message with no words left goes, unless it marks some that wait for consent."""
        self.messages[message.id] = replace(message, text=text)
        is_empty = not re.search(r"\w", text.replace(REMOVED, "").replace(WITHHELD, ""))
        if text != message.text and is_empty and not message.withheld:
            self.drop_messages([message.id])

    def replace_words(self, source: SourceRecord, words: str) -> bool:
        """Puts `words` where a fact stood. False if they are another fact's words too."""
        if not (message := self.messages.get(source.message)):
            return True
        kept = [s.text for s in self.sources_by_message()[message.id] if s.fact != source.fact]
        if any(text in source.text or source.text in text for text in kept):
            return False
        if source.text in message.text:
            self.rewrite(message, message.text.replace(source.text, words))
        elif message.withheld:
            # They stood in a withheld sentence. The change tells whoever holds that to let it go.
            self.rewrite(message, f"{message.text} {words}")
        elif not kept:  # "Yes", in answer to a question.
            self.rewrite(message, words)
        return True

    def drop_messages(self, ids: Collection[str], *, keep_endings: bool = True) -> None:
        """A fact that was also stated elsewhere goes on in the words used there."""
        ids = set(ids)
        for id in ids:
            self.messages.pop(id, None)
        for id, sources in list(self.ledger.sources.items()):
            if (left := tuple(s for s in sources if s.message not in ids)) != sources:
                self.ledger.sources[id] = left
                self._reword(self.ledger.facts[id], left)
        for ending in () if keep_endings else self.own_endings():
            if ending.message in ids:
                del self.ledger.endings[ending.id]

    def _reword(self, fact: FactRecord, left: tuple[SourceRecord, ...]) -> None:
        if not left:
            return
        said = f" {likeness.wording(' '.join(source.text for source in left))} "
        names = [
            name
            for name in fact.names
            if fact.relation != "keeps" or f" {likeness.wording(name)} " in said
        ]
        self.ledger.change(fact.id, names=names)
        if fact.origin != "stated":
            is_still_said = any(source.text == fact.text for source in left)
            first = self.messages.get(left[0].message)
            self.ledger.change(
                fact.id,
                text=fact.text if is_still_said else left[-1].text,
                metadata=first.metadata if first else fact.metadata,
            )

    def commit(self, change: Change, strict_until: datetime | None) -> None:
        """With `strict_until`, each message that lost words gets a tombstone."""
        embedder, removed, trimmed = self.atlas.embedder, self.removed, self.trimmed
        use_embedder(change, embedder)
        reworded = [f for f in self.ledger.facts.values() if f.text != self._texts.get(f.id)]
        found = vectors(embedder, [fact.text for fact in reworded])
        for fact in reworded:
            self.ledger.change(fact.id, vector=found[fact.text])
        remove_messages(change, removed)
        rewrite_messages(change, embedder, trimmed)
        change.space.delete_among(schema.versions.c.id, self._versions - self.versions.keys())
        change.note_erasure()
        if strict_until:
            cut = (m.id for m in trimmed if m.text != self.before[m.id].text)
            prints = (self.before[id].fingerprint for id in (*removed, *cut))
            bury(change.space, change.user, dict.fromkeys(prints, strict_until))
