"""Counts what packs hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from graphmem.authoring.packs import Pack, find_packs, merge_soundly
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.merge import Merged
from graphmem.riskmap.tables import Row
from graphmem.riskmap.types import KINDS, SEVERITIES, Concept


@dataclass(frozen=True, slots=True)
class Stats:
    """A concept counts for the first pack that gives it names, and a risk for the last to rate it.

    `conditions` are the concepts of a kind that can be true of a user, less brands and breeds.
    """

    pack: str
    concepts: int
    conditions: int
    conditions_with_risk: int
    medicines: int
    chinese_names: int
    risks: dict[str, int]
    cases: int


def count(packs: Sequence[Pack] = ()) -> tuple[list[Stats], Stats]:
    """Each of the packs, or of the built-in ones, and their total."""
    packs = packs or find_packs()
    merged = merge_soundly(packs)
    riskmap = RiskMap(merged)
    each = [_stats(pack.name, pack.holds, merged, riskmap) for pack in packs]
    return each, _stats("total", lambda row: any(p.holds(row) for p in packs), merged, riskmap)


def _stats(name: str, holds: Callable[[Row], bool], merged: Merged, riskmap: RiskMap) -> Stats:
    concepts = [c for c in merged.concepts.values() if holds(next(iter(c.names.values())))]
    conditions = [c for c in concepts if KINDS[c.kind] and not _is_brand_or_breed(c, riskmap)]
    severities = [risk.severity for risk in merged.risks.values() if risk.row and holds(risk.row)]
    chinese = (row for c in merged.concepts.values() for row in c.entries("chinese").values())
    return Stats(
        pack=name,
        concepts=len(concepts),
        conditions=len(conditions),
        conditions_with_risk=sum(riskmap.worst(KINDS[c.kind], c.id) > 0 for c in conditions),
        medicines=sum(concept.kind == "medicine" for concept in concepts),
        chinese_names=sum(map(holds, chinese)),
        risks={severity: severities.count(severity) for severity in reversed(SEVERITIES)},
        cases=sum(holds(case.row) for case in merged.cases),
    )


def _is_brand_or_breed(concept: Concept, riskmap: RiskMap) -> bool:
    """Most brands and breeds are mere names. No column marks the rest, so this errs to too many.

    A brand is any medicine made of other medicines, and a breed is anything below a cat, a dog,
    a horse or a rabbit.
    """
    if concept.kind == "medicine":
        return any(riskmap.kind(part) == "medicine" for part in concept.entries("contains"))
    above = riskmap.classes(concept.id).keys() - {concept.id}
    return not above.isdisjoint(("cat", "dog", "horse", "rabbit"))
