"""The merged map as a NetworkX graph, and the two walks that meet at a risk."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from graphmem.model import Step
from graphmem.riskmap.merge import Merged
from graphmem.riskmap.types import KINDS, LINKS, Concept, Risk

Path = tuple[str, ...]

_HOLDING = frozenset(filter(None, KINDS.values()))
# "Anticoagulant" and "tree nut" have fewer members than this; "medicine" and "fruit" have more.
_NARROW_CLASS = 70
_BY_RULE = "graphmem's own rule"


class Exposure(NamedTuple):
    """A risk that a fact carries, and the classes through which it inherits it."""

    risk: Risk
    inherited: Path


def implied_risk(relation: str, condition: str, label: str) -> Risk | None:
    """The risks that need no row: X is a hazard for whoever is allergic to X, or avoids it."""
    label = label[:40]
    if relation == "allergic_to":
        reason = f"Allergic to {label}: anything that is or contains it can cause a reaction."
        return Risk(condition, relation, condition, "critical", reason, _BY_RULE)
    if relation == "avoids":
        return Risk(condition, relation, condition, "warning", f"Avoids {label}.", _BY_RULE)
    if relation == "dislikes":
        return Risk(condition, relation, condition, "info", f"Dislikes {label}.", _BY_RULE)
    return None


class RiskMap:
    """Edges run from a concept to what it is, contains or involves."""

    def __init__(self, merged: Merged) -> None:
        self.concepts: dict[str, Concept] = merged.concepts
        self.risks: list[Risk] = list(merged.risks.values())
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from(self.concepts)
        self._classes: nx.DiGraph[str] = nx.DiGraph()
        self._classes.add_nodes_from(self.concepts)
        for concept in self.concepts.values():
            for link in reversed(LINKS):
                for target in concept.entries(link):
                    self.graph.add_edge(concept.id, target, link=link)
            self._classes.add_edges_from((concept.id, to) for to in concept.entries("is_a"))
        self._by_condition: dict[tuple[str, str], list[Risk]] = defaultdict(list)
        self._relations: dict[str, set[str]] = defaultdict(set)
        for risk in self.risks:
            self._by_condition[risk.relation, risk.condition].append(risk)
            self._relations[risk.hazard].add(risk.relation)
        for risk in self.risks:
            between_drugs = risk.relation == "takes" and self.kind(risk.hazard) == "medicine"
            if between_drugs and (risk.hazard, "takes", risk.condition) not in merged.risks:
                turned = replace(risk, condition=risk.hazard, hazard=risk.condition)
                self._by_condition["takes", risk.hazard].append(
                    replace(turned, asked=(), lingers=timedelta(0))
                )
        people = (concept for concept in self.concepts.values() if concept.kind == "person")
        self._stages = [(person.ages, person.id) for person in people if person.ages]
        self._remember()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not callable(value)}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._remember()

    def _remember(self) -> None:
        self.classes = lru_cache(maxsize=None)(self._classes_of)
        self.exposures = lru_cache(maxsize=4096)(self._exposures)
        self.worst = lru_cache(maxsize=None)(self._worst)
        self.members = lru_cache(maxsize=1024)(self._members)
        self.reach = lru_cache(maxsize=4096)(self._reach)
        self.share_with = lru_cache(maxsize=4096)(self._share_with)
        self.reach_below = lru_cache(maxsize=256)(self._reach_below)

    def kind(self, concept: str) -> str:
        return self.concepts[concept].kind

    def label(self, concept: str) -> str:
        return self.concepts[concept].label if concept in self.concepts else concept

    def is_a(self, concept: str, ancestor: str) -> bool:
        return concept in self.concepts and ancestor in self.classes(concept)

    def are_related(self, one: str, other: str) -> bool:
        return self.is_a(one, other) or self.is_a(other, one)

    def _members(self, concept: str) -> list[str]:
        """Everything that is a `concept`, nearest first."""
        return [member for _, member in nx.bfs_edges(self._classes, concept, reverse=True)]

    def relation(self, stated: str, concept: str) -> str:
        """To have, own or keep a cat are one relation: the one that the concept's kind gives."""
        return (KINDS[self.kind(concept)] or stated) if stated in _HOLDING else stated

    def steps(self, path: Path) -> list[Step]:
        return [Step(a, self.graph.edges[a, b]["link"], b) for a, b in pairwise(path)]

    def stage_of_life(self, age: timedelta) -> str | None:
        """The narrowest concept whose `ages` hold this age."""
        fitting = [(high - low, id) for (low, high), id in self._stages if low <= age < high]
        return min(fitting)[1] if fitting else None

    def _classes_of(self, concept: str) -> dict[str, Path]:
        paths = nx.single_source_shortest_path(self._classes, concept)
        return {target: tuple(path) for target, path in paths.items()}

    def _standing_for(self, relation: str, concept: str) -> dict[str, Path]:
        """The conditions that hold along with this one: its classes, and a remedy's ingredients."""
        found = dict(self.classes(concept))
        parts = self.concepts[concept].entries("contains")
        if relation == "takes" or (relation == "allergic_to" and len(parts) == 1):
            for part in parts:
                if relation == "takes" or self.kind(part) == self.kind(concept):
                    for target, path in self.classes(part).items():
                        found.setdefault(target, (concept, *path))
        return found

    def _exposures(self, relation: str, concept: str) -> dict[str, list[Exposure]]:
        """By hazard, every risk that a fact carries, the most specific first."""
        relation = self.relation(relation, concept)
        standing = self._standing_for(relation, concept)
        found: dict[str, list[Exposure]] = defaultdict(list)
        for condition, path in standing.items():
            # A member may be of another kind than its class: IVF is planned, conceiving is tried.
            for risk in self._by_condition.get((self.relation(relation, condition), condition), ()):
                found[risk.hazard].append(Exposure(risk, path))
        parts = [part for part in self.concepts[concept].entries("contains") if part in standing]
        for own in (concept, *parts):
            if implied := implied_risk(relation, own, self.label(own)):
                found[own].append(Exposure(implied, standing[own]))
        return dict(found)

    def _worst(self, relation: str, concept: str) -> int:
        carried = self.exposures(relation, concept).values()
        return max((risk.rank for exposures in carried for risk, _ in exposures), default=0)

    def family(self, concept: str) -> list[str]:
        """The concept's first class and that one's first class, while they are narrow."""
        found: list[str] = []
        while len(found) < 2 and (parent := next(iter(self.concepts[concept].entries("is_a")), "")):
            if len(self.members(parent)) > _NARROW_CLASS:
                break
            found.append(concept := parent)
        return found

    def _without(self, excluded: frozenset[str]) -> "nx.DiGraph[str]":
        if not excluded:
            return self.graph
        view: nx.DiGraph[str] = nx.subgraph_view(
            self.graph, filter_node=lambda node: excluded.isdisjoint(self.classes(node))
        )
        return view

    def _reach(self, concept: str, excluded: frozenset[str] = frozenset()) -> dict[str, Path]:
        """All that a named concept is, contains or involves, with the shortest path to each."""
        if excluded and (met := excluded.intersection(self.reach(concept))) != excluded:
            return self.reach(concept, met) if met else self.reach(concept)
        graph = self._without(excluded)
        paths = nx.single_source_shortest_path(graph, concept) if concept in graph else {}
        return {target: tuple(path) for target, path in paths.items()}

    def _reach_below(self, concept: str, excluded: frozenset[str] = frozenset()) -> dict[str, Path]:
        """The same for an open request: each path starts at a member of the class."""
        if excluded and (met := excluded.intersection(self.reach_below(concept))) != excluded:
            return self.reach_below(concept, met) if met else self.reach_below(concept)
        graph = self._without(excluded)
        paths: dict[str, Path] = {m: (m,) for m in self.members(concept) if m in graph}
        for layer in nx.bfs_layers(graph, list(paths)) if paths else ():
            for node in layer:
                for target in graph.successors(node):
                    paths.setdefault(target, (*paths[node], target))
        return paths

    def _share_with(self, concept: str, hazard: str) -> float:
        """The share of a class's members that are, contain or involve the hazard."""
        members = self.members(concept)
        return len(nx.ancestors(self.graph, hazard).intersection(members)) / max(len(members), 1)

    def threatens_only(self, hazard: str, relation: str) -> bool:
        """Whether every risk of the hazard is for this relation: a cot is only ever a child's."""
        return self._relations[hazard] == {relation}

    def is_switched_off(self, exposure: Exposure, path: Path, relation: str) -> bool:
        """Whether an `off` row covers this pair at least as specifically as the risk does."""
        risk, concept = exposure.risk, exposure.inherited[0]
        carried = self.exposures(relation, concept)
        return any(
            other.risk.severity == "off"
            and self.is_a(other.risk.condition, risk.condition)
            and risk.hazard in self.reach(hazard)
            for hazard in {*path, *self.classes(path[0])}
            for other in carried.get(hazard, ())
        )
