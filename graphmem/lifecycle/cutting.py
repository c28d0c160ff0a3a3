"""Cuts a fact out of everything that repeats or echoes it, and spares the other facts."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from graphmem.language.secrets import REMOVED
from graphmem.lifecycle.eraser import Eraser
from graphmem.lifecycle.traces import Trace, Traces
from graphmem.riskmap.lexicon import Sentence
from graphmem.store.records import EndingRecord, FactRecord, MessageRecord, SourceRecord
from graphmem.writing import likeness

_NEIGHBOURS = 2  # Without a conversation's name, this many turns on each side are its exchange.

Span = tuple[int, int]


def erase_facts(eraser: Eraser, ids: Iterable[str]) -> None:
    """Each with its repeats, its endings, its words, its earlier versions and their echoes."""
    ledger = eraser.ledger
    chosen = [ledger.facts[id] for id in ids if id in ledger.facts]
    gone = [f for f in eraser.own_facts() if any(f is one or repeats(f, one) for one in chosen)]
    sources = {fact.id: ledger.sources.get(fact.id, ()) for fact in gone}
    eraser.drop_facts(fact.id for fact in gone)
    # All the words go first, or cutting one fact's echoes would break up the next one's words.
    said = (source for listed in sources.values() for source in listed)
    for source in sorted(said, key=lambda source: -len(source.text)):
        if not eraser.replace_words(source, REMOVED):
            what = "Words that another fact shares stay, without the erased fact's own."
            eraser.leave(what, source.message)
    for fact in gone:
        endings = [ending for ending in eraser.own_endings() if _ends(ending, fact, eraser)]
        for ending in endings:
            del ledger.endings[ending.id]
        earlier = (row["text"] for row in eraser.versions.values() if row["fact"] == fact.id)
        texts = {fact.text, *(source.text for source in sources[fact.id]), *earlier}
        stated_in = [*(s.message for s in sources[fact.id]), *(e.message for e in endings)]
        cut_traces(eraser, Traces(fact, texts, eraser.own_facts(), eraser.atlas), stated_in)


def repeats(fact: FactRecord, one: FactRecord) -> bool:
    if fact.status == "merged" and fact.ended_by == one.id:
        return True
    if fact.relation != one.relation or not likeness.same_subject(fact, one):
        return False
    if fact.relation == "states":
        return likeness.wording(fact.text) == likeness.wording(one.text)
    return likeness.same_thing(fact, one) and not likeness.are_two(fact, one)


def _ends(ending: EndingRecord, fact: FactRecord, eraser: Eraser) -> bool:
    """Whether the ending tells of this fact, and of none that stays."""
    if any(other.ended_by == ending.id for other in eraser.own_facts()):
        return False
    is_same = likeness.same_thing(ending, fact) and likeness.same_subject(ending, fact)
    return is_same or ending.id == fact.ended_by or not {*ending.names}.isdisjoint(fact.names)


def _exchanges(messages: list[MessageRecord], ids: Collection[str]) -> set[str]:
    named = {message.conversation for message in messages if message.id in ids} - {None}
    found = {message.id for message in messages if message.conversation in named}
    for number, message in enumerate(messages):
        if message.id in ids and message.conversation is None:
            around = messages[max(number - _NEIGHBOURS, 0) : number + _NEIGHBOURS + 1]
            found.update(other.id for other in around if other.conversation is None)
    return found


def questions(messages: Iterable[MessageRecord]) -> dict[str, str]:
    """For each turn of the assistant or a tool, the user's turn that it answers."""
    found, latest = {}, dict[str | None, str]()
    for message in messages:
        if message.role == "user":
            latest[message.conversation] = message.id
        elif message.conversation in latest:
            found[message.id] = latest[message.conversation]
    return found


def replies(messages: Iterable[MessageRecord], ids: Collection[str]) -> set[str]:
    return {reply for reply, question in questions(messages).items() if question in ids}


