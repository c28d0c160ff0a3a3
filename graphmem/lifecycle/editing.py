"""`edit`: new words for a fact. Its id, pin, metadata and creation time stay."""

from dataclasses import replace
from datetime import timedelta

from graphmem.errors import InputError, NotFoundError
from graphmem.language.messages import clean
from graphmem.language.secrets import remove_secrets
from graphmem.lifecycle.eraser import Eraser
from graphmem.lifecycle.traces import Traces
from graphmem.model import Receipt, Withheld
from graphmem.state import standing
from graphmem.state.access import read_access
from graphmem.state.change import Change, changing
from graphmem.state.handle import Handle
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.records import FactRecord, new_id
from graphmem.writing import screening
from graphmem.writing.drafts import Draft, Occasion
from graphmem.writing.extraction.extract import Context, extract
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.receipts import receipt
from graphmem.writing.reconcile import Reconciler
from graphmem.writing.stating import find_concept
from graphmem.writing.storing import vectors

MAX_EDIT = 2_000
_BARE_VALUE = 4  # Words. "Apixaban" or "two dogs" is the new object of the old relation.


def read_edit(handle: Handle, old: FactRecord, text: str) -> list[Draft]:
    """What the new words say. The first is what the fact becomes."""
    atlas, subject = handle.atlas, standing.person(old)
    found = extract(text, Context(handle.now(), people=[subject] * (old.circle != "self")), atlas)
    found.sort(
        key=lambda s: (
            s.stance is not Stance.HOLDS,
            s.relation != old.relation,
            s.concept != old.concept,
        )
    )
    if not found or found[0].stance is not Stance.HOLDS or found[0].relation == "states":
        value = (
            text.removeprefix(old.text.removesuffix(old.term)) if old.origin == "stated" else text
        )
        is_bare = not found and old.relation != "states" and len(value.split()) <= _BARE_VALUE
        concept = find_concept(value, old.relation, atlas) if is_bare else ""
        if concept or (is_bare and old.relation in ("allergic_to", "avoids")):
            relation = atlas.map.relation(old.relation, concept) if concept else old.relation
            found = [Statement(subject=subject, relation=relation, concept=concept, term=value)]
        elif not found or found[0].stance is not Stance.HOLDS:
            found.insert(0, Statement(relation="states"))
    found[0] = replace(found[0], text=text)
    embedded = vectors(atlas.embedder, [said.text for said in found])
    return [replace(screening.draft(said, atlas), vector=embedded[said.text]) for said in found]


def reword(handle: Handle, change: Change, old: FactRecord, draft: Draft) -> None:
    """The old words leave the fact, its messages and their echoes."""
    ledger, text = change.ledger, draft.statement.text
    new = draft.fact(Occasion(old.author, change.now, change.now), handle.atlas.map)
    kept = {
        name: getattr(old, name)
        for name in ("id", "created_at", "valid_from", "pinned", "metadata", "origin")
    }
    if old.status != "current" and old.ended_by != standing.FADED:
        kept |= {
            name: getattr(old, name) for name in ("status", "ended_by", "valid_until", "stated_at")
        }
    ledger.facts[old.id] = replace(new, **kept)
    eraser = Eraser(ledger, change.before.index, handle.user, handle.atlas)
    sources, drawn = ledger.sources.get(old.id, ()), eraser.sources_by_message()
    for source in sources:
        others = (other.text for other in drawn[source.message] if other.fact != old.id)
        is_shared = any(other in source.text or source.text in other for other in others)
        if (message := eraser.messages.get(source.message)) and not is_shared:
            eraser.rewrite(message, message.text.replace(source.text, text))
    if sources:
        ledger.sources[old.id] = tuple(replace(source, text=text) for source in sources)
    traces = Traces(
        old, {old.text, *(source.text for source in sources)}, eraser.own_facts(), handle.atlas
    )
    traces.spare(text)
    eraser.cut_traces(traces, [source.message for source in sources])
    ledger.change(old.id, text=text, metadata=old.metadata)
    eraser.commit(change, change.now)


def edit(view: View, id: str, words: object) -> Receipt:
    handle, found = view.handle, view.locate(id, to_change=True)
    text, kinds, _ = remove_secrets(clean(words, "The new text"))
    if not text or len(text) > MAX_EDIT:
        raise InputError(
            f"A fact's text has 1 to {MAX_EDIT:,} characters. To remove one, delete it."
        )
    if id not in found.ledger.facts:
        raise InputError(f"{id} is a message. Only facts can be edited; a message can be deleted.")
    first, *rest = drafts = read_edit(handle, found.ledger.facts[id], text)
    withheld = [Withheld("secret", kind) for kind in kinds]
    with changing(handle.database, found.key, handle.user, view.now) as change:
        access = read_access(handle, change.space)
        if access.status != "ok":
            return Receipt(status=access.status)
        if not (old := change.ledger.facts.get(id)):
            raise NotFoundError(f"{id} has just been deleted.")
        is_deliberate = old.origin == "stated" and all(
            d.statement.subject.circle == "self" for d in drafts
        )
        screen = screening.Screen(access, found.key, handle.atlas, deliberate=is_deliberate)
        if barred := screen.reasons(
            {c for draft in drafts for c in draft.categories} & screen.barred
        ):
            return Receipt(
                withheld=[*withheld, *barred],
                needs_consent=[w.kind for w in barred if w.reason == "consent"],
            )
        version = {"fact": id, "id": new_id("v"), "text": old.text, "at": view.now}
        kept_until = view.now + timedelta(days=access.policy.version_days)
        change.space.insert(schema.versions, [{**version, "kept_until": kept_until}])
        reword(handle, change, old, first)
        reconciler = Reconciler(change.ledger, handle.atlas.map)
        source = next(reversed(change.ledger.sources.get(id, ())), None)
        occasion = Occasion(
            handle.user,
            view.now,
            view.now,
            source.message if source else None,
            source.conversation if source else None,
            old.metadata,
        )
        reconciler.apply([d for d in rest if d.statement.relation != "states"], occasion)
        done = receipt(handle, change, "edit", [id], reconciler, version=version["id"])
    return replace(done, withheld=withheld)
