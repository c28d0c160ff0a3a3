"""Turns stored facts into the public `Fact`."""

from collections.abc import Iterable
from copy import deepcopy
from datetime import datetime
from typing import cast

from graphmem.model import Fact, Origin, Source, Stakes
from graphmem.state import standing
from graphmem.state.handle import Handle
from graphmem.store import schema
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord
from graphmem.store.space import Space

_STAKES: tuple[Stakes, ...] = ("low", "low", "high", "critical")
_REASONS = (
    "It is a lasting fact, shown while there is room.",
    "It can change what a good answer is.",
    "Overlooking it can do harm.",
    "Overlooking it can do grave harm.",
)


def read_uses(space: Space, ids: Iterable[str]) -> dict[str, standing.Use]:
    rows = space.rows_among(schema.uses.c.fact, ids)
    return {row["fact"]: standing.Use(row["count"], row["last"]) for row in rows}


def subject_label(fact: FactRecord, user: str) -> str:
    """In a shared space, "I" is whoever wrote it."""
    label = standing.person(fact).label
    if fact.author == user:
        return label
    return fact.author if fact.circle == "self" else f"{fact.author}'s {label}"


def profile_reason(fact: FactRecord, rank: int, user: str, now: datetime) -> str | None:
    """Why the fact has a claim to a place in the profile; None if it has none."""
    if not standing.holds(fact, now):
        return None
    if fact.pinned:
        return "It is pinned."
    is_near = fact.author == user and fact.circle != "other"
    return _REASONS[rank] if is_near and (fact.lasting or rank >= standing.WARNING) else None


def present(
    fact: FactRecord, ledger: Ledger, handle: Handle, now: datetime, use: standing.Use | None = None
) -> Fact:
    riskmap = handle.atlas.map
    concept, rank = standing.concept(fact, riskmap, now), standing.stakes(fact, riskmap, now)
    return Fact(
        id=fact.id,
        text=fact.text,
        subject=subject_label(fact, handle.user),
        relation=fact.relation,
        concept=concept or fact.term.lower() or None,
        linked=bool(concept),
        status=standing.status(fact, now),
        stakes=_STAKES[rank],
        pinned=fact.pinned,
        valid_from=fact.valid_from,
        valid_until=fact.valid_until or fact.due,
        created_at=fact.created_at,
        author=fact.author,
        origin=cast(Origin, fact.origin),
        salience=standing.salience(fact, rank, use, now, handle.half_lives),
        category=fact.category or None,
        llm_hazards=tuple(bridge["hazard"] for bridge in fact.bridges),
        profile_reason=profile_reason(fact, rank, handle.user, now),
        sources=tuple(
            Source(source.message, source.conversation, source.at)
            for source in ledger.sources.get(fact.id, ())
        ),
        metadata=deepcopy(fact.metadata) if fact.metadata else {},
    )


def present_all(
    facts: Iterable[FactRecord], ledger: Ledger, space: Space, handle: Handle, now: datetime
) -> list[Fact]:
    listed = list(facts)
    uses = read_uses(space, (fact.id for fact in listed))
    return [present(fact, ledger, handle, now, uses.get(fact.id)) for fact in listed]
