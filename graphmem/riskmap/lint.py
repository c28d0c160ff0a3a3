"""Finds faults that only show in the map as a whole."""

import re
from collections.abc import Iterator

import networkx as nx

from graphmem.language.phrases import name_key
from graphmem.riskmap.merge import Merged
from graphmem.riskmap.names import named
from graphmem.riskmap.tables import Row
from graphmem.riskmap.types import LINKS, Case, Finding


def lint(merged: Merged) -> list[Finding]:
    """Every fault of the merged packs, in the order of their files and rows."""
    checks = (_clashing_names, _contrary_cases, _unreachable_hazards)
    findings = [*merged.findings, *(finding for check in checks for finding in check(merged))]
    distinct = {str(finding): finding for finding in findings}  # A row may make many risks.
    return sorted(distinct.values(), key=lambda finding: merged.position(finding.row))


def _clashing_names(merged: Merged) -> Iterator[Finding]:
    written = [
        (row, column, name, concept.id)
        for concept in named(merged.concepts.values(), merged.risks.values())
        for column, names in (("names", concept.names), ("chinese", concept.entries("chinese")))
        for name, row in names.items()
    ]
    owners: dict[tuple[str, ...], tuple[str, Row]] = {}
    for row, column, name, id in sorted(written, key=lambda entry: merged.position(entry[0])):
        if not (key := name_key(name.rstrip("?？"))):
            yield Finding(row, column, f"{name!r} holds no word.", is_error=False)
        elif _is_a_list(name):
            message = f"{name!r} is read as one name. Separate names with |."
            yield Finding(row, column, message, is_error=False)
        elif not name.endswith(("?", "？")):
            owner, first = owners.setdefault(key, (id, row))
            if owner != id:
                message = (
                    f"{name!r} names both {id!r} and {owner!r} ({first.place()}). "
                    "Use one id for both, or end the name with '?'."
                )
                yield Finding(row, column, message, is_error=False)


def _is_a_list(name: str) -> bool:
    """Whether it was meant as several, like "Advil, Nurofen". "Pill, patch or ring" is a label."""
    return bool(re.search("[,;] |[，；、]", name)) and not re.search(" (or|and) ", name)


def _contrary_cases(merged: Merged) -> Iterator[Finding]:
    """Only within a table: a pack that overrides a risk rightly expects another outcome."""
    first: dict[tuple[str, str, str], Case] = {}
    for case in merged.cases:
        earlier = first.setdefault((case.row.source, case.said.lower(), case.asked.lower()), case)
        if earlier.alerts != case.alerts:
            message = f"a contradiction: row {earlier.row.number} expects the opposite."
            yield Finding(case.row, "expect", message, is_error=False)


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
