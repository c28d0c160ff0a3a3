"""Shows the path from a request to a fact, or the end at which it broke.

Whether there is an alert is always `recall`'s answer. Only the cause of a silence is sought here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from graphmem.authoring.nearest import Name, nearest_names
from graphmem.authoring.trial import Trial, try_out
from graphmem.language.embedder import load_embedder
from graphmem.model import Alert, Fact
from graphmem.reading.request import Proposal, Request, read_request
from graphmem.riskmap.atlas import Atlas, load_atlas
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


@dataclass(frozen=True, slots=True)
class Explanation:
    outcome: Outcome
    why: str
    facts: list[Fact] = field(default_factory=list)
    named: list[str] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    route: tuple[str, ...] = ()  # The path that raised no alert.
    rows: list[str] = field(default_factory=list)  # Where the risks in question are written.
    nearest: list[Name] = field(default_factory=list)

    def lines(self) -> list[str]:
        facts = [
            f"{f.subject} {f.relation} {f.concept if f.linked else '(no concept)'}"
            for f in self.facts
        ]
        labelled = [
            ("Fact", "; ".join(facts) or "(none)"),
            ("Request", ", ".join(self.named) or "(no concept)"),
            *(("Alert", str(alert)) for alert in self.alerts),
            ("Path", " -> ".join(self.route)),
            *(("Row", row) for row in self.rows),
            ("Quiet", "" if self.alerts else self.why),
            ("Nearest", ", ".join(map(str, self.nearest))),
        ]
        return [f"{label + ':':9}{text}" for label, text in labelled if text]

    def to_dict(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome.value,
            "why": self.why,
            "facts": [fact.to_dict() for fact in self.facts],
            "named": self.named,
            "alerts": [alert.to_dict() for alert in self.alerts],
            "route": list(self.route),
            "rows": self.rows,
            "nearest": [name._asdict() for name in self.nearest],
        }


class _Join(NamedTuple):
    """A risk of the fact, met by a route from something that the request names."""

    fact: Fact
    proposal: Proposal
    route: tuple[str, ...]
    exposure: Exposure


def explain(said: str, asked: str, packs: Sequence[Path] = ()) -> Explanation:
    return diagnose(try_out(said, asked, packs), packs)


def diagnose(trial: Trial, packs: Sequence[Path] = ()) -> Explanation:
    atlas = load_atlas(packs, load_embedder(None))
    request = read_request(trial.asked, atlas, ())
    joins = list(_joins(trial.receipt.facts, request, atlas.map))
    if alerts := trial.recall.alerts:
        risks = (join.exposure.risk for join in joins)
        raised = [r for r in risks if r.rank and any(a.reason.startswith(r.reason) for a in alerts)]
        found = Explanation(Outcome.ALERT, alerts[0].reason, alerts=alerts, rows=_places(raised))
    elif joins:
        found = min(
            (_near_miss(join, atlas.map) for join in joins),
            key=lambda miss: (list(Outcome).index(miss.outcome), len(miss.route), miss.route),
        )
    else:
        found = _broken_end(trial, request, atlas)
    named = list(dict.fromkeys(proposal.concept for proposal in request.proposals))
    return replace(found, facts=trial.receipt.facts, named=named)


def _places(risks: Sequence[Risk]) -> list[str]:
    return list(dict.fromkeys(risk.row.place() for risk in risks if risk.row))


def _carried(fact: Fact, riskmap: RiskMap) -> dict[str, list[Exposure]]:
    return riskmap.exposures(fact.relation, fact.concept) if fact.linked and fact.concept else {}


def _joins(facts: Sequence[Fact], request: Request, riskmap: RiskMap) -> Iterator[_Join]:
    """Every meeting of the two walks, whether or not `recall` would count it."""
    for fact in facts:
        carried = _carried(fact, riskmap)
        for proposal in request.proposals:
            concept, without = proposal.concept, proposal.without
            routes = {
                **riskmap.reach_below(concept, without),
                **riskmap.reach(concept),
                **riskmap.reach(concept, without),
            }
            for hazard in sorted(carried.keys() & routes.keys()):
                for exposure in carried[hazard]:
                    yield _Join(fact, proposal, routes[hazard], exposure)


def _near_miss(join: _Join, riskmap: RiskMap) -> Explanation:
    fact, proposal, route, exposure = join
    risk, named, risks = exposure.risk, proposal.concept, [exposure.risk]
    is_member = route[0] != named
    if is_member and not riskmap.concepts[named].open:
        outcome = Outcome.NOT_OPEN
        why = f"The request names {named}, but the risk is for its member {route[0]}. "
        why += f"Name the member, or mark {named} as open if any member may be suggested."
    elif not is_member and risk.hazard not in riskmap.reach(named, proposal.without):
        outcome = Outcome.LEFT_OUT
        why = f"The request asks for it without {', '.join(sorted(proposal.without))}."
    elif not risk.rank or riskmap.is_switched_off(exposure, route, fact.relation):
        outcome, why = Outcome.SWITCHED_OFF, "A row of severity off switches this risk off."
        carried = _carried(fact, riskmap)
        covering = (
            e.risk for id in (*route, *riskmap.classes(route[0])) for e in carried.get(id, ())
        )
        risks = [other for other in covering if not other.rank]
    elif risk.severity == "info":
        outcome = Outcome.ONLY_INFO
        why = "The risk is only info, which ranks the fact and raises no alert."
    elif why := _why_not_asked(join, riskmap):
        outcome = Outcome.NOT_ASKED
    else:
        outcome, why = Outcome.NOT_CONCERNED, _why_not_concerned(fact, risk)
    path = (*[named] * is_member, *route, *reversed(exposure.inherited))
    return Explanation(outcome, why, route=path, rows=_places(risks))


def _why_not_asked(join: _Join, riskmap: RiskMap) -> str:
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
    return f"{opening} the request reads as meant for someone else, or has chosen something else."


def _broken_end(trial: Trial, request: Request, atlas: Atlas) -> Explanation:
    riskmap, facts = atlas.map, trial.receipt.facts
    linked = [fact for fact in facts if fact.linked]
    if not linked:
        return _broken_fact(trial, atlas)
    nearest = nearest_names(trial.asked, atlas)
    if not request.proposals:
        why = "The request names nothing that the map knows. Add its wording to a hazard's names."
        if request.concepts:
            why += (
                f" It mentions {_some(sorted(request.concepts))}, but not as something asked for."
            )
        elif trial.recall.status == "unsupported_language":
            why = "The request is in a language that the map lacks."
        return Explanation(Outcome.NOTHING_NAMED, why, nearest=nearest)
    hazards = [
        hazard
        for fact in linked
        for hazard, exposures in _carried(fact, riskmap).items()
        if any(exposure.risk.rank for exposure in exposures)
    ]
    why = "Both ends are found, but no risk joins them. "
    why += f"The fact's hazards are {_some(hazards)}." if hazards else "The fact carries no risk."
    if len(linked) < len(facts):
        why += " Another fact is linked to no concept."
    missed = nearest_names(trial.said, atlas)
    nearest = [*(name for name in missed if name.is_exact), *nearest]
    return Explanation(Outcome.NO_RISK, why, nearest=nearest)


def _broken_fact(trial: Trial, atlas: Atlas) -> Explanation:
    seen = [m.concept for sentence in atlas.lexicon.read(trial.said) for m in sentence.mentions]
    if trial.receipt.facts:
        outcome, why = Outcome.NO_CONCEPT, "A fact was found, but it is linked to no concept."
    else:
        outcome, why = Outcome.NO_FACT, "No fact was found in what was said."
    if seen:
        kinds = _some([f"{id} (kind {atlas.map.kind(id)})" for id in seen])
        why += f" It mentions {kinds}, but does not read as true of the user now."
    else:
        why += " Add its wording to a condition's names or cues."
    return Explanation(outcome, why, nearest=nearest_names(trial.said, atlas))


def _some(words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = len(distinct) - _LISTED
    return ", ".join(distinct[:_LISTED]) + (f" and {more} more" if more > 0 else "")
