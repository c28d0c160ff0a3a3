"""Similarity on both ends of a risk: a fact to its condition, and a request to its triggers.

A trigger is a request that puts a condition at stake, or the names of one of its hazards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem.language.cache import cached
from graphmem.language.embedder import Embedder, Vectors
from graphmem.language.similarity import dots
from graphmem.riskmap import fitting
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.types import KINDS, Concept, Risk
from graphmem.riskmap.vectors import cached_vectors

Rows = NDArray[np.int32]

RESEMBLED = 16  # Conditions kept for each fact. Four did a little worse.
_USUAL_REQUESTS = 192
# A condition with many triggers is near every request, so this much of its usual score comes off.
_CALIBRATION = 0.5
_RESEMBLANCE_WEIGHT, _USUAL_RESEMBLANCE = 3.0, 0.5  # Beside the classifier, in `circumstance`.
# A request meets every trigger in this many dimensions, and only the nearest in all of them.
_SKETCH, _NEAREST = 96, 384
_FACTS_AT_ONCE = 1024


class Triggers(NamedTuple):
    """The triggers of several conditions, end to end."""

    rows: Rows
    starts: Rows
    usual: Vectors  # What each condition scores against an arbitrary request.

    def scores(self, cosines: Vectors) -> Vectors:
        if not len(self.starts):
            return self.usual
        nearest: Vectors = np.maximum.reduceat(cosines[self.rows], self.starts)
        return nearest - _CALIBRATION * self.usual


class Likeness(NamedTuple):
    """What the map makes of facts, a row for each."""

    conditions: Rows
    cosines: Vectors
    circumstance: Vectors  # Above 0 it is more like a standing condition than like small talk.
    length: Vectors  # Of the projection.


class Asked(NamedTuple):
    """What the map makes of a request."""

    triggers: Vectors
    conditions: Vectors
    direction: Vectors  # Less `offset`, a fact's dot product with it is that of their projections.
    offset: float


@dataclass
class _Tables:
    row: dict[str, int]  # Of each trigger. Row 0 is empty, and stands for having none.
    triggers: NDArray[np.float16]
    axes: Vectors  # Those along which the triggers vary most.
    sketches: Vectors  # The triggers along them.
    usual: NDArray[np.float16]  # Each trigger against a sample of requests.
    said: Vectors  # The centre of each condition's sentences.
    of_conditions: Triggers
    centres: tuple[Vectors, Vectors]
    projections: tuple[Vectors, Vectors]
    classifier: tuple[Vectors, float]


def _described(riskmap: RiskMap, concept: str) -> str:
    names = [name.rstrip("?") for name in riskmap.concepts[concept].names if "+" not in name]
    return ", ".join(names[:4]) or riskmap.label(concept)


def _of_risk(riskmap: RiskMap, risk: Risk) -> Sequence[str]:
    return (*risk.asked, _described(riskmap, risk.hazard)) if risk.rank else ()


def _of_condition(riskmap: RiskMap, relation: str, concept: str) -> Iterator[str]:
    for exposures in riskmap.exposures(relation, concept).values():
        for risk, _ in exposures:
            yield from _of_risk(riskmap, risk)
    if riskmap.relation(relation, concept) == KINDS[riskmap.kind(concept)]:
        for wider in riskmap.classes(concept):
            yield from riskmap.concepts[wider].entries("asked")


def _rows(row: dict[str, int], texts: Iterator[str]) -> Rows:
    return np.array(sorted({row[text] for text in texts if text in row}) or [0], dtype=np.int32)


def _joined(rows: Sequence[Rows], usual: Sequence[float]) -> Triggers:
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)[:-1]
    return Triggers(
        np.concatenate([np.zeros(0, np.int32), *rows]), starts, np.array(usual, dtype=np.float32)
    )


def _usual(against: NDArray[np.float16], rows: Rows) -> float:
    return float(against[rows].astype(np.float32).max(axis=0).mean())


def _conditions(riskmap: RiskMap) -> list[tuple[str, Concept]]:
    at_risk = {r.condition for r in riskmap.risks if r.relation == KINDS[riskmap.kind(r.condition)]}
    return [
        (relation, c)
        for c in riskmap.concepts.values()
        if (relation := KINDS[c.kind])
        and (c.id in at_risk or c.entries("said") or c.entries("asked"))
    ]


def _tables(riskmap: RiskMap, embedder: Embedder) -> _Tables:
    conditions = _conditions(riskmap)
    said = [[_described(riskmap, c.id), *c.entries("said")] for _, c in conditions]
    requests = [
        *(text for risk in riskmap.risks for text in risk.asked if risk.rank),
        *(text for _, concept in conditions for text in concept.entries("asked")),
    ]
    of_risks = (text for risk in riskmap.risks for text in _of_risk(riskmap, risk))
    row = {text: n for n, text in enumerate(dict.fromkeys([*requests, *of_risks]), start=1)}
    remarks = (resources.files(__package__) / "remarks.txt").read_text("utf-8").splitlines()[1:]
    starts = np.cumsum([0, *map(len, said)])
    everything = cached_vectors(
        embedder, [*(t for texts in said for t in texts), *remarks, *row], "map"
    )
    sentences, small_talk, triggers = np.split(everything, [starts[-1], starts[-1] + len(remarks)])
    triggers = np.concatenate([np.zeros_like(triggers[:1]), triggers])

    sample = np.linspace(1, len(set(requests)), _USUAL_REQUESTS).astype(int)
    usual = (triggers @ triggers[sample].T).astype(np.float16)
    rows = [_rows(row, _of_condition(riskmap, relation, c.id)) for relation, c in conditions]
    centres = fitting.unit(np.add.reduceat(sentences, starts[:-1]))
    asked = np.stack([triggers[own].mean(axis=0) for own in rows])
    # A condition counts for more the better both of its ends are described.
    weights = np.array(
        [
            (3 if c.entries("asked") else 1) * (1 if c.entries("said") else 0.3)
            for _, c in conditions
        ]
    ) * [own.any() for own in rows]
    shares = (weights / weights.sum()).astype(np.float32)
    means = shares @ centres, shares @ asked
    return _Tables(
        row=row,
        triggers=triggers.astype(np.float16),
        axes=(axes := fitting.principal_axes(triggers, _SKETCH)),
        sketches=triggers @ axes.T,
        usual=usual,
        said=centres,
        of_conditions=_joined(rows, [_usual(usual, own) for own in rows]),
        centres=means,
        projections=fitting.projections(centres - means[0], asked - means[1], shares, triggers),
        classifier=fitting.separation(np.delete(sentences, starts[:-1], axis=0), small_talk),
    )


# What NumPy builds an array with differs between its versions.
_CACHED: tuple[Any, ...] = (_Tables, Triggers, np.dtype, np.zeros(1).__reduce_ex__(5)[0])


class BridgeIndex:
    def __init__(self, riskmap: RiskMap, embedder: Embedder, key: str) -> None:
        """`key` changes whenever the map does."""
        key = f"{key} {embedder.name} {np.__version__}"
        self._map = riskmap
        self._tables = cached("bridges", key, lambda: _tables(riskmap, embedder), _CACHED)
        self._linked = lru_cache(maxsize=4096)(self._of_linked)

    def _of_linked(self, relation: str, concept: str) -> tuple[Rows, float]:
        rows = _rows(self._tables.row, _of_condition(self._map, relation, concept))
        return rows, _usual(self._tables.usual, rows)

    def triggers(self, conditions: Sequence[tuple[str, str]]) -> Triggers:
        """Of facts that are linked to the map, by their relations and concepts."""
        found = [self._linked(*condition) for condition in conditions]
        return _joined([rows for rows, _ in found], [usual for _, usual in found])

    def likeness(self, facts: Vectors) -> Likeness:
        parts = range(0, len(facts), _FACTS_AT_ONCE)
        found = [self._likeness(facts[start : start + _FACTS_AT_ONCE]) for start in parts]
        return Likeness(*map(np.concatenate, zip(*found, strict=True)))

    def _likeness(self, facts: Vectors) -> Likeness:
        tables = self._tables
        few = len(facts) < RESEMBLED
        cosines = np.stack([dots(tables.said, f) for f in facts]) if few else facts @ tables.said.T
        nearest = np.argpartition(cosines, -RESEMBLED, axis=1)[:, -RESEMBLED:]
        cosines = np.take_along_axis(cosines, nearest, axis=1).clip(min=0)
        resemblance = _RESEMBLANCE_WEIGHT * (cosines.max(axis=1) - _USUAL_RESEMBLANCE)
        circumstance = dots(facts, tables.classifier[0]) + tables.classifier[1] + resemblance
        projected = np.einsum("ij,jk->ik", facts - tables.centres[0], tables.projections[0])
        length = np.linalg.norm(projected, axis=1).clip(min=1e-6)
        return Likeness(nearest.astype(np.int32), cosines, circumstance, length)

    def _cosines(self, rows: NDArray[np.integer], request: Vectors) -> Vectors:
        return dots(self._tables.triggers[rows].astype(np.float32), request)

    def asked(self, request: Vectors) -> Asked:
        tables = self._tables
        triggers = dots(tables.sketches, dots(tables.axes, request))
        nearest = np.argpartition(triggers, -_NEAREST)[-_NEAREST:]
        triggers[nearest] = self._cosines(nearest, request)
        projected = fitting.unit(dots(tables.projections[1].T, request - tables.centres[1]))
        direction = dots(tables.projections[0], projected)
        offset = float(direction @ tables.centres[0])
        return Asked(triggers, tables.of_conditions.scores(triggers), direction, offset)

    def nearest(
        self, asked: Asked, fact: Vectors, linked: tuple[str, str], product: float
    ) -> tuple[str, str] | None:
        """The trigger and the condition that gave a fact its `product` in `bridging.features`."""
        likeness = self._likeness(fact[None])
        products = asked.conditions[likeness.conditions[0]] * likeness.cosines[0]
        relation, concept = linked
        if not concept or np.isclose(product, products.max(), atol=1e-4):
            relation, resembled = _conditions(self._map)[likeness.conditions[0][products.argmax()]]
            concept = resembled.id
        row = self._tables.row
        texts = (text for text in _of_condition(self._map, relation, concept) if text in row)
        trigger = max(texts, key=lambda text: float(asked.triggers[row[text]]), default=None)
        return (trigger, concept) if trigger else None

    def fit(self, risk: Risk, request: Vectors) -> float:
        """The cosine of the request to the nearest of one risk's triggers."""
        rows = _rows(self._tables.row, iter(_of_risk(self._map, risk)))
        return float(self._cosines(rows, request).max())