def cut_traces(eraser: Eraser, traces: Traces, stated_in: Collection[str]) -> None:
    """An echo goes whole, unless another fact needs its sentence: then only the telling words."""
    listed, sources = list(eraser.before.values()), eraser.sources_by_message()
    near, answers = _exchanges(listed, stated_in), replies(listed, stated_in)
    for message in list(eraser.messages.values()):
        kept, spans = [source.text for source in sources[message.id]], list[Span]()
        is_near, is_reply = message.id in near, message.id in answers
        for sentence in traces.sentences(message.text, is_reply=is_reply):
            trace = traces.in_sentence(sentence, is_near=is_near, is_reply=is_reply)
            is_needed = any(text in sentence.text or sentence.text in text for text in kept)
            # "I work in Leeds" is a fact of its own, and does not tell where the user lives.
            tells = message.id in stated_in or traces.fact.category or traces.is_named_in(sentence)
            if trace is Trace.ECHO and not is_needed:
                spans.append((sentence.words[0].start, sentence.words[-1].end))
            elif trace is Trace.ECHO and tells:
                spans += _word_spans(sentence, traces)
            elif trace is not Trace.NONE:
                eraser.leave("A message names the same thing, but not as this fact.", message.id)
        # What a reply still holds back may be an echo too, and a later consent would store it.
        withheld = [] if is_reply else message.withheld
        cleared = replace(message, withheld=withheld, metadata=_without(message.metadata, traces))
        eraser.rewrite(cleared, _cut(message.text, spans))
    for fact in eraser.own_facts():
        _trim_fact(eraser, fact, traces)
    for id, version in list(eraser.versions.items()):
        if version["fact"] != traces.fact.id and trim(version["text"], traces) != version["text"]:
            del eraser.versions[id]
    if traces.is_shared:
        eraser.leave("Another fact names the same thing, so its mentions stay.")


def _trim_fact(eraser: Eraser, fact: FactRecord, traces: Traces) -> None:
    def trim_source(source: SourceRecord) -> SourceRecord:
        message = eraser.messages.get(source.message)
        is_intact = message and source.text in message.text
        return source if is_intact else replace(source, text=trim(source.text, traces))

    sources = eraser.ledger.sources.get(fact.id, ())
    if (trimmed := tuple(map(trim_source, sources))) != sources:
        eraser.ledger.sources[fact.id] = trimmed
    is_intact = any(source.text == fact.text for source in trimmed)
    text = fact.text if is_intact else trim(fact.text, traces)
    if (text, metadata := _without(fact.metadata, traces)) != (fact.text, fact.metadata):
        eraser.ledger.change(fact.id, text=text, metadata=metadata)


def trim(text: str, traces: Traces) -> str:
    read = traces.sentences(text)
    echoes = (s for s in read if traces.in_sentence(s, is_near=True) is Trace.ECHO)
    return _cut(text, (span for sentence in echoes for span in _word_spans(sentence, traces)))


def _without(metadata: dict[str, Any], traces: Traces) -> dict[str, Any]:
    def tells(entry: str) -> bool:
        read = traces.sentences(entry)
        return any(traces.in_sentence(s, is_near=False) is not Trace.NONE for s in read)

    return {key: value for key, value in metadata.items() if not tells(f"{key}: {value}")}


def cut_sentences(eraser: Eraser, is_cut: Callable[[Sentence, MessageRecord], bool]) -> None:
    """Of a chosen sentence, only the words of the facts that remain are left."""
    sources = eraser.sources_by_message()
    for message in list(eraser.messages.values()):
        text = message.text
        for sentence in reversed(eraser.atlas.lexicon.read(text)):
            if is_cut(sentence, message):
                kept = {s.text: None for s in sources[message.id] if s.text in sentence.text}
                start, end = sentence.words[0].start, sentence.words[-1].end
                text = text[:start] + " ".join([*kept, REMOVED]) + text[end:]
        eraser.rewrite(message, text)


def _word_spans(sentence: Sentence, traces: Traces) -> list[Span]:
    words = (sentence.words[index] for index in traces.positions(sentence))
    return [(word.start, word.end) for word in words]


def _cut(text: str, spans: Iterable[Span]) -> str:
    pieces, position = list[str](), 0
    for start, end in sorted(spans):
        if not pieces or text[position:start].strip():
            pieces += [text[position:start], REMOVED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
