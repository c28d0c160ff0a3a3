"""Fits new statements to what is known. The time of the event decides, not the order of arrival."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations
from typing import Any

from graphmem.riskmap.graph import RiskMap
from graphmem.state import standing
from graphmem.store.ledger import Ledger
from graphmem.store.records import EndingRecord, FactRecord
from graphmem.writing import likeness
from graphmem.writing.drafts import Draft, Occasion
from graphmem.writing.extraction.statement import ANY_RELATION, Stance, Statement

# For this long after an ending, "my cat" or "my warfarin" looks back, and starts nothing new.
_LOOKING_BACK = timedelta(days=30)
_JUST_SAID = timedelta(hours=1)  # How far back "sorry, I meant..." reaches.
_WORDINGS = "wordings of remarks"


class Reconciler:
    """Changes the ledger that it is given, and notes what a receipt should tell."""

    def __init__(
        self, ledger: Ledger, riskmap: RiskMap, memo: dict[Any, Any] | None = None
    ) -> None:
        """With the `memo` of the ledger's snapshot, stored remarks are not stemmed again."""
        self._ledger, self._map = ledger, riskmap
        self._memo = {} if memo is None else memo
        self._shelves: dict[str, list[str]] = defaultdict(list)
        self._remarks: dict[str, list[str]] | None = None
        for fact in ledger.facts.values():
            self._shelves[fact.relation].append(fact.id)
        self.learned: dict[str, None] = {}
        self.restated: dict[str, None] = {}
        self.erasable: dict[str, None] = {}

    def apply(self, drafts: Sequence[Draft], occasion: Occasion) -> None:
        """The statements of one message, in the order in which they were made."""
        told = {d.statement.relation for d in drafts if d.statement.stance is not Stance.HOLDS}
        for draft in drafts:
            if draft.statement.stance is Stance.HOLDS:
                fact = draft.fact(occasion, self._map)
                # "From X to Y" names what it ends, so Y replaces nothing else.
                fact = replace(fact, replaces=False) if fact.relation in told else fact
                self.state(fact, draft.statement, occasion)
            else:
                self._end(draft.ending(occasion), draft.statement)

    def _shelf(self, relation: str) -> list[FactRecord]:
        facts = self._ledger.facts
        ids = facts if relation == ANY_RELATION else self._shelves.get(relation, ())
        return [facts[id] for id in ids]

    def _same_words(self, text: str) -> list[str]:
        if self._remarks is None:
            self._remarks = defaultdict(list)
            known, wordings = self._memo.get(_WORDINGS, {}), {}
            for fact in self._shelf("states"):
                wording = wordings[fact.text] = known.get(fact.text) or likeness.wording(fact.text)
                self._remarks[wording].append(fact.id)
            self._memo[_WORDINGS] = wordings
        return self._remarks[likeness.wording(text)]

    def state(self, new: FactRecord, said: Statement, occasion: Occasion) -> None:
        is_remark = new.relation == "states"
        near = (
            [self._ledger.facts[id] for id in self._same_words(new.text)]
            if is_remark
            else self._shelf(new.relation)
        )
        twins = [
            old
            for old in near
            if likeness.restates(new, old, self._map, in_passing=said.in_passing)
        ]
        over = [old for old in twins if old.status in ("superseded", "ended")]
        # A late arrival belongs to the period in which it was said.
        earlier = [old for old in over if new.stated_at < self._known_to_end(old)]
        live = [old for old in twins if standing.holds(old, new.stated_at)]
        if earlier or (live and not self._was_interrupted(new, live[0])):
            self._restate(min(earlier or live, key=self._known_to_end), new, said, occasion)
        elif not (
            said.in_passing
            and any(new.stated_at - self._known_to_end(old) < _LOOKING_BACK for old in over)
        ):
            self._create(new, said, occasion)

    def _known_to_end(self, fact: FactRecord) -> datetime:
        cause = self._ledger.endings.get(fact.ended_by or "") or self._ledger.facts.get(
            fact.ended_by or ""
        )
        return cause.stated_at if cause else fact.valid_until or fact.stated_at

    def _later_endings(self, fact: FactRecord) -> list[EndingRecord]:
        later = (e for e in self._ledger.endings.values() if e.stated_at > fact.stated_at)
        about = (e for e in later if likeness.is_about(e, fact, self._map))
        return sorted(about, key=lambda ending: ending.stated_at)

    def _was_interrupted(self, new: FactRecord, live: FactRecord) -> bool:
        return any(ending.stated_at < live.valid_from for ending in self._later_endings(new))

    def _restate(
        self, old: FactRecord, new: FactRecord, said: Statement, occasion: Occasion
    ) -> None:
        changes: dict[str, Any] = {
            "valid_from": min(old.valid_from, new.valid_from),
            "pinned": old.pinned or new.pinned,
            "lasting": old.lasting or new.lasting,
            "names": list(dict.fromkeys([*old.names, *new.names])),
        }
        if new.stated_at >= old.stated_at and old.status == "current":
            changes |= {
                "stated_at": new.stated_at,
                "doubted": False,
                "count": max(old.count, new.count),
            }
            if old.due and new.due and (old.due < new.stated_at or not said.in_passing):
                changes |= {"due": new.due, "lapses": new.lapses}
            elif (old.due and old.due < new.stated_at) or (new.due and new.lapses is None):
                changes |= {"due": new.due, "lapses": None}
            if said.timing.born:
                changes |= {"born": new.born, "concept": new.concept}
            if (
                not said.in_passing
                and old.origin != "stated"
                and occasion.message
                and likeness.same_thing(new, old)
            ):
                changes |= {
                    "text": new.text,
                    "vector": new.vector,
                    "category": new.category or old.category,
                }
        source = occasion.source(old.id, new.text)
        if source is None or self._ledger.add_source(source):
            fact = self._ledger.change(old.id, **changes)
            self.learned[old.id] = self.restated[old.id] = None
            if fact.status == "current":
                self._displace(replace(fact, replaces=new.replaces), said)

    def _create(self, new: FactRecord, said: Statement, occasion: Occasion) -> None:
        if new.relation == "states":
            self._same_words(new.text).append(new.id)
        self._ledger.facts[new.id] = new
        self._shelves[new.relation].append(new.id)
        self.learned[new.id] = None
        if source := occasion.source(new.id, new.text):
            self._ledger.add_source(source)
        for ending in self._later_endings(new)[:1]:
            self._settle(ending, [new])
        self._displace(new, said)

    def _displace(self, new: FactRecord, said: Statement) -> None:
        """Supersedes what the fact replaces, or the fact itself if its successor came first."""
        if new.relation == "states":
            return
        others = [
            *self._shelf(new.relation),
            *self._shelf(likeness.OPPOSITES.get(new.relation, "")),
        ]
        others = [old for old in others if old.id != new.id]
        earlier = [
            old for old in others if old.status == "current" and old.stated_at <= new.stated_at
        ]
        rivals = [old for old in earlier if likeness.replaces(new, old, self._map)]
        if said.corrects:
            just_said = (old for old in earlier if new.stated_at - old.stated_at < _JUST_SAID)
            rivals = [old for old in just_said if likeness.same_subject(new, old)][-1:]
        for old in rivals:
            if len(rivals) > 1 and new.relation == "takes":
                self._ledger.change(old.id, doubted=True)  # "Switched to" did not say from which.
            else:
                self._supersede(old, new.id, new.stated_at)
        later = [
            old
            for old in others
            if old.stated_at > new.stated_at and likeness.replaces(old, new, self._map)
        ]
        if later and self._ledger.facts[new.id].status == "current":
            successor = min(later, key=lambda fact: fact.stated_at)
            self._supersede(new, successor.id, successor.valid_from)

    def _supersede(self, fact: FactRecord, by: str, at: datetime) -> None:
        self._ledger.change(
            fact.id, status="superseded", ended_by=by, valid_until=max(at, fact.valid_from)
        )

    def _end(self, ending: EndingRecord, said: Statement) -> None:
        self._ledger.endings[ending.id] = ending
        about = [f for f in self._shelf(ending.relation) if likeness.is_about(ending, f, self._map)]
        if said.stance is Stance.FORGET:
            asked = f" {likeness.wording(said.text)} "
            remarks = (f for f in self._shelf("states") if f.author == ending.author)
            about += [f for f in remarks if f" {likeness.wording(f.text)} " in asked]
            self.erasable.update(dict.fromkeys(fact.id for fact in about))
        self._settle(
            ending, [f for f in about if f.status == "current" and f.stated_at <= ending.stated_at]
        )

    def _settle(self, ending: EndingRecord, facts: list[FactRecord]) -> None:
        """Ends the facts, unless it is unclear which of several is meant: those need confirming."""
        exact = [fact for fact in facts if likeness.same_thing(ending, fact) or fact.names]
        several = any(self._are_distinct(*pair) for pair in combinations(facts, 2))
        is_total = ending.total or ending.relation == "works_as"
        for fact in facts:
            only_one_meant = several and not (exact == [fact] and fact.relation != "keeps")
            if is_total or not (only_one_meant or self._has_survivors(fact)):
                self._supersede(fact, ending.id, ending.at)
            elif not ending.names:
                self._ledger.change(fact.id, doubted=True)

    def _are_distinct(self, one: FactRecord, other: FactRecord) -> bool:
        return likeness.are_two(one, other) or not self._map.are_related(one.concept, other.concept)

    def _has_survivors(self, fact: FactRecord) -> bool:
        """Of several pets, each must be named: one death may be mentioned many times."""
        count = max(fact.count, len(fact.names)) if fact.relation == "keeps" else 1
        about = (e for e in self._ledger.endings.values() if likeness.is_about(e, fact, self._map))
        return count > 1 and len({name for ending in about for name in ending.names}) < count
