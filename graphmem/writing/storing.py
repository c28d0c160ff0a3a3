"""Puts messages and their passages into a space."""

from collections.abc import Sequence
from typing import NamedTuple

from graphmem.language.embedder import Embedder, embed
from graphmem.language.passages import passages
from graphmem.state.change import Change
from graphmem.state.index import pack_vector
from graphmem.store import schema
from graphmem.store.records import MessageRecord, PassageRecord, as_row


class Indexed(NamedTuple):
    start: int
    end: int
    terms: str
    vector: bytes


def vectors(embedder: Embedder, texts: Sequence[str]) -> dict[str, bytes]:
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, map(pack_vector, embed(embedder, distinct)), strict=True))


def index_texts(
    embedder: Embedder, texts: Sequence[str], also: Sequence[str] = ()
) -> tuple[list[list[Indexed]], dict[str, bytes]]:
    """The passages of each text, and the vectors of `also`, from one call to the model."""
    cut = [(text, passages(text)) for text in texts]
    found = vectors(embedder, [*(text[p.start : p.end] for text, ps in cut for p in ps), *also])
    indexed = [
        [Indexed(p.start, p.end, " ".join(p.terms), found[text[p.start : p.end]]) for p in ps]
        for text, ps in cut
    ]
    return indexed, found


def put_messages(change: Change, messages: Sequence[tuple[MessageRecord, list[Indexed]]]) -> None:
    """A message that is already there is replaced."""
    remove_messages(change, [m.id for m, _ in messages if change.before.index.get(m.id)])
    change.space.insert(schema.messages, (as_row(message) for message, _ in messages))
    rows = (
        PassageRecord(message.id, number, message.position, *passage)
        for message, indexed in messages
        for number, passage in enumerate(indexed)
    )
    change.space.insert(schema.passages, map(as_row, rows))


def rewrite_messages(change: Change, embedder: Embedder, messages: Sequence[MessageRecord]) -> None:
    indexed, _ = index_texts(embedder, [message.text for message in messages])
    put_messages(change, list(zip(messages, indexed, strict=True)))


def remove_messages(change: Change, ids: Sequence[str]) -> None:
    if ids:
        change.space.delete_among(schema.messages.c.id, ids)
        change.space.delete_among(schema.passages.c.message, ids)
        change.rewritten = True


def use_embedder(change: Change, embedder: Embedder) -> None:
    """Call before adding a vector. If another model made the space's vectors, remakes them all."""
    head = change.space.head
    if head and head.embedder not in ("", embedder.name) and change.embedder != embedder.name:
        rewrite_messages(change, embedder, change.before.index.messages())
        facts = list(change.ledger.facts.values())
        found = vectors(embedder, [fact.text for fact in facts])
        for fact in facts:
            change.ledger.change(fact.id, vector=found[fact.text])
        change.rewritten = True
    change.embedder = embedder.name
