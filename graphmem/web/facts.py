"""Listing, finding, adding and correcting facts."""

import secrets
from datetime import datetime
from typing import Literal

from fastapi import APIRouter, HTTPException

from graphmem.model import Fact, FactStatus, Receipt, Stakes
from graphmem.state.presenting import present_all
from graphmem.state.standing import RETIRE_BELOW
from graphmem.state.view import View
from graphmem.web import wording
from graphmem.web.common import Body, Opened, Seen, Words, has_words
from graphmem.web.conversations import FROM_THE_PAGE, title

router = APIRouter(tags=["facts"])

_FADING_BELOW = 2 * RETIRE_BELOW  # One half-life before `sleep()` would retire it.
_SIMILAR = 8


class Card(Body):
    """A fact as the page shows it."""

    id: str
    text: str
    meaning: str | None
    """How it was understood, in plain words."""
    group: str
    status: FactStatus
    stakes: Stakes
    pinned: bool
    fading: bool
    since: datetime
    until: datetime | None
    changeable: bool
    """False for another member's fact, and in a space that is mounted read-only."""


class Cards(Body):
    groups: list[str]
    facts: list[Card]


class Said(Body):
    at: datetime
    where: str


class Earlier(Body):
    text: str
    kept_until: datetime


class Details(Body):
    fact: Card
    why_shown: str | None
    """Why it has a claim to a place in the profile, if it has one."""
    said: list[Said]
    versions: list[Earlier]


class Text(Body):
    text: Words


class Search(Body):
    query: Words


class Found(Body):
    exact: list[str]
    """Facts, past ones too, that hold every word of the query."""
    similar: list[str]
    """Other facts that `Memory.search` finds."""


class Outcome(Body):
    """What a write changed."""

    receipt: str | None
    facts: list[Card]
    ended: list[Card]
    needs_consent: list[str]
    notes: list[str]
    """What was left out and why, in plain words."""


def card(fact: Fact, view: View) -> Card:
    handle, concept = view.handle, fact.concept or ""
    thing = handle.atlas.map.label(concept) if fact.linked else concept
    home = next((k for k, s in view.snapshots.items() if fact.id in s.ledger.facts), handle.home)
    return Card(
        id=fact.id,
        text=fact.text,
        meaning=wording.meaning(fact, thing, handle.user),
        group=wording.group(fact),
        status=fact.status,
        stakes=fact.stakes,
        pinned=fact.pinned,
        fading=fact.status == "current" and fact.salience < _FADING_BELOW,
        since=fact.valid_from,
        until=fact.valid_until,
        changeable=handle.mounts[home] and fact.author == handle.user,
    )


def _every_card(view: View) -> list[Card]:
    found: list[Fact] = []
    for key, snapshot in view.snapshots.items():
        ledger = snapshot.ledger
        with view.handle.database.read(key) as space:
            found += present_all(ledger.facts.values(), ledger, space, view.handle, view.now)
    found.sort(key=lambda fact: (fact.valid_from, fact.text), reverse=True)
    return [card(fact, view) for fact in found]


def outcome(receipt: Receipt, view: View) -> Outcome:
    notes = list(map(wording.withheld, receipt.withheld))
    if receipt.status == "unsupported_language":
        notes.append("This language is not fully understood, so it may raise no warnings.")
    # An agent stops asking after a refusal, but whoever types the words here wants them kept.
    refused = (item.kind for item in receipt.withheld if item.reason == "consent")
    return Outcome(
        receipt=receipt.id,
        facts=[card(fact, view) for fact in receipt.facts],
        ended=[card(fact, view) for fact in receipt.ended],
        needs_consent=sorted({*receipt.needs_consent, *refused}),
        notes=list(dict.fromkeys(notes)),
    )


def _written(receipt: Receipt, view: View) -> Outcome:
    if why := wording.NOT_ACTIVE.get(receipt.status):
        raise HTTPException(409, f"{why}, so nothing was changed.")
    return outcome(receipt, view)


@router.get("/facts")
def list_facts(view: Seen) -> Cards:
    """Every fact in sight, past ones too, the newest first."""
    return Cards(groups=list(wording.GROUPS), facts=_every_card(view))


@router.post("/facts")
def add(body: Text, memory: Opened, view: Seen) -> Outcome:
    """Stores a message from the user, and learns from it."""
    # In a conversation of its own, or words that are typed again would be taken for a replay.
    conversation = f"{FROM_THE_PAGE}{secrets.token_hex(4)}"
    return _written(memory.add(body.text, conversation=conversation), view)


@router.post("/facts/search")
def search(body: Search, memory: Opened, view: Seen) -> Found:
    """Finds facts by their words, and by their sense."""
    cards = {card.id: f"{card.text} {card.meaning or ''}" for card in _every_card(view)}
    exact = [id for id, words in cards.items() if has_words(words, body.query)]
    others = cards.keys() - exact
    similar = [item.id for item in memory.search(body.query, k=_SIMILAR) if item.id in others]
    return Found(exact=exact, similar=similar)


@router.get("/facts/{id}")
def details(id: str, memory: Opened, view: Seen) -> Details:
    """One fact, where it was said, and its earlier wordings."""
    history = memory.history(id)
    return Details(
        fact=card(history.fact, view),
        why_shown=history.fact.profile_reason,
        said=[Said(at=s.at, where=title(s.conversation)) for s in history.fact.sources],
        versions=[Earlier(text=v.text, kept_until=v.kept_until) for v in history.versions],
    )


@router.put("/facts/{id}")
def edit(id: str, body: Text, memory: Opened, view: Seen) -> Outcome:
    """Gives a fact new words."""
    return _written(memory.edit(id, body.text), view)


@router.post("/facts/{id}/{action}")
def correct(
    id: str, action: Literal["pin", "unpin", "confirm", "end"], memory: Opened, view: Seen
) -> Outcome:
    """Pins or unpins a fact, or says that it holds or has ended."""
    return _written(getattr(memory, action)(id), view)


@router.post("/alerts/{id}/dismiss")
def dismiss(id: str, memory: Opened, view: Seen) -> Outcome:
    """Silences one fact's alert about one thing."""
    return _written(memory.dismiss(id), view)


@router.post("/receipts/{id}/undo")
def undo(id: str, memory: Opened, view: Seen) -> Outcome:
    """Takes back a write."""
    return outcome(memory.undo(id), view)
