"""`edit`: new words for a fact. Its id, pin, metadata and creation time stay."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from graphmem.errors import InputError, NotFoundError
from graphmem.language.cues import cues
from graphmem.language.messages import clean
from graphmem.language.people import references
from graphmem.language.secrets import remove_secrets
from graphmem.language.words import Words, sentences
from graphmem.lifecycle import cutting
from graphmem.lifecycle.eraser import Eraser
from graphmem.lifecycle.traces import Traces
from graphmem.model import Policy, Receipt, Withheld
from graphmem.riskmap.atlas import Atlas
from graphmem.state import standing
from graphmem.state.access import read_access
from graphmem.state.change import Change, changing, plain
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
from graphmem.writing.stating import find_concept, stated_draft

MAX_EDIT = 2_000
_BARE_VALUE = 4  # Words. "Apixaban" or "two dogs" is the new object of the old relation.
_KEPT = ("id", "created_at", "valid_from", "pinned", "metadata", "origin")
_KEPT_IF_OVER = ("status", "ended_by", "valid_until", "stated_at")
# How a fact's words were understood. An earlier version keeps this beside the words.
_READING = (
    *("circle", "role", "name", "relation", "concept", "term", "names"),
    *("category", "bridges", "replaces", "born"),
)


def _new_value(old: FactRecord, text: str, atlas: Atlas) -> Statement | None:
    """Reads words that make no statement of their own as the old relation's new object."""
    is_stated = old.origin == "stated"
    value = text.removeprefix(old.text.removesuffix(old.term)) if is_stated else text
    if old.relation == "states" or len(value.split()) > _BARE_VALUE:
        return None
    concept = find_concept(value, old.relation, atlas)
    if not (concept or is_stated or old.relation in ("allergic_to", "avoids")):
        return None
    relation = atlas.map.relation(old.relation, concept) if concept else old.relation
    return Statement(subject=standing.person(old), relation=relation, concept=concept, term=value)


def _names_someone(words: Words, text: str) -> bool:
    return bool(cues("people.own").within(words) or references(words, text))


def _read(handle: Handle, old: FactRecord, text: str) -> list[Draft]:
    """What the new words say. The first is what the fact becomes."""
    atlas, subject = handle.atlas, standing.person(old)
    found = extract(text, Context(handle.now(), people=[subject] * (old.circle != "self")), atlas)
    found.sort(
        key=lambda said: (
            said.stance is not Stance.HOLDS,
            said.relation != old.relation,
            said.concept != old.concept,
        )
    )
    is_in_the_form = old.origin == "stated" and text.startswith(old.text.removesuffix(old.term))
    if (is_in_the_form or not found) and (value := _new_value(old, text, atlas)):
        found = [value]
    elif not found or found[0].stance is not Stance.HOLDS:
        found.insert(0, Statement(relation="states"))
    if not any(_names_someone(words, text) for words in sentences(text)):
        found = [replace(said, subject=subject) for said in found]  # It names nobody else.
    found[0] = replace(found[0], text=text)
    return [stated_draft(said, atlas) for said in found]


def _reword(handle: Handle, change: Change, old: FactRecord, new: FactRecord) -> None:
    """The old words leave the fact, its messages and their echoes."""
    ledger = change.ledger
    eraser = Eraser(change.space, ledger, change.before.index, handle.user, handle.atlas)
    ledger.facts[old.id] = new
    sources = ledger.sources.get(old.id, ())
    for source in sources:
        eraser.replace_words(source, new.text)
    ledger.sources[old.id] = reworded = tuple(replace(s, text=new.text) for s in sources)
    texts = {old.text, *(source.text for source in sources)}
    traces = Traces(old, texts, eraser.own_facts(), handle.atlas, kept=new.text)
    cutting.cut_traces(eraser, traces, [source.message for source in sources])
    ledger.facts[old.id], ledger.sources[old.id] = new, reworded
    eraser.commit(change, change.now)


def _keep_version(change: Change, old: FactRecord, policy: Policy) -> str:
    days = min(policy.version_days, policy.retention_days or policy.version_days)
    version: dict[str, Any] = {
        "fact": old.id,
        "id": new_id("v"),
        "text": old.text,
        "reading": {name: plain(getattr(old, name)) for name in _READING},
        "at": change.now,
        "kept_until": change.now + timedelta(days=days),
    }
    change.space.insert(schema.versions, [version] if days else [])
    return str(version["id"])


def restore_version(handle: Handle, change: Change, id: str) -> None:
    """Undoes the edit that left this version."""
    columns = schema.versions.c
    if not (rows := change.space.rows(schema.versions, columns.id == id)):
        raise NotFoundError("The words from before that edit are no longer kept.")
    fact, reading = change.ledger.facts[rows[0]["fact"]], dict(rows[0]["reading"])
    if reading["born"] is not None:
        reading["born"] = datetime.fromtimestamp(reading["born"], UTC)
    _reword(handle, change, fact, replace(fact, text=rows[0]["text"], **reading))
    change.space.delete(schema.versions, columns.id == id)


def _apply(handle: Handle, change: Change, old: FactRecord, drafts: list[Draft]) -> Reconciler:
    """The first draft becomes the fact, and the others are learned as if said beside it."""
    now, riskmap = change.now, handle.atlas.map
    is_over = old.status != "current" and old.ended_by != standing.FADED
    kept = {name: getattr(old, name) for name in (*_KEPT, *_KEPT_IF_OVER * is_over)}
    new = replace(drafts[0].fact(Occasion(old.author, now, now), riskmap), **kept)
    _reword(handle, change, old, new)
    occasion = Occasion(old.author, now, now, metadata=old.metadata)
    for source in change.ledger.sources[old.id][-1:]:
        occasion = replace(occasion, message=source.message, conversation=source.conversation)
    reconciler = Reconciler(change.ledger, riskmap)
    reconciler.apply([d for d in drafts[1:] if d.statement.relation != "states"], occasion)
    return reconciler


def edit(view: View, id: str, words: object) -> Receipt:
    handle, found = view.handle, view.locate(id, to_change=True)
    text, kinds, _ = remove_secrets(clean(words, "The new text"))
    if not text or len(text) > MAX_EDIT:
        raise InputError(
            f"A fact's text has 1 to {MAX_EDIT:,} characters. To remove one, delete it."
        )
    if id not in found.ledger.facts:
        raise InputError(f"{id} is a message. Only facts can be edited; a message can be deleted.")
    drafts = _read(handle, found.ledger.facts[id], text)
    secrets = [Withheld("secret", kind) for kind in kinds]
    with changing(handle.database, found.key, handle.user, view.now) as change:
        access = read_access(handle, change.space)
        if access.status != "ok":
            return Receipt(status=access.status)
        if not (old := change.ledger.facts.get(id)):
            raise NotFoundError(f"{id} has just been deleted.")
        is_own = all(draft.statement.subject.circle == "self" for draft in drafts)
        is_deliberate = old.origin == "stated" and is_own
        screen = screening.Screen(access, found.key, handle.atlas, deliberate=is_deliberate)
        if barred := screen.reasons({c for d in drafts for c in d.categories} & screen.barred):
            asked = [w.kind for w in barred if w.reason == "consent"]
            return Receipt(withheld=[*secrets, *barred], needs_consent=asked)
        version = _keep_version(change, old, access.policy)
        reconciler = _apply(handle, change, old, drafts)
        done = receipt(handle, change, "edit", [id], reconciler, version=version)
    if not access.policy.version_days:
        handle.database.scrub()
    return replace(done, withheld=secrets)
