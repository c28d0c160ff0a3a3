"""Adds up the rows of several packs into concepts, risks and cases, noting every fault."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import pairwise

import networkx as nx
from rapidfuzz import fuzz, process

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
_ALIKE = 70  # Of 100, as for any other suggestion.
_LISTS = ("names", "cues", "said", "asked", "chinese", *LINKS)
_FAULTS_WITH_HINTS = 500  # Each hint searches every name, and a wrong column spoils every row.


def as_id(text: str) -> str:
    """An id as people type it: "Tree nut" is `tree-nut`."""
    plain = unicodedata.normalize("NFKC", text).strip().lower().removesuffix(".")
    return re.sub(r"[\s_–]+", "-", plain)


def _duration(text: str) -> timedelta | None:
    found = _DURATION.fullmatch(text.strip().lower())
    return timedelta(days=float(found[1].replace(",", ".")) * _DAYS[found[2]]) if found else None


@dataclass
class Merged:
    concepts: dict[str, Concept] = field(default_factory=dict)
    risks: dict[tuple[str, str, str], Risk] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    sources: dict[str, int] = field(default_factory=dict)  # The order in which tables were read.
    _spellings: dict[str, list[str]] = field(default_factory=dict, repr=False)

    def position(self, row: Row) -> tuple[int, int]:
        """Of two rows that disagree the later is blamed: it is the one that its author can mend."""
        return self.sources[row.source], row.number

    def drop_cells(self) -> None:
        """Once the map is made, a row only has to say where it is."""
        lists = (entries for c in self.concepts.values() for entries in c.lists.values())
        for row in (
            *(row for entries in lists for row in entries.values()),
            *(concept.row for concept in self.concepts.values()),
            *(risk.row for risk in self.risks.values() if risk.row),
        ):
            row.cells.clear()

    def fault(self, row: Row, column: str, message: str, *, is_error: bool = True) -> None:
        self.findings.append(Finding(row, column, message, is_error))

    def choice(self, row: Row, column: str, allowed: Collection[str]) -> str:
        value = row[column] and as_id(row[column]).replace("-", "_")
        if row[column] and value not in allowed:
            hint = suggestion(value, allowed) or f" Use one of: {', '.join(allowed)}."
            self.fault(row, column, f"{row[column]!r} is not allowed here.{hint}")
            return ""
        return value

    def duration(self, row: Row, column: str) -> timedelta | None:
        if (length := _duration(text := row[column])) is None and text:
            self.fault(row, column, f"{text!r} is no length of time. Write 10d, 6w, 9m or 2y.")
        return length

    def known(self, row: Row, column: str, id: str) -> bool:
        if id not in self.concepts:
            hint = " Separate entries with |." if re.search("[,;]", id) else self.nearest(id)
            self.fault(row, column, f"no concept has the id {id!r}.{hint}")
        return id in self.concepts

    def nearest(self, id: str) -> str:
        """A sentence that offers the id that is spelled most like this, or has a name that is."""
        if len(self.findings) > _FAULTS_WITH_HINTS:
            return ""
        if not self._spellings:
            for concept in self.concepts.values():
                for name in (concept.id, *concept.entries("names")):
                    self._spellings.setdefault(as_id(name.rstrip("?")), []).append(concept.id)
        close = process.extract(id, list(self._spellings), scorer=fuzz.ratio, score_cutoff=_ALIKE)
        for spelling, _, _ in close:
            owners = sorted(self._spellings[spelling], key=lambda owner: owner != spelling)
            if other := next((owner for owner in owners if owner != id), None):
                return f" Did you mean {other!r}?"
        return ""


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
        about = {as_id(row["key"]): row["value"] for row in rows if row.table == "about"}
        own: dict[tuple[str, str, str], Risk] = {}
        for row in rows:
            if row.table == "risks":
                _add_risks(merged, own, row, about.get("provenance", ""))
            elif row.table == "cases" and (it := merged.choice(row, "expect", ("alert", "quiet"))):
                merged.cases.append(Case(row["said"], row["asked"], it == "alert", row))
        merged.risks.update(own)
    return merged


def _is_complete(merged: Merged, row: Row) -> bool:
    merged.sources.setdefault(row.source, len(merged.sources))
    switched_off = row.table == "risks" and as_id(row["severity"]) == "off"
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
    concept.lasts = merged.duration(row, "lasts") or concept.lasts
    if row["ages"]:
        concept.ages = _ages(merged, row)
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


def _ages(merged: Merged, row: Row) -> tuple[timedelta, timedelta] | None:
    ends = [_duration(end) for end in re.split("[-–—]| to ", row["ages"])]
    match ends:
        case [timedelta() as low, timedelta() as high] if low < high:
            return low, high
    message = f"{row['ages']!r} is no span of ages. Write the lower first, with units: 6m-2y."
    merged.fault(row, "ages", message)
    return None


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
        child, parent = max(
            pairwise([*cycle, cycle[0]]),
            key=lambda edge: merged.position(merged.concepts[edge[0]].lists["is_a"][edge[1]]),
        )
        row, start = merged.concepts[child].lists["is_a"].pop(parent), cycle.index(child)
        merged.fault(row, "is_a", f"a cycle: {' is_a '.join(cycle[start:] + cycle[: start + 1])}.")
        classes.remove_edge(child, parent)


def _inherit(merged: Merged) -> None:
    classes: nx.DiGraph[str] = nx.DiGraph()
    classes.add_nodes_from(merged.concepts)
    classes.add_edges_from((p, c.id) for c in merged.concepts.values() for p in c.entries("is_a"))
    reported = {f.row.place() for f in merged.findings if f.column in ("kind", "is_a")}
    for id in nx.topological_sort(classes):
        concept = merged.concepts[id]
        for parent in (merged.concepts[p] for p in concept.entries("is_a")):
            concept.kind = concept.kind or parent.kind
            concept.category = concept.category or parent.category
            concept.lasts = concept.lasts or parent.lasts
        if not concept.kind:
            # A misspelt kind or class has been reported, and is the whole cause.
            if concept.row.place() not in reported:
                message = f"{id!r} is new, so it needs a kind or an is_a.{merged.nearest(id)}"
                merged.fault(concept.row, "kind", message)
            concept.kind = "topic"


def _add_risks(merged: Merged, own: dict[tuple[str, str, str], Risk], row: Row, by: str) -> None:
    severity = merged.choice(row, "severity", SEVERITIES)
    stated = merged.choice(row, "relation", RELATIONS)
    involved = merged.choice(row, "when", ("involved", "always")) == "involved"
    lingers = merged.duration(row, "lingers") or timedelta(0)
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
