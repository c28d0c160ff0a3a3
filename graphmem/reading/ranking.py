"""Scores facts and passages against a request, by bridges and by search."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from graphmem.language.embedder import Vectors, embed
from graphmem.language.passages import keywords
from graphmem.model import Item, Layer
from graphmem.reading.holdings import Held, Holdings
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.types import KINDS, Risk
from graphmem.state.snapshot import Snapshot

# Set by judgement. A grid over the bridges' weights, on InMind's development tasks, did no better.
_KEYWORD_WEIGHT = 0.35  # Of a full keyword match, beside a cosine.
_ASSISTANT_WEIGHT = 0.85  # The assistant's long turns resemble everything a little.
_LINKED = 0.85  # How sure a fact is of the condition that the rules linked it to.
_BRIDGE_WEIGHT, _BRIDGE_BASE = 1.3, 0.2  # Put a product of two cosines on the scale of search.
_FADED_WEIGHT = 0.85
_LONGEST_QUERY = 2000  # Characters. The model reads no further.


@dataclass(frozen=True, slots=True)
class Candidate:
    item: Item
    score: float
    held: Held | None = None
    message: str | None = None
    is_outdated: bool = False
    author: str = ""


def fact_candidate(held: Held, via: Layer, score: float) -> Candidate:
    record = held.record
    sources = held.ledger.sources.get(record.id, ())
    source = next((source for source in reversed(sources) if source.text == record.text), None)
    at: datetime = source.at if source else record.stated_at
    item = Item(record.id, record.text, at, source.conversation if source else None, via)
    return Candidate(item, score, held, source.message if source else None, author=record.author)


class Query:
    def __init__(self, text: str, atlas: Atlas) -> None:
        self._atlas = atlas
        # A long request usually ends with what it asks.
        half = _LONGEST_QUERY // 4
        short = text if len(text) <= _LONGEST_QUERY else f"{text[-half:]} {text[:half]}"
        self.vector: Vectors = embed(atlas.embedder, [short])[0]
        self._terms = keywords(short)
        self._asked: Vectors | None = None
        self._conditions: dict[tuple[str, str], float] = {}

    def _trigger_scores(self) -> Vectors:
        if self._asked is None:
            self._asked = self._atlas.bridges.request_scores(self.vector)
        return self._asked

    def fit(self, risk: Risk) -> float:
        return self._atlas.bridges.risk_score(risk, self._trigger_scores())

    def _condition(self, relation: str | None, concept: str) -> float:
        key = relation or "", concept
        if key not in self._conditions:
            rows = self._atlas.bridges.triggers(*key)
            self._conditions[key] = float(self._trigger_scores()[rows].max(initial=0.0))
        return self._conditions[key]

    def bridge(self, held: Held) -> float:
        """The best product, over conditions, of the fact's and the request's resemblance."""
        kind = self._atlas.map.kind
        products = [cosine * self._condition(KINDS[kind(id)], id) for id, cosine in held.resembles]
        if held.concept:
            products.append(_LINKED * self._condition(held.record.relation, held.concept))
        return _BRIDGE_BASE + _BRIDGE_WEIGHT * max([0.0, *products])

    def search(self, snapshot: Snapshot, holdings: Holdings, count: int) -> Iterator[Candidate]:
        """The best `count` passages, and every fact."""
        cosines, matches, weights = snapshot.index.scores(self._terms, self.vector)
        full = max(sum(weights.values()), 1e-9)
        scores = cosines + _KEYWORD_WEIGHT * np.minimum(matches / full, 1.2)
        for row in np.argsort(-scores, kind="stable")[: 2 * count].tolist():
            passage = snapshot.index.passages[row]
            message, text = passage.message, passage.text
            outdated = any(
                words in text or text in words for words in holdings.outdated.get(message.id, ())
            )
            item = Item(message.id, text, message.at, message.conversation, "search", message.role)
            weight = 1.0 if message.role == "user" else _ASSISTANT_WEIGHT
            if text.strip("[]. ") not in ("withheld", "removed"):
                yield Candidate(
                    item, weight * float(scores[row]), None, message.id, outdated, message.author
                )
        if holdings.searchable:
            matches = np.minimum(holdings.keywords.scores(weights) / full, 1.2)
            scores = holdings.vectors @ self.vector + _KEYWORD_WEIGHT * matches
            for held, score in zip(holdings.searchable, scores.tolist(), strict=True):
                yield fact_candidate(
                    held, "search", score * (_FADED_WEIGHT if held.has_faded else 1)
                )


def without_repeats(ranked: list[Candidate]) -> list[Candidate]:
    """Drops an item whose words are all in a better one. Of equals, the fact stays."""
    facts = {(c.message, c.item.text.rstrip(".!")) for c in ranked if c.held and c.held.holds}
    kept: list[Candidate] = []
    shown: dict[str | None, list[str]] = {}
    for candidate in ranked:
        text = candidate.item.text
        if candidate.held is None and (candidate.message, text.rstrip(".!")) in facts:
            continue
        earlier = shown.setdefault(candidate.message, [])
        if candidate.item.via in ("alert", "profile") or not any(
            text in other for other in earlier
        ):
            kept.append(candidate)
            earlier.append(text)
    return kept
