"""Builds the property graph of one scope and the map. Every format is made from it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import product
from typing import Any

import networkx as nx

from graphmem.errors import InputError
from graphmem.graph.misses import carried
from graphmem.graph.schema import NODES, Graph
from graphmem.model import Alert, Fact
from graphmem.reading import route
from graphmem.reading.request import request_text
from graphmem.riskmap.graph import Exposure, RiskMap
from graphmem.riskmap.types import LINKS, Risk
from graphmem.state import standing
from graphmem.state.presenting import present
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View
from graphmem.store.records import FactRecord

_EXTENTS = ("facts", "hazards", "all")


def graph(view: View, request: object, extent: object) -> Graph:
    if extent is not None and extent not in _EXTENTS:
        raise InputError(f"extent must be 'facts', 'hazards' or 'all', not {extent!r:.40}.")
    builder = _Builder(view)
    if request is None:
        builder.add_scope(extent or "hazards")
    elif extent is not None:
        raise InputError("Give a request or an extent: a request's graph holds only its paths.")
    elif view.access.status == "ok":
        # The LLM never touches an alert, so it need not be asked.
        unasked = replace(view, handle=replace(view.handle, llm=None))
        text = request_text(request, view.handle.atlas)
        builder.add_paths(route.recall(unasked, text, 0)[0].alerts)
    return builder.graph


def visible(view: View) -> list[Snapshot]:
    """Words that wait for consent are in no snapshot, and so reach no graph and no file."""
    return list(view.snapshots.values()) if view.access.status == "ok" else []


def _values(properties: dict[str, object]) -> dict[str, Any]:
    return {
        name: value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
        for name, value in properties.items()
        if value is not None
    }


def _of(record: object, table: str) -> dict[str, object]:
    return {name: getattr(record, name) for name in NODES[table] if hasattr(record, name)}


def _described(risk: Risk) -> dict[str, object]:
    names = ("severity", "reason", "provenance", "only_if_involved")
    return {name: getattr(risk, name) for name in names}


def _space(snapshot: Snapshot) -> str:
    """As it is named in `mounts`."""
    key = snapshot.key
    return f"{key.kind}:{key.name}" if key.name else key.kind


def _all_risks(riskmap: RiskMap) -> Iterator[Risk]:
    """The rows, and the other way round of those between two medicines."""
    yield from riskmap.risks
    for id in dict.fromkeys(risk.hazard for risk in riskmap.risks if risk.relation == "takes"):
        if riskmap.kind(id) == "medicine":
            found = riskmap.exposures("takes", id).values()
            yield from (risk for exposures in found for risk, _ in exposures)


def _hazards(riskmap: RiskMap, relation: str, concept: str) -> dict[str, Risk]:
    """The gravest risk of each hazard that no `off` row covers."""
    found = {}
    for hazard, exposures in riskmap.exposures(relation, concept).items():
        on = (e.risk for e in exposures if not riskmap.is_switched_off(e, (hazard,), relation))
        if (risk := max(on, key=lambda risk: risk.rank, default=None)) and risk.rank:
            found[hazard] = risk
    return found


@lru_cache(maxsize=1)
def _by_label(riskmap: RiskMap) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for concept in riskmap.concepts.values():
        found.setdefault(concept.label, []).append(concept.id)
    return found


class _Builder:
    def __init__(self, view: View) -> None:
        self.graph: Graph = nx.MultiDiGraph(status=view.access.status)
        self._view, self._map = view, view.handle.atlas.map
        self._subjects: dict[object, str] = {}
        self._edges = 0
        self._hazards = cache(_hazards)

    def _node(self, id: str, type: str, /, **properties: object) -> None:
        self.graph.add_node(id, type=type, **_values(properties))

    def _edge(self, source: str, type: str, target: str, /, **properties: object) -> None:
        self._edges += 1  # The key becomes GraphML's id, which must be unique in the whole graph.
        self.graph.add_edge(source, target, key=self._edges, type=type, **_values(properties))

    def add_scope(self, extent: object) -> None:
        facts = [f for s in visible(self._view) for f in self._add_facts(s, s.ledger.facts)]
        for snapshot in visible(self._view):
            self._add_messages(snapshot, every=extent == "all")
        linked = [fact for fact in facts if fact.linked and fact.concept]
        current = [f for f in linked if self.graph.nodes[f.id]["current"] and extent != "facts"]
        if extent == "all":
            self._add_map(self._map.concepts, _all_risks(self._map))
        else:
            exposures = self._exposures(current)
            classes = (id for fact in linked for id in self._map.classes(fact.concept))
            around = (id for risk, inherited in exposures for id in (*inherited, risk.hazard))
            self._add_map(dict.fromkeys([*classes, *around]), (e.risk for e in exposures))
        self._link(linked)
        for fact in current:
            for hazard, risk in self._hazards(self._map, fact.relation, fact.concept).items():
                self._edge(fact.id, "HAZARD", hazard, condition=risk.condition, **_described(risk))

    def add_paths(self, alerts: Collection[Alert]) -> None:
        ids = dict.fromkeys(alert.fact.id for alert in alerts)
        facts = [fact for found in visible(self._view) for fact in self._add_facts(found, ids)]
        linked = {fact.id: fact for fact in facts if fact.linked}
        concepts: dict[str, None] = {}
        risks: list[Risk] = []
        for alert in (alert for alert in alerts if alert.fact.id in linked):
            concepts |= (on_path := dict.fromkeys(self._on_path(alert)))
            risks += (
                risk
                for risk, _ in self._exposures([alert.fact])
                if risk.hazard in on_path and risk.condition in on_path
                if alert.reason.startswith(risk.reason)
            )
        self._add_map(concepts, risks)
        self._link(linked.values())

    def _on_path(self, alert: Alert) -> Iterator[str]:
        """A path gives labels, which concepts may share: each hop is one that the map can make."""
        ids = _by_label(self._map)
        yield alert.fact.concept or ""
        for step in alert.path[:-1]:
            for source, target in product(ids[step.source], ids[step.target]):
                if self._map.graph.has_edge(source, target) or step.link == "is_in":
                    yield from (source, target)
                elif step.link == "risk_for":
                    yield from [source] * (source in carried(alert.fact, self._map))
                else:  # One step from "flowers" to "true lily" may be several in the map.
                    yield from self._map.classes(target).get(source, ())

    def _exposures(self, facts: Iterable[Fact]) -> list[Exposure]:
        return [e for fact in facts for found in carried(fact, self._map).values() for e in found]

    def _add_facts(self, snapshot: Snapshot, ids: Iterable[str]) -> list[Fact]:
        view, ledger = self._view, snapshot.ledger
        records = [ledger.facts[id] for id in ids if id in ledger.facts]
        facts = [present(record, ledger, view.handle, view.now) for record in records]
        for record, fact in zip(records, facts, strict=True):
            current = standing.holds(record, view.now)
            self._node(
                fact.id, "Fact", **_of(fact, "Fact"), current=current, space=_space(snapshot)
            )
            self._edge(fact.id, "OF", self._subject(record, fact.subject))
        for record in records:
            if record.ended_by in ledger.facts and record.ended_by in self.graph:
                self._edge(record.ended_by, "SUPERSEDES", record.id)
        return facts

    def _subject(self, record: FactRecord, name: str) -> str:
        # The name alone will not do: another member may well be called "son", or "user".
        key = record.author, record.circle, name
        if key not in self._subjects:
            self._subjects[key] = f"s_{len(self._subjects) + 1}"
            self._node(self._subjects[key], "Subject", name=name)
        return self._subjects[key]

    def _add_messages(self, snapshot: Snapshot, *, every: bool) -> None:
        sources = [source for found in snapshot.ledger.sources.values() for source in found]
        stating = {source.message for source in sources}
        for message in snapshot.index.messages():
            if message.text and (every or message.id in stating):
                self._node(message.id, "Message", **_of(message, "Message"), space=_space(snapshot))
        for source in sources:
            if source.message in self.graph:
                self._edge(source.message, "STATES", source.fact)

    def _add_map(self, ids: Collection[str], risks: Iterable[Risk]) -> None:
        for concept in map(self._map.concepts.__getitem__, ids):
            self._node(
                concept.id,
                "Concept",
                name=concept.label,
                names="|".join(name.rstrip("?") for name in concept.names),
                kind=concept.kind,
                category=concept.category or None,
                open=concept.open,
            )
        for id in ids:
            for link in LINKS:
                for target in self._map.concepts[id].entries(link):
                    if target in ids:
                        self._edge(id, link.upper(), target)
        # The risks that need no row, such as an allergy's, are of a fact and not of the map.
        for risk in dict.fromkeys(risk for risk in risks if risk.row):
            described = _described(risk)
            self._edge(risk.condition, "RISK", risk.hazard, relation=risk.relation, **described)

    def _link(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self._edge(fact.id, "ABOUT", fact.concept or "", relation=fact.relation)
