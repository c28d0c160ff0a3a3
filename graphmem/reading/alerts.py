"""Walks from what a request puts forward to the facts that it puts at stake."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

from graphmem.language.embedder import Vectors
from graphmem.language.passages import keywords, terms
from graphmem.model import Step
from graphmem.reading.concern import Concern
from graphmem.reading.focus import Focus
from graphmem.reading.holdings import Held, Holdings
from graphmem.reading.request import Proposal, Request
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.graph import Exposure, Path, RiskMap, implied_risk
from graphmem.riskmap.types import Risk
from graphmem.state.standing import INFO

_HAZARDS_LISTED = 8
_LIKELY_SHARE = 0.04  # Of desserts, more have gelatin or alcohol; fewer have grapefruit.
_WIDEST_NEAR_CLASS = 75  # "Nuts" and "seafood" may be the allergen; "food" says nothing.


@dataclass(frozen=True, slots=True)
class Hit:
    """A path from a named concept to a fact. With the rank `INFO` it raises no alert."""

    held: Held
    named: str
    route: Path  # From the named concept, or for an open request one of its members, to the hazard.
    exposure: Exposure
    rank: int
    fit: float = 0.0
    others: tuple[str, ...] = ()

    @property
    def risk(self) -> Risk:
        return self.exposure.risk

    @property
    def alert_id(self) -> str:
        """The same in every process. It names the fact, so `dismiss` needs nothing else."""
        digest = hashlib.blake2b(self.named.encode(), digest_size=4).hexdigest()
        return f"a_{self.held.record.id.removeprefix('f_')}_{digest}"

    def hazards(self, riskmap: RiskMap) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(riskmap.label, (self.route[0], *self.others))))[
            :_HAZARDS_LISTED
        ]

    def path(self, riskmap: RiskMap) -> tuple[Step, ...]:
        label, inherited = riskmap.label, self.exposure.inherited
        steps = [Step(self.named, "includes", self.route[0])] if self.route[0] != self.named else []
        steps += riskmap.steps(self.route)
        steps.append(Step(self.route[-1], "risk_for", inherited[-1]))
        for step in reversed(riskmap.steps(inherited)):
            steps.append(
                Step(step.target, "includes" if step.link == "is_a" else "is_in", step.source)
            )
        stated = Step(label(inherited[0]), self.held.record.relation, self.held.record.text)
        return (*(Step(label(s.source), s.link, label(s.target)) for s in steps), stated)


class Walk:
    """One request's walk."""

    def __init__(self, request: Request, vector: Vectors, atlas: Atlas, now: datetime) -> None:
        riskmap = atlas.map
        self._request, self._map, self._now = request, riskmap, now
        self._fit = cache(lambda risk: atlas.bridges.fit(risk, vector))
        self._focus = Focus(request, vector, atlas)
        self.concern = Concern(request, riskmap)
        self._routes = [
            (proposal, riskmap.reach(proposal.concept, proposal.without))
            for proposal in request.proposals
        ]
        self._open = [
            (p, riskmap.reach_below(p.concept, p.without))
            for p in request.proposals
            if self._is_open(p)
        ]

    def _is_open(self, proposal: Proposal) -> bool:
        """Whether the agent is left to choose: "flowers", but not "flowers such as roses"."""
        if (
            self._request.is_draft
            or proposal.is_owned
            or not self._map.concepts[proposal.concept].open
        ):
            return False
        members = (p.concept for p in self._request.proposals if p.concept != proposal.concept)
        return not any(self._map.is_a(member, proposal.concept) for member in members)

    def _in_reach(self, spaces: Iterable[Holdings]) -> Iterator[Held]:
        """Spares the walk the facts that no path can lead to."""
        reached = set[str]().union(*(reach for _, reach in (*self._routes, *self._open)))

        def misses(relation: str, concept: str) -> bool:
            return self._map.exposures(relation, concept).keys().isdisjoint(reached)

        for space in spaces:
            for (relation, concept), facts in space.at_risk.items():
                has_own_rules = not concept or relation == "allergic_to"
                if has_own_rules or (reached and not misses(relation, concept)):
                    yield from facts

    def hits(self, spaces: Iterable[Holdings], dismissed: Collection[str]) -> list[Hit]:
        """The gravest first. Each fact has one hit for each concept that is named."""
        found: list[Hit] = []
        for held in self._in_reach(spaces):
            over_for = held.over_for(self._now)
            if (held.holds or over_for is not None) and self.concern.applies(held):
                found += self._linked(held, over_for) if held.concept else self._by_term(held)
        found = [replace(hit, rank=INFO) if hit.alert_id in dismissed else hit for hit in found]
        found.sort(key=lambda hit: (-hit.rank, hit.route[0] != hit.named, -hit.fit))
        return _distinct(found)

    def _linked(self, held: Held, over_for: timedelta | None) -> Iterator[Hit]:
        exposures = self._map.exposures(held.record.relation, held.concept)
        for routes, is_open in ((self._routes, False), (self._open, True)):
            for proposal, reach in routes:
                found = [
                    self._hit(held, proposal, reach[hazard], exposure)
                    for hazard in exposures.keys() & reach.keys()
                    for exposure in exposures[hazard]
                    if over_for is None or over_for < exposure.risk.lingers
                    if self._counts(held, proposal, reach[hazard], exposure)
                ]
                if not is_open and over_for is None:
                    found += self._near_class(held, proposal, reach)
                if found:
                    found.sort(key=lambda hit: (-hit.rank, -hit.fit, len(hit.route), hit.route))
                    others = [hit.route[0] for hit in found if hit.rank > INFO] if is_open else []
                    yield replace(found[0], others=tuple(others))

    def _counts(self, held: Held, proposal: Proposal, route: Path, exposure: Exposure) -> bool:
        relation = held.record.relation
        if not exposure.risk.rank or self._map.is_switched_off(exposure, route, relation):
            return False
        if relation in ("allergic_to", "avoids", "dislikes"):
            return True
        # A medicine does not clash with itself, nor a cat with the cat.
        is_itself = (
            self._map.is_a(route[0], held.concept) and len(self._map.members(held.concept)) < 2
        ) or route[0] == held.concept
        is_its_class = self._map.is_a(held.concept, route[0]) and (
            proposal.is_owned or self._request.is_draft or not self._map.concepts[route[0]].open
        )
        return not (is_itself or is_its_class)

    def _hit(self, held: Held, proposal: Proposal, route: Path, exposure: Exposure) -> Hit:
        risk, fit = exposure.risk, self._fit(exposure.risk)
        is_open = route[0] != proposal.concept
        raised = (
            risk.rank > INFO
            and not proposal.is_done
            and (not is_open or self._is_a_likely_choice(held, proposal, route))
            and self.concern.is_raised(held, risk, proposal.concept, is_open=is_open)
            and self._focus.is_on(proposal, risk, fit)
        )
        return Hit(held, proposal.concept, route, exposure, risk.rank if raised else INFO, fit)

    def _is_a_likely_choice(self, held: Held, proposal: Proposal, route: Path) -> bool:
        """Whether an answer to an open request may well hold the hazard.

        Some dessert somewhere has poppy seeds, which is no reason to warn a pilot off desserts.
        """
        if not proposal.is_asked:
            return False
        if held.record.relation == "allergic_to" or self._map.is_a(route[0], route[-1]):
            return True
        return self._map.share_with(proposal.concept, route[-1]) >= _LIKELY_SHARE

    def _near_class(self, held: Held, proposal: Proposal, reach: dict[str, Path]) -> Iterator[Hit]:
        """What is made with "nuts" may be made with the one nut that matters."""
        relation = held.record.relation
        if relation != "allergic_to":
            return
        for near, upwards in self._map.classes(held.concept).items():
            route = reach.get(near)
            if (
                not route
                or near == held.concept
                or len(self._map.members(near)) > _WIDEST_NEAR_CLASS
            ):
                continue
            is_unspecified = len(route) == 1 or self._map.steps(route)[-1].link != "is_a"
            if is_unspecified and held.concept not in proposal.without:
                label, own = self._map.label(near), self._map.label(held.concept)
                reason = f"Allergic to {own}, and {label} may include it. Check which kind is used."
                risk = replace(
                    implied_risk(relation, near, label), severity="warning", reason=reason
                )  # type: ignore[type-var]
                assert risk
                yield self._hit(held, proposal, route, Exposure(risk, upwards))

    def _by_term(self, held: Held) -> Iterator[Hit]:
        """An allergen that the map has never heard of is found by its own words."""
        record = held.record
        risk = implied_risk(record.relation, record.term, record.term)
        if not risk or not held.holds or not (wanted := keywords(record.term)):
            return
        for number, sentence in enumerate(self._request.sentences):
            words = [
                w for i, w in enumerate(sentence.words) if (number, i) not in self._request.warned
            ]
            if {*wanted} <= {*terms(words)}:
                rank = risk.rank if self.concern.is_raised(held, risk, "") else INFO
                yield Hit(held, record.term, (record.term,), Exposure(risk, (record.term,)), rank)
                return


def _distinct(hits: list[Hit]) -> list[Hit]:
    """Drops what repeats a graver hit: the same risk to the same subject, or a mere `info`."""
    kept: dict[object, Hit] = {}
    alerted: set[str] = set()
    for hit in hits:
        id = hit.held.record.id
        if hit.rank > INFO:
            alerted.add(id)
            key: object = hit.held.subject, hit.risk.condition, hit.risk.reason
            if key in kept and kept[key].held is hit.held:
                kept[key] = replace(kept[key], others=(*kept[key].others, hit.route[0]))
            if not any(
                other.held is hit.held and other.named == hit.named for other in kept.values()
            ):
                kept.setdefault(key, hit)
        elif id not in alerted:
            kept.setdefault(id, hit)
    return list(kept.values())
