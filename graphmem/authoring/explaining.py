"""Shows a pack's author the path from a request to a fact, or the end at which it broke."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from graphmem.authoring.nearest import Name, nearest_names
from graphmem.authoring.trial import Trial, try_out
from graphmem.graph.misses import Miss, Outcome, joins, nearest_miss, some, why_unjoined
from graphmem.language.embedder import load_embedder
from graphmem.model import Alert, Fact
from graphmem.reading.request import Request, read_request
from graphmem.riskmap.atlas import Atlas, load_atlas
from graphmem.riskmap.types import Risk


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


def explain(said: str, asked: str, packs: Sequence[Path] = ()) -> Explanation:
    return diagnose(try_out(said, asked, packs), packs)


def diagnose(trial: Trial, packs: Sequence[Path] = ()) -> Explanation:
    atlas = load_atlas(packs, load_embedder(None))
    request = read_request(trial.asked, atlas, ())
    met = list(joins(trial.receipt.facts, request, atlas.map))
    if alerts := trial.recall.alerts:
        risks = (join.exposure.risk for join in met)
        raised = [r for r in risks if r.rank and any(a.reason.startswith(r.reason) for a in alerts)]
        found = Explanation(Outcome.ALERT, alerts[0].reason, alerts=alerts, rows=_places(raised))
    elif miss := nearest_miss(met, atlas.map):
        found = _near_miss(miss)
    else:
        found = _broken_end(trial, request, atlas)
    named = list(dict.fromkeys(proposal.concept for proposal in request.proposals))
    return replace(found, facts=trial.receipt.facts, named=named)


def _places(risks: Sequence[Risk]) -> list[str]:
    return list(dict.fromkeys(risk.row.place() for risk in risks if risk.row))


def _near_miss(miss: Miss) -> Explanation:
    why = miss.why
    if miss.outcome is Outcome.NOT_OPEN:
        named = miss.join.proposal.concept
        why += f" Name the member, or mark {named} as open if any member may be suggested."
    return Explanation(miss.outcome, why, route=miss.join.concepts, rows=_places(miss.risks))


def _broken_end(trial: Trial, request: Request, atlas: Atlas) -> Explanation:
    riskmap, facts = atlas.map, trial.receipt.facts
    linked = [fact for fact in facts if fact.linked]
    if not linked:
        return _broken_fact(trial, atlas)
    nearest = nearest_names(trial.asked, atlas)
    if not request.proposals:
        why = "The request names nothing that the map knows. Add its wording to a hazard's names."
        if request.concepts:
            why += f" It mentions {some(sorted(request.concepts))}, but not as something asked for."
        elif trial.recall.status == "unsupported_language":
            why = "The request is in a language that the map lacks."
        return Explanation(Outcome.NOTHING_NAMED, why, nearest=nearest)
    why = why_unjoined(linked, riskmap)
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
        kinds = some([f"{id} (kind {atlas.map.kind(id)})" for id in seen])
        why += f" It mentions {kinds}, but does not read as true of the user now."
    else:
        why += " Add its wording to a condition's names or cues."
    return Explanation(outcome, why, nearest=nearest_names(trial.said, atlas))
