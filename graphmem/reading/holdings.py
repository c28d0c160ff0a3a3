"""The facts in sight, with all that does not depend on the request worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem.language.embedder import Vectors
from graphmem.language.people import Person
from graphmem.language.words import fold
from graphmem.model import Item
from graphmem.reading.factindex import FactIndex
from graphmem.riskmap.bridges import BridgeIndex, Triggers
from graphmem.state import standing, waiting
from graphmem.state.presenting import profile_reason
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View
from graphmem.store.ledger import Ledger
from graphmem.store.records import EndingRecord, FactRecord, SourceRecord

_LONGEST_LINGERING = timedelta(days=3 * 366)
_FRESH_FOR = timedelta(days=1)  # Children grow, and ages in the text are counted in days.
_READERS = 4  # Of one shared space, the latest members whose holdings are kept.


@dataclass(frozen=True, slots=True, eq=False)
class Held:
    """A fact as it stands now, for this reader."""

    record: FactRecord
    item: Item  # As the profile shows it.
    message: str | None  # In which it was last said in these words.
    sources: tuple[SourceRecord, ...]
    ending: EndingRecord | None
    concept: str
    rank: int
    subject: Person
    holds: bool
    has_faded: bool
    is_past: (
        bool  # It has faded, or is a plan whose time has passed: a memory still, but a dim one.
    )
    in_profile: bool  # Whether it has a claim to a place there.
    row: int  # In the `FactIndex`.
    circumstance: float

    @property
    def ledger(self) -> Ledger:
        """Of this fact alone."""
        return Ledger({self.record.id: self.record}, {self.record.id: self.sources})

    def over_for(self, now: datetime) -> timedelta | None:
        """How long ago it ended, if it was ever true and a risk could still linger."""
        record, ending = self.record, self.ending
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


class Columns(NamedTuple):
    """The searchable facts, as arrays."""

    rows: NDArray[np.intp]
    is_lasting: NDArray[np.bool_]
    is_past: NDArray[np.bool_]
    times: NDArray[np.float64]  # At which they were said, as Unix times.
    linked: NDArray[np.intp]  # Its condition among `triggers`, or -1.
    triggers: Triggers


@dataclass(frozen=True)
class Holdings:
    reader: str
    by_id: dict[str, Held]
    ledger: Ledger
    index: FactIndex
    bridges: BridgeIndex
    made_at: datetime
    stale_at: datetime  # When time alone changes something here.
    derived: dict[Any, Any] = field(default_factory=dict)  # Readers' work on these very facts.

    @cached_property
    def facts(self) -> list[Held]:
        return list(self.by_id.values())

    @cached_property
    def searchable(self) -> list[Held]:
        return [held for held in self.facts if held.holds or held.is_past]

    @cached_property
    def at_risk(self) -> dict[tuple[str, str], list[Held]]:
        """By relation and concept."""
        found: dict[tuple[str, str], list[Held]] = {}
        for held in self.facts:
            if held.rank and (held.concept or held.record.term):
                found.setdefault((held.record.relation, held.concept), []).append(held)
        return found

    @cached_property
    def with_hazards(self) -> list[Held]:
        return [held for held in self.facts if held.record.bridges and held.holds]

    @cached_property
    def columns(self) -> Columns:
        facts, slots = self.searchable, dict[tuple[str, str], int]()
        linked = [
            slots.setdefault((held.record.relation, held.concept), len(slots))
            if held.concept
            else -1
            for held in facts
        ]
        return Columns(
            np.array([held.row for held in facts], dtype=np.intp),
            np.array([held.record.lasting or held.rank > standing.INFO for held in facts]),
            np.array([held.is_past for held in facts]),
            np.array([held.item.at.timestamp() for held in facts]),
            np.array(linked, dtype=np.intp),
            self.bridges.triggers(list(slots)),
        )

    @cached_property
    def sorts(self) -> dict[str, list[int]]:
        """By relation and by category, the places of the searchable facts."""
        found: dict[str, list[int]] = {}
        for place, held in enumerate(self.searchable):
            for sort in filter(None, (held.record.relation, held.record.category)):
                found.setdefault(sort, []).append(place)
        return found

    @cached_property
    def people(self) -> set[Person]:
        return {held.subject for held in self.facts if held.subject.circle != "self"}

    @cached_property
    def outdated(self) -> dict[str, list[str]]:
        """By message, the words in it that no longer hold."""
        found: dict[str, list[str]] = {}
        for held in self.facts:
            if not held.holds and not held.has_faded and held.record.status != "merged":
                for source in held.sources:
                    found.setdefault(source.message, []).append(source.text)
        return found

    def prepare(self) -> None:
        """Does now what the next request would wait for."""
        _ = self.at_risk, self.with_hazards, self.columns, self.sorts, self.people, self.outdated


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


def _held(fact: FactRecord, ledger: Ledger, row: int, circumstance: Vectors, view: View) -> Held:
    riskmap, now, user = view.handle.atlas.map, view.now, view.handle.user
    rank = standing.stakes(fact, riskmap, now)
    sources = ledger.sources.get(fact.id, ())
    source = next((source for source in reversed(sources) if source.text == fact.text), None)
    at, conversation = (source.at, source.conversation) if source else (fact.stated_at, None)
    return Held(
        record=fact,
        item=Item(fact.id, fact.text, at, conversation, "profile"),
        message=source.message if source else None,
        sources=sources,
        ending=ledger.endings.get(fact.ended_by or ""),
        concept=standing.concept(fact, riskmap, now),
        rank=rank,
        subject=_subject(fact, user),
        holds=standing.holds(fact, now),
        has_faded=(has_faded := fact.ended_by == standing.FADED),
        is_past=has_faded or (fact.relation == "plans" and standing.status(fact, now) == "expired"),
        in_profile=bool(profile_reason(fact, rank, user, now)),
        row=row,
        circumstance=float(circumstance[row]),
    )


def _changed(ledger: Ledger, earlier: Holdings, reader: str) -> Sequence[FactRecord]:
    sources, endings, known = ledger.sources, ledger.endings, earlier.by_id
    # A fact stands the same for all but its author.
    authors = () if reader == earlier.reader else (reader, earlier.reader)
    return [
        fact
        for id, fact in ledger.facts.items()
        if not (held := known.get(id))
        or held.record is not fact
        or fact.author in authors
        or held.sources is not sources.get(id, ())
        or (fact.ended_by and held.ending is not endings.get(fact.ended_by))
    ]


def _gather(ledger: Ledger, earlier: Holdings | None, view: View) -> Holdings:
    """Whatever still stands of `earlier` is used again."""
    bridges, now, reader = view.handle.atlas.bridges, view.now, view.handle.user
    index = earlier.index if earlier else FactIndex()
    if not (earlier and earlier.made_at <= now < earlier.stale_at):
        earlier = Holdings(reader, {}, Ledger(), index, bridges, now, now + _FRESH_FOR)
    elif earlier.ledger is ledger and earlier.reader == reader:
        return earlier
    changed = _changed(ledger, earlier, reader)
    rows, circumstance = index.rows(changed, bridges), index.arrays().likeness.circumstance
    by_id = earlier.by_id | {
        fact.id: _held(fact, ledger, row, circumstance, view)
        for fact, row in zip(changed, rows, strict=True)
    }
    if len(by_id) > len(ledger.facts):
        by_id = {id: by_id[id] for id in ledger.facts}
    lapses = (fact.lapses for fact in changed if fact.lapses and fact.lapses > now)
    return Holdings(reader, by_id, ledger, index, bridges, now, min([earlier.stale_at, *lapses]))


def _key(view: View) -> tuple[str, ...]:
    handle = view.handle
    return "holdings", handle.atlas.digest, handle.embedder.name


def is_warm(view: View) -> bool:
    """Whether this process has read the handle's own space, and so is likely to again."""
    return _key(view) in view.home.memo


def holdings(view: View) -> list[tuple[Snapshot, Holdings]]:
    """Each space in sight, and beside it the facts that wait there for consent."""
    found, key, reader = [], _key(view), view.handle.user
    for space, snapshot in view.snapshots.items():
        kept: Sequence[Holdings] = snapshot.memo.get(key, ())
        nearest = min(kept, key=lambda one: one.reader != reader, default=None)
        held = _gather(snapshot.ledger, nearest, view)
        snapshot.memo[key] = (held, *(one for one in kept if one.reader != reader))[:_READERS]
        found.append((snapshot, held))
        if (ledger := waiting.as_ledger(view.waiting(space))).facts:
            found.append((Snapshot(space), _gather(ledger, None, view)))
    return found
