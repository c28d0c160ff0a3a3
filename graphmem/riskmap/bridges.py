"""Similarity on both ends of a risk: a fact to its condition, and a request to its hazard."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from graphmem.language.embedder import Embedder, Vectors
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.types import KINDS, Risk
from graphmem.riskmap.vectors import cached_vectors

Rows = NDArray[np.intp]


class BridgeIndex:
    """Holds the vectors of what people with each condition say, and of what they might ask."""

    def __init__(self, riskmap: RiskMap, embedder: Embedder) -> None:
        self._map = riskmap
        said: dict[str, list[str]] = defaultdict(list)
        with_risks = {
            r.condition for r in riskmap.risks if r.relation == KINDS[riskmap.kind(r.condition)]
        }
        for concept in riskmap.concepts.values():
            if KINDS[concept.kind] and (concept.id in with_risks or concept.entries("said")):
                said[concept.id] = [*concept.entries("said"), self._described(concept.id)]
        self._conditions = list(said)
        self._said_starts = np.cumsum([0, *map(len, said.values())])[:-1]
        said_texts = [text for texts in said.values() for text in texts]
        asked = dict.fromkeys(text for risk in riskmap.risks for text in self._triggers(risk))
        self._row = {text: row for row, text in enumerate(asked)}
        vectors = cached_vectors(embedder, [*said_texts, *asked])
        self._said, self._asked = vectors[: len(said_texts)], vectors[len(said_texts) :]
        self.triggers = lru_cache(maxsize=4096)(self._triggers_of)

    def _described(self, concept: str) -> str:
        names = [name.rstrip("?") for name in self._map.concepts[concept].names if "+" not in name]
        return ", ".join(names[:4]) or self._map.label(concept)

    def _triggers(self, risk: Risk) -> Iterable[str]:
        return (*risk.asked, self._described(risk.hazard)) if risk.rank else ()

    def _triggers_of(self, relation: str, concept: str) -> Rows:
        exposures = self._map.exposures(relation, concept).values()
        texts = (text for found in exposures for risk, _ in found for text in self._triggers(risk))
        return np.array(sorted({self._row[t] for t in texts if t in self._row}), dtype=np.intp)

    def resembled(self, fact: Vectors, count: int) -> list[tuple[str, float]]:
        """The conditions that a fact most resembles, with the cosine of each."""
        best = np.maximum.reduceat(self._said @ fact, self._said_starts)
        top = np.argsort(-best)[:count]
        return [(self._conditions[index], float(best[index])) for index in top]

    def request_scores(self, request: Vectors) -> Vectors:
        """The cosine of the request to every trigger. `triggers` gives a condition's rows."""
        return self._asked @ request

    def risk_score(self, risk: Risk, scores: Vectors) -> float:
        rows = [self._row[text] for text in self._triggers(risk) if text in self._row]
        return float(scores[rows].max()) if rows else 0.0
