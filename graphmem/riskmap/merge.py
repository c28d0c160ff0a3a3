"""Adds up the rows of several packs into concepts, risks and cases, noting every fault."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import timedelta

import networkx as nx

from graphmem.riskmap.tables import REQUIRED, Row, suggestion
from graphmem.riskmap.types import (
    CATEGORIES,
    KINDS,
    LINKS,
    MAX_REASON,
    RELATIONS,
    SEVERITIES,
    Case,
    Concept,
    Finding,
    Risk,
)

_DAYS = {"h": 1 / 24, "d": 1.0, "w": 7.0, "m": 30.44, "y": 365.25}
_DURATION = re.compile(r"(\d{1,4}(?:[.,]\d+)?)\s*(h|d|w|m|y)(?:ours?|ays?|eeks?|onths?|ears?)?")
_FLAGS = {"yes": True, "y": True, "true": True, "x": True, "1": True}
_FLAGS |= {"no": False, "n": False, "false": False, "0": False}
_LISTS = ("names", "cues", "said", "chinese", *LINKS)


def as_id(text: str) -> str:
    """An id as people type it: "Tree nut" is `tree-nut`."""
    return re.sub(r"[\s_]+", "-", text.strip().lower())


@dataclass
class Merged:
    concepts: dict[str, Concept] = field(default_factory=dict)
    risks: dict[tuple[str, str, str], Risk] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def fault(self, row: Row, column: str, message: str, *, is_error: bool = True) -> None:
        self.findings.append(Finding(row, column, message, is_error))

    def choice(self, row: Row, column: str, allowed: Collection[str]) -> str:
        value = re.sub(r"[\s-]+", "_", row[column].lower())
        if value and value not in allowed:
            hint = suggestion(value, allowed) or f" Use one of: {', '.join(allowed)}."
            self.fault(row, column, f"{row[column]!r} is not allowed here.{hint}")
            return ""
        return value

    def duration(self, row: Row, column: str, text: str) -> timedelta | None:
        if found := _DURATION.fullmatch(text.strip().lower()):
            return timedelta(days=float(found[1].replace(",", ".")) * _DAYS[found[2]])
        if text:
            self.fault(row, column, f"{text!r} is no length of time. Write 10d, 6w, 9m or 2y.")
        return None

    def known(self, row: Row, column: str, id: str) -> bool:
        if id not in self.concepts:
            named = (c.id for c in self.concepts.values() if id.replace("-", " ") in c.names)
            owner = next(named, None)
            hint = f" Did you mean {owner!r}?" if owner else suggestion(id, self.concepts)
            self.fault(row, column, f"no concept has the id {id!r}.{hint}")
        return id in self.concepts


def merge(packs: Iterable[list[Row]]) -> Merged:
    """Later packs extend and override earlier ones. Faulty entries are noted and left out."""
    merged = Merged()
    packs = [[row for row in rows if _is_complete(merged, row)] for rows in packs]
    for rows in packs:
        for row in rows:
            if row.table == "concepts":
                _add_concept(merged, row)
    _drop_bad_links(merged)
    _inherit(merged)
    for rows in packs:
        about = {row["key"].lower(): row["value"] for row in rows if row.table == "about"}
        own: dict[tuple[str, str, str], Risk] = {}
        for row in rows:
            if row.table == "risks":
                _add_risks(merged, own, row, about.get("provenance", ""))
            elif row.table == "cases" and (it := merged.choice(row, "expect", ("alert", "quiet"))):
                merged.cases.append(Case(row["said"], row["asked"], it == "alert", row))
        merged.risks.update(own)
    return merged


def _is_complete(merged: Merged, row: Row) -> bool:
    switched_off = row["severity"].lower() == "off"
    empty = [c for c in REQUIRED[row.table] if not row[c] and not (c == "reason" and switched_off)]
    for column in empty:
        merged.fault(row, column, "this cell is required.")
    return not empty


def _add_concept(merged: Merged, row: Row) -> None:
    id = as_id(row["id"])
    if not re.fullmatch(r"[^\W_]+(-[^\W_]+)*", id):
        merged.fault(row, "id", f"{row['id']!r} is no id. Use words joined by hyphens.")
        return
    concept = merged.concepts.setdefault(id, Concept(id, row))
    kind = merged.choice(row, "kind", KINDS)
    if kind and concept.kind and kind != concept.kind:
        earlier = concept.row.place("id")
        merged.fault(row, "kind", f"{id!r} is already of kind {concept.kind} ({earlier}).")
    concept.kind = concept.kind or kind
    concept.category = merged.choice(row, "category", CATEGORIES) or concept.category
    concept.open = _FLAGS.get(merged.choice(row, "open", _FLAGS), concept.open)
    concept.lasts = merged.duration(row, "lasts", row["lasts"]) or concept.lasts
    if row["ages"]:
        low, _, high = row["ages"].partition("-")
        first, last = merged.duration(row, "ages", low), merged.duration(row, "ages", high or "?")
        concept.ages = (first, last) if first is not None and last is not None else None
    for column in _LISTS:
        for entry in row.entries(column):
            entries = concept.lists.setdefault(column, {})
            text = entry.removeprefix("!").strip()
            key = as_id(text) if column in LINKS else text
            if not entry.startswith("!"):
                entries.setdefault(key, row)
            elif gone := [e for e in entries if e.lower().rstrip("?") == key.lower().rstrip("?")]:
                del entries[gone[0]]
            else:
                message = f"{id!r} has no {text!r} to take away.{suggestion(key, entries)}"
                merged.fault(row, column, message, is_error=False)


def _drop_bad_links(merged: Merged) -> None:
    classes: nx.DiGraph[str] = nx.DiGraph()
    for concept in merged.concepts.values():
        for link in LINKS:
            for target, row in list(concept.entries(link).items()):
                if not merged.known(row, link, target):
                    del concept.lists[link][target]
                elif link == "is_a":
                    classes.add_edge(concept.id, target)
    while not nx.is_directed_acyclic_graph(classes):
        cycle = [edge[0] for edge in nx.find_cycle(classes)]
        child, parent = cycle[-1], cycle[0]
        row = merged.concepts[child].lists["is_a"].pop(parent)
        merged.fault(row, "is_a", f"a cycle: {' is_a '.join([child, *cycle])}.")
        classes.remove_edge(child, parent)


def _inherit(merged: Merged) -> None:
    classes: nx.DiGraph[str] = nx.DiGraph()
    classes.add_nodes_from(merged.concepts)
    classes.add_edges_from((p, c.id) for c in merged.concepts.values() for p in c.entries("is_a"))
    for id in nx.topological_sort(classes):
        concept = merged.concepts[id]
        for parent in (merged.concepts[p] for p in concept.entries("is_a")):
            concept.kind = concept.kind or parent.kind
            concept.category = concept.category or parent.category
            concept.lasts = concept.lasts or parent.lasts
        if not concept.kind:
            others = (other for other in merged.concepts if other != id)
            message = f"{id!r} is new, so it needs a kind or an is_a.{suggestion(id, others)}"
            merged.fault(concept.row, "kind", message)
            concept.kind = "topic"


def _add_risks(merged: Merged, own: dict[tuple[str, str, str], Risk], row: Row, by: str) -> None:
    severity = merged.choice(row, "severity", SEVERITIES)
    stated = merged.choice(row, "relation", RELATIONS)
    involved = merged.choice(row, "when", ("involved", "always")) == "involved"
    lingers = merged.duration(row, "lingers", row["lingers"]) or timedelta(0)
    provenance, reason = row["provenance"] or by, " ".join(row["reason"].split())
    asked = tuple(row.entries("asked"))
    if len(reason) > MAX_REASON:
        merged.fault(row, "reason", f"{len(reason)} characters; the limit is {MAX_REASON}.")
    if not provenance:
        message = "say who vouches for this risk, here or under 'provenance' in the about table."
        merged.fault(row, "provenance", message, is_error=False)
    conditions, hazards = (
        [id for id in map(as_id, row.entries(column)) if merged.known(row, column, id)]
        for column in ("condition", "hazard")
    )
    for condition in conditions if severity else ():
        kind = merged.concepts[condition].kind
        relation = stated or KINDS[kind]
        if not relation:
            message = f"{condition!r} is of kind {kind}, so name a relation: allergic_to, owns..."
            merged.fault(row, "relation", message)
            continue
        for hazard in hazards:
            risk = Risk(
                *(condition, relation, hazard, severity, reason, provenance or "not stated"),
                *(involved, asked, lingers, row),
            )
            earlier = own.setdefault((condition, relation, hazard), risk)
            if earlier.severity != severity and earlier.row:
                where = earlier.row.place("severity")
                message = f"{condition} and {hazard} are {earlier.severity} in {where}."
                merged.fault(row, "severity", f"a contradiction: {message}", is_error=False)
