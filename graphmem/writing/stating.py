"""`remember`: a fact stated outright, as from an intake form."""

from dataclasses import replace
from datetime import datetime, timedelta

from graphmem.errors import InputError
from graphmem.language.messages import Message
from graphmem.language.people import STRANGER, USER, Person, references
from graphmem.language.secrets import remove_secrets
from graphmem.language.words import fold, sentences
from graphmem.model import Receipt, Withheld
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.merge import as_id
from graphmem.riskmap.tables import suggestion
from graphmem.riskmap.types import KINDS, RELATIONS
from graphmem.state import arguments, waiting
from graphmem.state.access import read_access
from graphmem.state.change import Change, changing
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.records import MessageRecord, new_id
from graphmem.writing import screening
from graphmem.writing.drafts import Draft, Occasion
from graphmem.writing.extraction.statement import Statement, Timing
from graphmem.writing.receipts import receipt
from graphmem.writing.reconcile import Reconciler
from graphmem.writing.storing import put_messages, use_embedder, vectors

_CATEGORY_OF = {"takes": "health", "has": "health", "observes": "religion"}
_GRACE = timedelta(days=180)  # After the longest that a passing state lasts.


def _relation(value: object) -> str:
    relation = as_id(arguments.name(value, "relation")).replace("-", "_")
    if relation not in RELATIONS:
        hint = suggestion(relation, RELATIONS) or f" Use one of: {', '.join(RELATIONS)}."
        raise InputError(f"{value!r:.40} is not a relation.{hint}")
    return relation


def find_concept(term: str, relation: str, atlas: Atlas) -> str:
    """By id, by name, or as the one concept that the words hold: "warfarin 5 mg"."""
    found = [id for id in (as_id(term), *atlas.lexicon.named(term)) if id in atlas.map.concepts]
    if not found:
        inside = {m.concept: None for s in atlas.lexicon.read(term) for m in s.mentions}
        fits = [
            id for id in inside if relation in ("allergic_to", "avoids", KINDS[atlas.map.kind(id)])
        ]
        found = fits if len(fits) == 1 else []
    return next(
        (id for id in found if KINDS[atlas.map.kind(id)] == relation), found[0] if found else ""
    )


def _subject(value: object, atlas: Atlas) -> Person:
    if value is None or fold(text := arguments.name(value, "subject").strip()) in (
        "user",
        "me",
        "i",
        "self",
    ):
        return USER
    words = [word for sentence in sentences(text) for word in sentence]
    people = (
        r.person for r in references(words, text) if r.person and r.person not in (USER, STRANGER)
    )
    pets = (
        id for id in atlas.lexicon.named(text.removeprefix("my ")) if atlas.map.kind(id) == "animal"
    )
    pet = next(pets, "")
    return next(people, Person("household", pet) if pet else Person("other", name=fold(text)))


def statement(
    view: View, relation: object, concept: object, subject: object, until: datetime | None
) -> Statement:
    atlas = view.handle.atlas
    relation, term = _relation(relation), arguments.name(concept, "concept").strip()
    person, linked = _subject(subject, atlas), find_concept(term, relation, atlas)
    timing = Timing(due=until, lapses=until)
    if linked:
        relation = atlas.map.relation(relation, linked)
        if not until and (lasts := atlas.map.concepts[linked].lasts):
            timing = Timing(due=view.now + lasts, lapses=view.now + lasts + max(lasts, _GRACE))
    whose = "" if person == USER else f"{str(subject).strip()} "
    text = f"{whose}{relation.replace('_', ' ')} {term}"
    return Statement(
        subject=person,
        relation=relation,
        concept=linked,
        term=term,
        text=text,
        timing=timing,
        origin="stated",
    )


def stated_draft(said: Statement, atlas: Atlas) -> Draft:
    """What the map does not know is sensitive by its relation: whatever one "takes"."""
    draft = screening.draft(said, atlas)
    unknown = (
        () if said.concept or said.relation not in _CATEGORY_OF else (_CATEGORY_OF[said.relation],)
    )
    vector = vectors(atlas.embedder, [said.text])[said.text]
    return replace(draft, vector=vector, categories=draft.categories.union(unknown))


def _mark(change: Change, categories: frozenset[str]) -> str:
    """Stores a message without words, from which every process knows to ask for consent."""
    marker = MessageRecord(
        id=new_id("m"),
        position=change.space.next_position(schema.messages),
        author=change.user,
        conversation=None,
        role="user",
        text="",
        at=change.now,
        stored_at=change.now,
        fingerprint="",
        receipt=change.id,
        withheld=sorted(categories),
        metadata={},
    )
    put_messages(change, [(marker, [])])
    return marker.id


def remember(view: View, said: Statement) -> Receipt:
    handle = view.handle
    if kinds := remove_secrets(said.text).kinds:
        return Receipt(withheld=[Withheld("secret", kind) for kind in kinds])
    draft = stated_draft(said, handle.atlas)
    occasion = Occasion(handle.user, view.now, view.now)
    with changing(handle.database, handle.home, handle.user, view.now) as change:
        access = read_access(handle, change.space)
        if access.status != "ok":
            return Receipt(status=access.status)
        # To state one's own fact in a shared space is deliberate. Another's is not one's to share.
        screen = screening.Screen(
            access, handle.home, handle.atlas, deliberate=said.subject == USER
        )
        use_embedder(change, handle.embedder)
        if not (barred := draft.categories & screen.barred):
            reconciler = Reconciler(change.ledger, handle.atlas.map)
            reconciler.apply([draft], occasion)
            for id in reconciler.restated if said.timing.lapses else ():
                change.ledger.change(id, due=said.timing.due, lapses=said.timing.lapses)
            return receipt(handle, change, "remember", (), reconciler)
        # What was kept later in a shared space would no longer be shared deliberately.
        waits = barred <= screen.askable and handle.home.kind != "shared"
        if waits:
            fact, marker = draft.fact(occasion, handle.atlas.map), _mark(change, barred)
            change.sign("remember", [marker], waiting=[fact.id])
    if waits:
        entry = waiting.Waiting(marker, Message("user", ""), barred, {}, (fact,), view.now)
        waiting.admit(handle.database, handle.home, handle.user, [entry])
    withheld = screen.reasons(barred)
    return Receipt(
        id=change.id if waits else None,
        withheld=withheld,
        needs_consent=sorted(barred & screen.askable),
    )
