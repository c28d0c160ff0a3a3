"""The facts in sight, with all that does not depend on the request worked out once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from graphmem.language.embedder import Vectors
from graphmem.language.passages import keywords
from graphmem.language.people import Person
from graphmem.language.words import fold
from graphmem.riskmap.atlas import Atlas
from graphmem.state import standing, waiting
from graphmem.state.index import Keywords, unpack_vectors
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord

_RESEMBLED = 4  # Conditions kept for each fact.
_LONGEST_LINGERING = timedelta(days=3 * 366)


@dataclass(frozen=True, slots=True)
class Held:
    """A fact as it stands now, for this reader."""

    record: FactRecord
    ledger: Ledger
    concept: str
    rank: int
    subject: Person
    holds: bool
    resembles: tuple[tuple[str, float], ...]
    terms: tuple[str, ...]

    @property
    def has_faded(self) -> bool:
        return self.record.ended_by == standing.FADED

    def over_for(self, now: datetime) -> timedelta | None:
        """How long ago it ended, if it was ever true and a risk could still linger."""
        record = self.record
        ending = self.ledger.endings.get(record.ended_by or "")
        # The date that the user gave holds, even if it is before they first spoke of the fact.
        until = ending.at if ending else record.valid_until or record.lapses
        if (
            self.holds
            or not until
            or record.status in ("merged", "ended")
            or (ending and ending.denial)
        ):
            return None
        return now - until if now - until < _LONGEST_LINGERING else None


@dataclass(frozen=True)
class Holdings:
    facts: list[Held]
    stale_at: datetime  # When time alone changes something here.

    @cached_property
    def searchable(self) -> list[Held]:
        return [held for held in self.facts if held.holds or held.has_faded]

    @cached_property
    def at_risk(self) -> list[Held]:
        return [held for held in self.facts if held.rank]

    @cached_property
    def with_hazards(self) -> list[Held]:
        return [held for held in self.facts if held.holds and held.record.bridges]

    @cached_property
    def vectors(self) -> Vectors:
        return unpack_vectors([held.record.vector for held in self.searchable])

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords(held.terms for held in self.searchable)

    @cached_property
    def people(self) -> set[Person]:
        return {held.subject for held in self.facts if held.subject.circle != "self"}

    @cached_property
    def outdated(self) -> dict[str, list[str]]:
        """By message, the words in it that no longer hold."""
        found: dict[str, list[str]] = {}
        for held in self.facts:
            if not held.holds and not held.has_faded and held.record.status != "merged":
                for source in held.ledger.sources.get(held.record.id, ()):
                    found.setdefault(source.message, []).append(source.text)
        return found


def _subject(fact: FactRecord, user: str) -> Person:
    person = standing.person(fact)
    if fact.author == user:
        return person
    # Another member is a named other, and their "my wife" is not this reader's.
    return (
        Person("other", name=fold(fact.author))
        if fact.circle == "self"
        else replace(person, circle="other", role="")
    )


def _gather(
    facts: Iterable[FactRecord], ledger: Ledger, memo: dict[Any, Any], view: View
) -> Holdings:
    atlas, now = view.handle.atlas, view.now
    found, stale_at = [], now + timedelta(days=1)
    for fact in facts:
        key = atlas.digest, fact.text
        if key not in memo:
            memo[key] = _resemblance(fact, atlas), tuple(keywords(fact.text))
        resembles, terms = memo[key]
        concept, rank = (
            standing.concept(fact, atlas.map, now),
            standing.stakes(fact, atlas.map, now),
        )
        subject = _subject(fact, view.handle.user)
        found.append(
            Held(fact, ledger, concept, rank, subject, standing.holds(fact, now), resembles, terms)
        )
        if fact.lapses and fact.lapses > now:
            stale_at = min(stale_at, fact.lapses)
    return Holdings(found, stale_at)


def _resemblance(fact: FactRecord, atlas: Atlas) -> tuple[tuple[str, float], ...]:
    vector = np.frombuffer(fact.vector, dtype="<f2").astype(np.float32)
    return tuple(atlas.bridges.resembled(vector, _RESEMBLED))


def _stored(view: View, snapshot: Snapshot) -> Holdings:
    key = "holdings", view.handle.atlas.digest, view.handle.user
    made_at, found = snapshot.derived.get(key, (None, None))
    if not found or not made_at <= view.now < found.stale_at:
        found = _gather(snapshot.ledger.facts.values(), snapshot.ledger, snapshot.memo, view)
        snapshot.derived[key] = view.now, found
    assert isinstance(found, Holdings)
    return found


def holdings(view: View) -> list[tuple[Snapshot, Holdings]]:
    """Each space in sight, and beside it the facts that wait there for consent."""
    found = []
    for key, snapshot in view.snapshots.items():
        found.append((snapshot, _stored(view, snapshot)))
        if (ledger := waiting.as_ledger(view.waiting(key))).facts:
            found.append((Snapshot(key), _gather(ledger.facts.values(), ledger, {}, view)))
    return found
