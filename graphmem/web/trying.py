"""Trying a request, and the trails that the page's graph is drawn from. Nothing here writes."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from fastapi import APIRouter, HTTPException

from graphmem.model import Alert, Fact, Layer, Severity, Step, Trace
from graphmem.riskmap.graph import RiskMap, implied_risk
from graphmem.riskmap.types import Risk
from graphmem.state.standing import CRITICAL, WARNING
from graphmem.web import wording
from graphmem.web.common import Body, Opened, Seen, Words

router = APIRouter(tags=["trying"])

_WATCHED_FACTS, _WATCHED_HAZARDS = 6, 8  # More do not fit on a screen at a size that can be read.


class Stop(Body):
    label: str
    link: str
    """In plain words, how it leads to the next stop, or from the last one to the fact."""


class Trail(Body):
    """The way from a thing to the fact that it puts at stake."""

    stops: list[Stop]
    fact: str
    text: str
    severity: Severity
    reason: str


class Raised(Trail):
    alert: str
    hazards: list[str]


class Shown(Body):
    text: str
    at: datetime
    role: str
    via: Layer
    stops: list[Stop]
    """The way from the request to it, if a bridge leads there."""


class Request(Body):
    request: Words


class Trial(Body):
    alerts: list[Raised]
    shown: list[Shown]
    """What else an assistant would be shown."""
    notes: list[str]


class Watched(Body):
    trails: list[Trail]
    facts: int
    """How many facts have high stakes. Only the gravest few have trails."""


def _stops(path: Sequence[Step]) -> list[Stop]:
    *steps, last = path
    # "Peanut is a risk for peanut" is how the map says that the allergen itself was reached.
    stops = [
        Stop(label=step.source, link=wording.link(step.link, last.link, is_first=place == 0))
        for place, step in enumerate(steps)
        if step.source != step.target
    ]
    said = "you said something like it:" if last.link == "resembles" else "you said"
    return [*stops, Stop(label=last.source, link=said)]


def _raised(alert: Alert) -> Raised:
    return Raised(
        stops=_stops(alert.path),
        fact=alert.fact.id,
        text=alert.fact.text,
        severity=alert.severity,
        reason=alert.reason,
        alert=alert.id,
        hazards=list(alert.hazards),
    )


def _shown(trace: Trace) -> Shown:
    item, stops = trace.item, _stops(trace.path) if trace.path else []
    return Shown(text=item.text, at=item.at, role=item.role, via=item.via, stops=stops)


def _risks(fact: Fact, riskmap: RiskMap) -> list[Risk]:
    """The gravest first, one for each hazard."""
    concept = fact.concept or ""
    if not fact.linked:
        return list(filter(None, [implied_risk(fact.relation, concept, concept)]))
    carried = riskmap.exposures(fact.relation, concept).values()
    worst = (max((e.risk for e in exposures), key=lambda risk: risk.rank) for exposures in carried)
    return sorted(worst, key=lambda risk: (-risk.rank, risk.hazard != concept))


def _trails(fact: Fact, riskmap: RiskMap) -> Iterator[Trail]:
    own = riskmap.label(fact.concept or "")
    said = Step(own, fact.relation, fact.text)
    for risk in _risks(fact, riskmap)[:_WATCHED_HAZARDS]:
        if risk.rank >= WARNING:
            path = [Step(riskmap.label(risk.hazard), "risk_for", own), said]
            yield Trail(
                stops=_stops(path),
                fact=fact.id,
                text=fact.text,
                severity="critical" if risk.rank == CRITICAL else "warning",
                reason=risk.reason,
            )


@router.post("/try")
def try_request(body: Request, memory: Opened) -> Trial:
    """What `recall` would return. It is not logged, and counts as no use of a fact."""
    found = memory.why(body.request)
    if why := wording.NOT_ACTIVE.get(found.status):
        raise HTTPException(409, f"{why}, so an assistant would be shown nothing.")
    notes = []
    if found.status == "unsupported_language":
        notes.append("This language is not fully understood, so risks may be missed.")
    if found.needs_consent:
        topics = wording.topics(found.needs_consent)
        notes.append(f"Something about {topics} was not kept, so risks may be missed.")
    alerted = {alert.fact.id for alert in found.alerts}
    return Trial(
        alerts=list(map(_raised, found.alerts)),
        shown=[_shown(t) for t in found.traces if t.in_text and t.item.id not in alerted],
        notes=notes,
    )


@router.get("/watched")
def watched(memory: Opened, view: Seen) -> Watched:
    """The facts with the most at stake, and some of what is a risk for each."""
    riskmap = view.handle.atlas.map
    at_risk = [fact for fact in memory.facts() if fact.stakes != "low"]
    at_risk.sort(key=lambda fact: (not fact.pinned, fact.stakes != "critical"))
    drawn = (trails for fact in at_risk if (trails := list(_trails(fact, riskmap))))
    return Watched(
        trails=[t for trails in islice(drawn, _WATCHED_FACTS) for t in trails], facts=len(at_risk)
    )
