"""Works out what an erasure takes from a space, and spares the other facts of the same message."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from graphmem.language.secrets import REMOVED
from graphmem.lifecycle.traces import Trace, Traces
from graphmem.model import Remnant
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.state.change import Change
from graphmem.state.index import MessageIndex
from graphmem.store import schema
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord, MessageRecord, SourceRecord
from graphmem.writing import likeness
from graphmem.writing.screening import WITHHELD
from graphmem.writing.storing import remove_messages, rewrite_messages, use_embedder, vectors

_NEIGHBOURS = 2  # Without a conversation's name, this many turns on each side are its exchange.
_UNTIL_DELETED = "until you delete it"


def _cut(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, position = list[str](), 0
    for start, end in sorted(spans):
        if not pieces or text[position:start].strip():
            pieces += [text[position:start], REMOVED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


class Eraser:
    """Changes the ledger that it is given. Nothing reaches the store before `commit`."""

    def __init__(self, ledger: Ledger, index: MessageIndex, user: str, atlas: Atlas) -> None:
        self.ledger, self._atlas, self._user = ledger, atlas, user
        self._before = {m.id: m for m in index.messages() if m.author == user}
        self._texts = {id: fact.text for id, fact in ledger.facts.items()}
        self.messages = dict(self._before)
        self.erased: list[FactRecord] = []
        self.stays: dict[Remnant, None] = {}

    @property
    def removed(self) -> list[str]:
        return [id for id in self._before if id not in self.messages]

    @property
    def trimmed(self) -> list[MessageRecord]:
        return [message for id, message in self.messages.items() if message != self._before[id]]

    def own_facts(self) -> list[FactRecord]:
        return [fact for fact in self.ledger.facts.values() if fact.author == self._user]

    def sources_by_message(self) -> dict[str, list[SourceRecord]]:
        found: dict[str, list[SourceRecord]] = defaultdict(list)
        for source in (source for sources in self.ledger.sources.values() for source in sources):
            found[source.message].append(source)
        return found

    def erase_facts(self, ids: Iterable[str], earlier_words: Callable[[str], list[str]]) -> None:
        """Each with its repeats, its ending, its words and their echoes."""
        chosen = [self.ledger.facts[id] for id in ids]
        gone = {
            f.id: f
            for f in self.own_facts()
            if any(f is one or self._repeats(f, one) for one in chosen)
        }
        sources = {id: self.ledger.sources.get(id, ()) for id in gone}
        self.drop_facts(gone)
        for id, fact in gone.items():
            about = [
                e
                for e in self.ledger.endings.values()
                if e.author == self._user
                and (
                    (likeness.same_thing(e, fact)
                    and likeness.same_subject(e, fact))
                    or {*e.names} & {*fact.names}
                    or (e.id == fact.ended_by
                    and not any(f.ended_by == e.id for f in self.ledger.facts.values()))
                )
            ]
            for ending in about:
                del self.ledger.endings[ending.id]
            self._cut_sources(sources[id])
            texts = {fact.text, *(source.text for source in sources[id]), *earlier_words(id)}
            near = [
                *(source.message for source in sources[id]),
                *(ending.message for ending in about),
            ]
            self.cut_traces(Traces(fact, texts, self.own_facts(), self._atlas), near)

    def _repeats(self, fact: FactRecord, one: FactRecord) -> bool:
        if fact.status == "merged" and fact.ended_by == one.id:
            return True
        if fact.relation != one.relation or not likeness.same_subject(fact, one):
            return False
        if fact.relation == "states":
            return likeness.wording(fact.text) == likeness.wording(one.text)
        return likeness.same_thing(fact, one) and not likeness.are_two(fact, one)

    def drop_facts(self, ids: Iterable[str]) -> None:
        for id in list(ids):
            self.erased.append(self.ledger.facts[id])
            self.ledger.remove(id)

    def _cut_sources(self, sources: Sequence[SourceRecord]) -> None:
        others = self.sources_by_message()
        for source in sources:
            kept = [other.text for other in others[source.message]]
            if not (message := self.messages.get(source.message)):
                continue
            if any(text in source.text or source.text in text for text in kept):
                what = "Words that another fact shares stay, without the erased fact's own."
                self.stays[Remnant(what, _UNTIL_DELETED, message.id)] = None
            elif source.text in message.text:
                self.rewrite(message, message.text.replace(source.text, REMOVED))
            elif not kept:  # "Yes", in answer to a question.
                self.rewrite(message, REMOVED)

    def _exchanges(self, ids: Collection[str]) -> set[str]:
        listed = list(self._before.values())
        named = {self._before[id].conversation for id in ids if id in self._before} - {None}
        found = {message.id for message in listed if message.conversation in named}
        for number, message in enumerate(listed):
            if message.id in ids and message.conversation is None:
                found.update(
                    m.id for m in listed[max(number - _NEIGHBOURS, 0) : number + _NEIGHBOURS + 1]
                )
        return found

    def cut_traces(self, traces: Traces, stated_in: Collection[str]) -> None:
        near, sources = self._exchanges(stated_in), self.sources_by_message()
        for message in list(self.messages.values()):
            kept = [source.text for source in sources[message.id]]
            spans: list[tuple[int, int]] = []
            for sentence in (
                self._atlas.lexicon.read(message.text) if traces.may_be_in(message.text) else ()
            ):
                trace = traces.in_sentence(sentence, is_near=message.id in near)
                if any(text in sentence.text or sentence.text in text for text in kept):
                    spans += _word_spans(sentence, traces) if trace is Trace.ECHO else []
                elif trace is Trace.ECHO:
                    spans.append((sentence.words[0].start, sentence.words[-1].end))
                elif trace is Trace.MENTION:
                    what = "A message names the same thing, but not as the user's."
                    self.stays[Remnant(what, _UNTIL_DELETED, message.id)] = None
            metadata = self._without(message.metadata, traces)
            self.rewrite(replace(message, metadata=metadata), _cut(message.text, spans))
        for fact in self.own_facts():
            self._trim_fact(fact, traces)
        if traces.is_shared:
            self.stays[
                Remnant("Another fact names the same thing, so its mentions stay.", _UNTIL_DELETED)
            ] = None

    def _trim_fact(self, fact: FactRecord, traces: Traces) -> None:
        def trim(text: str) -> str:
            read = self._atlas.lexicon.read(text) if traces.may_be_in(text) else []
            echoes = (s for s in read if traces.in_sentence(s, is_near=True) is Trace.ECHO)
            return _cut(
                text, (span for sentence in echoes for span in _word_spans(sentence, traces))
            )

        def trim_source(source: SourceRecord) -> SourceRecord:
            message = self.messages.get(source.message)
            return (
                source
                if message and source.text in message.text
                else replace(source, text=trim(source.text))
            )

        sources = self.ledger.sources.get(fact.id, ())
        if (trimmed := tuple(map(trim_source, sources))) != sources:
            self.ledger.sources[fact.id] = trimmed
        text = fact.text if any(source.text == fact.text for source in trimmed) else trim(fact.text)
        if (text, metadata := self._without(fact.metadata, traces)) != (fact.text, fact.metadata):
            self.ledger.change(fact.id, text=text, metadata=metadata)

    def _without(self, metadata: dict[str, Any], traces: Traces) -> dict[str, Any]:
        def tells(entry: str) -> bool:
            read = self._atlas.lexicon.read(entry) if traces.may_be_in(entry) else []
            return any(traces.in_sentence(s, is_near=False) is not Trace.NONE for s in read)

        return {key: value for key, value in metadata.items() if not tells(f"{key}: {value}")}

    def cut_sentences(self, is_cut: Callable[[Sentence, MessageRecord], bool]) -> None:
        """Of a chosen sentence, only the words of the facts that remain are left."""
        sources = self.sources_by_message()
        for message in list(self.messages.values()):
            text = message.text
            for sentence in reversed(self._atlas.lexicon.read(text)):
                if is_cut(sentence, message):
                    kept = {s.text: None for s in sources[message.id] if s.text in sentence.text}
                    start, end = sentence.words[0].start, sentence.words[-1].end
                    text = text[:start] + " ".join([*kept, REMOVED]) + text[end:]
            self.rewrite(message, text)

    def rewrite(self, message: MessageRecord, text: str) -> None:
        self.messages[message.id] = replace(message, text=text)
        is_empty = not re.search(r"\w", text.replace(REMOVED, "").replace(WITHHELD, ""))
        if text != message.text and is_empty and not message.withheld:
            self.drop_messages([message.id])

    def drop_messages(self, ids: Collection[str], *, keep_endings: bool = True) -> None:
        """A fact that was also stated elsewhere goes on in the words used there."""
        ids = set(ids)
        for id in ids:
            self.messages.pop(id, None)
        for id, sources in list(self.ledger.sources.items()):
            if (left := tuple(s for s in sources if s.message not in ids)) != sources:
                self.ledger.sources[id] = left
                self._reword(self.ledger.facts[id], left)
        for ending in list(self.ledger.endings.values()) if not keep_endings else ():
            if ending.message in ids:
                del self.ledger.endings[ending.id]

    def _reword(self, fact: FactRecord, left: tuple[SourceRecord, ...]) -> None:
        if not left:
            return
        said = likeness.wording(" ".join(source.text for source in left)).split()
        names = [n for n in fact.names if fact.relation != "keeps" or likeness.wording(n) in said]
        is_gone = fact.origin != "stated" and all(source.text != fact.text for source in left)
        first = self.messages.get(left[0].message)
        metadata = first.metadata if first and fact.origin != "stated" else fact.metadata
        self.ledger.change(
            fact.id, text=left[-1].text if is_gone else fact.text, names=names, metadata=metadata
        )

    def commit(self, change: Change, strict_until: datetime | None) -> None:
        """Tombstones stop a replay, and until `strict_until` even the same words said alone."""
        embedder = self._atlas.embedder
        use_embedder(change, embedder)
        reworded = [f for f in self.ledger.facts.values() if f.text != self._texts.get(f.id)]
        found = vectors(embedder, [fact.text for fact in reworded])
        for fact in reworded:
            self.ledger.change(fact.id, vector=found[fact.text])
        remove_messages(change, self.removed)
        rewrite_messages(change, embedder, self.trimmed)
        change.rewritten = True
        cut = (m.id for m in self.trimmed if m.text != self._before[m.id].text)
        if strict_until:
            prints = {self._before[id].fingerprint for id in (*self.removed, *cut)} - {""}
            bury(change, dict.fromkeys(prints, strict_until))


def bury(change: Change, fingerprints: dict[str, datetime]) -> None:
    """Leaves a tombstone for each of the user's messages."""
    columns = schema.tombstones.c
    for row in change.space.rows_among(columns.fingerprint, fingerprints):
        change.space.delete(
            schema.tombstones,
            columns.fingerprint == row["fingerprint"],
            columns.author == change.user,
        )
    rows = (
        {"fingerprint": key, "author": change.user, "strict_until": until}
        for key, until in fingerprints.items()
    )
    change.space.insert(schema.tombstones, rows)


def _word_spans(sentence: Sentence, traces: Traces) -> list[tuple[int, int]]:
    return [
        (sentence.words[index].start, sentence.words[index].end)
        for index in traces.positions(sentence)
    ]
