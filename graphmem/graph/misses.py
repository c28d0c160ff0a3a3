"""Finds where the map joins a request to a fact, and why such a path raised no alert.

Whether there is an alert is always `recall`'s answer. Only the cause of a silence is sought here.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from graphmem.model import Fact
from graphmem.reading.request import Proposal, Request
from graphmem.riskmap.graph import Exposure, RiskMap
from graphmem.riskmap.types import Risk

_LISTED = 8


class Outcome(StrEnum):
    """From a whole path down to none: of several near misses, the first is the one to tell."""

    ALERT = "alert"
    NOT_CONCERNED = "not_concerned"
    NOT_ASKED = "not_asked"
    SWITCHED_OFF = "switched_off"
    ONLY_INFO = "only_info"
    LEFT_OUT = "left_out"
    NOT_OPEN = "not_open"
    NO_RISK = "no_risk"
    NOTHING_NAMED = "nothing_named"
    NO_CONCEPT = "no_concept"
    NO_FACT = "no_fact"


class Join(NamedTuple):
    """A risk of the fact, met by a route from something that the request names."""

    fact: Fact
    proposal: Proposal
    route: tuple[str, ...]
    exposure: Exposure

    @property
    def concepts(self) -> tuple[str, ...]:
        """From the named one to the fact's."""
        named = self.proposal.concept
        return (*[named] * (self.route[0] != named), *self.route, *self.exposure.inherited[::-1])


class Miss(NamedTuple):
    outcome: Outcome
    why: str
    join: Join
    risks: list[Risk]  # The rows in question.


def carried(fact: Fact, riskmap: RiskMap) -> dict[str, list[Exposure]]:
    return riskmap.exposures(fact.relation, fact.concept) if fact.linked and fact.concept else {}


def joins(facts: Iterable[Fact], request: Request, riskmap: RiskMap) -> Iterator[Join]:
    """Every meeting of the two walks, whether or not `recall` would count it."""
    for fact in facts:
        exposures = carried(fact, riskmap)
        for proposal in request.proposals if exposures else ():
            concept, without = proposal.concept, proposal.without
            routes = {
                **riskmap.reach_below(concept, without),
                **riskmap.reach(concept),
                **riskmap.reach(concept, without),
            }
            for hazard in sorted(exposures.keys() & routes.keys()):
                for exposure in exposures[hazard]:
                    yield Join(fact, proposal, routes[hazard], exposure)


def nearest_miss(found: Iterable[Join], riskmap: RiskMap) -> Miss | None:
    def distance(miss: Miss) -> tuple[int, int, tuple[str, ...]]:
        return list(Outcome).index(miss.outcome), len(miss.join.concepts), miss.join.concepts

    return min((_miss(join, riskmap) for join in found), key=distance, default=None)


def _miss(join: Join, riskmap: RiskMap) -> Miss:
    fact, proposal, route, exposure = join
    risk, named, risks = exposure.risk, proposal.concept, [exposure.risk]
    is_member = route[0] != named
    if is_member and not riskmap.concepts[named].open:
        outcome = Outcome.NOT_OPEN
        why = f"The request names {named}, but the risk is for its member {route[0]}."
    elif not is_member and risk.hazard not in riskmap.reach(named, proposal.without):
        outcome = Outcome.LEFT_OUT
        why = f"The request asks for it without {', '.join(sorted(proposal.without))}."
    elif not risk.rank or riskmap.is_switched_off(exposure, route, fact.relation):
        outcome, why = Outcome.SWITCHED_OFF, "A row of severity off switches this risk off."
        exposures = carried(fact, riskmap)
        covering = (
            e.risk for id in (*route, *riskmap.classes(route[0])) for e in exposures.get(id, ())
        )
        risks = [other for other in covering if not other.rank]
    elif risk.severity == "info":
        outcome = Outcome.ONLY_INFO
        why = "The risk is only info, which ranks the fact and raises no alert."
    elif why := _why_not_asked(join, riskmap):
        outcome = Outcome.NOT_ASKED
    else:
        outcome, why = Outcome.NOT_CONCERNED, _why_not_concerned(fact, risk)
    return Miss(outcome, why, join, risks)


def _why_not_asked(join: Join, riskmap: RiskMap) -> str:
    proposal, named, own = join.proposal, join.proposal.concept, join.exposure.inherited[0]
    if proposal.is_done:
        return f"The request tells of {named} as something already done."
    if join.route[0] != named:
        if proposal.is_owned or not proposal.is_asked:
            return f"The request mentions {named}, but does not ask for one to be chosen."
    elif join.exposure.risk.hazard != own and riskmap.is_a(own, named):
        return f"The request names {named}, which is the fact itself and no second thing."
    return ""


def _why_not_concerned(fact: Fact, risk: Risk) -> str:
    opening = "The risk does not concern this person here:"
    if fact.subject != "user":
        return f"{opening} the fact is about {fact.subject}, whom the request does not involve."
    if risk.only_if_involved:
        return f"{opening} its `when` is involved, and the request is not about the {fact.concept}."
    return (
        f"{opening} the request reads as meant for someone else, has chosen something else, "
        "or names the hazard only in passing."
    )


def why_unjoined(facts: Iterable[Fact], riskmap: RiskMap) -> str:
    hazards = [
        hazard
        for fact in facts
        for hazard, exposures in carried(fact, riskmap).items()
        if any(exposure.risk.rank for exposure in exposures)
    ]
    ending = f"The fact's hazards are {some(hazards)}." if hazards else "The fact carries no risk."
    return f"Both ends are found, but no risk joins them. {ending}"


def some(words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = len(distinct) - _LISTED
    return ", ".join(distinct[:_LISTED]) + (f" and {more} more" if more > 0 else "")
