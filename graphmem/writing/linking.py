"""Links stored words to a map that has grown since they were said. It only ever adds."""

from collections import defaultdict
from dataclasses import replace

from graphmem.riskmap.atlas import Atlas
from graphmem.state.change import Change, changing
from graphmem.state.view import View
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord, MessageRecord
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space
from graphmem.writing import likeness, screening
from graphmem.writing.drafts import Draft, Occasion
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.hearing import Listener
from graphmem.writing.reconcile import Reconciler
from graphmem.writing.storing import use_embedder, vectors

# For each map, by its digest, the position of the last message that was read with it.
_LINKED = "linked"
_MAPS_TRACKED = 8


def _mark(space: Space, atlas: Atlas, position: int) -> None:
    others = [item for item in space.settings().get(_LINKED, {}).items() if item[0] != atlas.digest]
    space.set(_LINKED, dict([*others[-_MAPS_TRACKED:], (atlas.digest, position)]))


def _linked_to(space: Space, atlas: Atlas) -> int:
    return int(space.settings().get(_LINKED, {}).get(atlas.digest, -1))


def note_linked(change: Change, atlas: Atlas, position: int) -> None:
    """Call after storing messages up to `position` that were read with this map."""
    last = change.before.index.last
    is_empty = not last and not change.before.ledger.facts
    if is_empty or _linked_to(change.space, atlas) >= (last.position if last else 0):
        _mark(change.space, atlas, position)


def relink(view: View, key: SpaceKey) -> bool:
    """Reads again what this map has not yet read. True if there was anything."""
    handle, found, atlas = view.handle, view.snapshots[key], view.handle.atlas
    last = found.index.last.position if found.index.last else 0
    if (
        not found.head
        or found.derived.get((_LINKED, atlas.digest))
        or not (last or found.ledger.facts)
    ):
        return False
    with handle.database.read(key) as space:
        done = _linked_to(space, atlas)
    if done >= last:
        found.derived[_LINKED, atlas.digest] = True
        return False
    listeners: dict[object, Listener] = defaultdict(lambda: Listener(view, found))
    with atlas.lexicon.reading_once():
        heard = [
            (
                message,
                listeners[message.author, message.conversation].statements(
                    message.role, message.text, message.at
                ),
            )
            for message in found.index.messages()
            if message.position > done
        ]
    with changing(handle.database, key, handle.user, view.now) as change:
        use_embedder(change, handle.embedder)
        _link_terms(change.ledger, atlas)
        _link_messages(
            change, atlas, [(m, said) for m, said in heard if change.before.index.get(m.id) == m]
        )
        _mark(change.space, atlas, last)
        if changed := change.changed():
            change.log("relinked", (fact.id for fact in changed))
    return True


def _link_terms(ledger: Ledger, atlas: Atlas) -> None:
    for fact in list(ledger.facts.values()):
        linkable = fact.origin == "stated" or fact.relation in ("allergic_to", "avoids")
        if (
            not fact.concept
            and fact.term
            and linkable
            and (named := atlas.lexicon.named(fact.term))
        ):
            ledger.change(
                fact.id, concept=named[0], relation=atlas.map.relation(fact.relation, named[0])
            )


def _link_messages(
    change: Change, atlas: Atlas, heard: list[tuple[MessageRecord, list[Statement]]]
) -> None:
    ledger = change.ledger
    drawn: dict[str, list[FactRecord]] = defaultdict(list)
    for source in (source for sources in ledger.sources.values() for source in sources):
        drawn[source.message].append(ledger.facts[source.fact])
    ended = {(ending.message, ending.concept) for ending in ledger.endings.values()}
    pending: list[tuple[list[Draft], Occasion]] = []
    for message, statements in heard:
        occasion = Occasion(
            message.author,
            message.at,
            change.now,
            message.id,
            message.conversation,
            message.metadata,
        )
        drafts = []
        for said in statements:
            known = any(atlas.map.is_a(fact.concept, said.concept) for fact in drawn[message.id])
            if said.concept and not known and (message.id, said.concept) not in ended:
                draft = screening.draft(said, atlas)
                if not _upgrade(ledger, drawn[message.id], draft, occasion, atlas):
                    drafts.append(
                        replace(draft, vector=vectors(atlas.embedder, [said.text])[said.text])
                    )
        pending.append((drafts, occasion))
    reconciler = Reconciler(ledger, atlas.map)
    for drafts, occasion in pending:
        reconciler.apply(drafts, occasion)


def _upgrade(
    ledger: Ledger, drawn: list[FactRecord], draft: Draft, occasion: Occasion, atlas: Atlas
) -> bool:
    """Gives the concept to the fact that held the same words without one. Its id and pin stay."""
    words = likeness.wording(draft.statement.text)
    for old in (ledger.facts[fact.id] for fact in drawn):
        if (
            draft.statement.stance is Stance.HOLDS
            and not old.concept
            and likeness.wording(old.text) == words
        ):
            new = draft.fact(occasion, atlas.map)
            kept = ("id", "text", "vector", "pinned", "metadata", "created_at", "stated_at")
            kept += () if old.ended_by == "faded" else ("status", "ended_by", "valid_until")  # type: ignore[assignment]
            ledger.facts[old.id] = replace(new, **{name: getattr(old, name) for name in kept})
            return True
    return False
