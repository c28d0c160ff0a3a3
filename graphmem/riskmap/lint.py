"""Finds faults that only show in the map as a whole."""

from collections.abc import Iterator

import networkx as nx

from graphmem.language.phrases import name_key
from graphmem.riskmap.merge import Merged
from graphmem.riskmap.tables import Row
from graphmem.riskmap.types import LINKS, Finding


def lint(merged: Merged) -> list[Finding]:
    """Every fault of the merged packs, in the order of their files and rows."""
    findings = [*merged.findings, *_clashing_names(merged), *_unreachable_hazards(merged)]
    return sorted(findings, key=lambda finding: (finding.row.source, finding.row.number))


def _clashing_names(merged: Merged) -> Iterator[Finding]:
    owners: dict[tuple[str, ...], tuple[str, Row]] = {}
    for concept in merged.concepts.values():
        for column, names in (("names", concept.names), ("chinese", concept.entries("chinese"))):
            for name, row in names.items():
                if not (key := name_key(name.rstrip("?"))):
                    yield Finding(row, column, f"{name!r} holds no word.", is_error=False)
                elif not name.endswith("?"):
                    owner, first = owners.setdefault(key, (concept.id, row))
                    if owner != concept.id:
                        message = (
                            f"{name!r} names both {concept.id!r} and {owner!r} "
                            f"({first.source}, row {first.number}). "
                            "Use one id for both, or end the name with '?'."
                        )
                        yield Finding(row, column, message, is_error=False)


def _unreachable_hazards(merged: Merged) -> Iterator[Finding]:
    """A hazard with no wording of its own, and none beneath it, can never be asked about."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(merged.concepts)
    for concept in merged.concepts.values():
        graph.add_edges_from((concept.id, to) for link in LINKS for to in concept.entries(link))
    for risk in merged.risks.values():
        hazard = merged.concepts[risk.hazard]
        # A short id reads as a name that people use; a long one is a label for a class.
        worded = hazard.entries("names") or hazard.entries("chinese") or hazard.id.count("-") < 2
        if risk.row and risk.rank and not worded and not graph.in_degree(hazard.id):
            message = f"no request can reach {hazard.id!r}: give it names, or members."
            yield Finding(risk.row, "hazard", message, is_error=False)
