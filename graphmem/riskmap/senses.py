"""Decides whether a name that has other meanings is meant in the map's sense."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from graphmem.language.cues import table
from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.riskmap.graph import RiskMap

# Cosines. A sentence is about a field from the first on; the second is what sharing a word gives.
_PLAINLY, _NAME_ITSELF = 0.14, 0.2


class Senses:
    """Compares a sentence with "name: what the map means" and with "name: another field".

    The name is on both sides, so that its context decides, and its usual sense breaks ties.
    """

    def __init__(self, riskmap: RiskMap, embedder: Embedder) -> None:
        self._map, self._embedder = riskmap, embedder
        self._fields: dict[str, str] = table("senses")["fields"]
        self._rivals = lru_cache(maxsize=512)(self._embed_rivals)
        self._own = lru_cache(maxsize=2048)(self._embed_own)

    def fit(self, name: str, concept: str, sentence: Vectors) -> float:
        return float(self._own(name, concept) @ sentence)

    def margin(self, name: str, concept: str, sentence: Vectors) -> float:
        """By how much the map's sense fits the sentence better than the best other field."""
        fits = dict(zip(self._fields, (self._rivals(name) @ sentence).tolist(), strict=True))
        own = max(self.fit(name, concept, sentence), fits.pop(self._map.kind(concept), 0))
        return float(own - max(fits.values()))

    def is_contested(
        self, name: str, concept: str, sentence: Vectors, named: Collection[str]
    ) -> bool:
        """Whether the sentence is plainly about another field. If not, the map's sense stands.

        A field is no rival if the sentence names a thing of that kind, which explains its pull.
        """
        fits = dict(zip(self._fields, (self._rivals("") @ sentence).tolist(), strict=True))
        own = max(
            self.fit(name, concept, sentence) - _NAME_ITSELF, fits.pop(self._map.kind(concept), 0)
        )
        return bool(
            max(fit for field, fit in fits.items() if field not in named) > max(own, _PLAINLY)
        )

    def _embed_rivals(self, name: str) -> Vectors:
        return embed(
            self._embedder, [f"{name}: {field}".lstrip(": ") for field in self._fields.values()]
        )

    def _embed_own(self, name: str, concept: str) -> Vectors:
        synonyms = [n for n in self._map.concepts[concept].names if "?" not in n and "+" not in n]
        classes = [self._map.label(id) for id in list(self._map.classes(concept))[1:3]]
        described = ", ".join([*synonyms[:2], *classes]) or concept.replace("-", " ")
        return np.asarray(embed(self._embedder, [f"{name}: {described}"])[0])
