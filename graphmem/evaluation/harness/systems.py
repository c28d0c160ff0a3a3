"""The systems under comparison. Each gets a request and a budget, and gives a context."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from graphmem.errors import InputError
from graphmem.evaluation.harness.history import Turn
from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.language.passages import keywords, passages
from graphmem.language.tokens import estimate_tokens
from graphmem.memory import Memory
from graphmem.model import Alert, Layer
from graphmem.reading import route
from graphmem.reading.request import request_text
from graphmem.state.index import Keywords
from graphmem.state.view import View

OURS = "graphmem"
LAYERS: dict[str, frozenset[Layer]] = {
    OURS: route.LAYERS,
    "profile-alone": frozenset({"profile"}),
    "no-alerts": route.LAYERS - {"alert"},
    "no-profile": route.LAYERS - {"profile"},
    "no-bridges": route.LAYERS - {"bridge"},
    "no-search": route.LAYERS - {"search"},
}
SYSTEMS = (OURS, "bm25", "vector", *list(LAYERS)[1:])
_ASSISTANT_WEIGHT = 0.5  # Of BM25's score. The assistant's long turns match most requests a little.
_SKIPPED_LINES = 10  # As in `recall`: after this many that do not fit, no shorter one is sought.


@dataclass(frozen=True)
class Context:
    """`items` is what `text` prints, the most relevant first."""

    text: str
    items: list[Turn]
    alerts: list[Alert] = field(default_factory=list)


def choose(names: Iterable[str], known: Sequence[str], what: str) -> list[str]:
    """The named ones in their usual order, or all if none is named. Commas also separate names."""
    wanted = {name.strip().lower() for listed in names for name in listed.split(",")}
    if unknown := sorted(wanted - set(known)):
        raise InputError(f"There is no {what} {unknown[0]!r:.40}. Choose from {', '.join(known)}.")
    return [name for name in known if name in wanted or not wanted]


def choose_systems(names: Iterable[str]) -> list[str]:
    """graphmem always runs, since the others are compared with it."""
    return list(dict.fromkeys([OURS, *choose(names, SYSTEMS, "system")]))


def recall(memory: Memory, request: str, budget: int, system: str = OURS) -> Context:
    """As `Memory.recall`, but no fact is reinforced, so that no request affects the next."""
    return recall_in(memory._view(), request, budget, system)


def recall_in(view: View, request: str, budget: int, system: str = OURS) -> Context:
    found, _ = route.recall(view, request_text(request, view.handle.atlas), budget, LAYERS[system])
    items = found.items
    if LAYERS[system] == {"profile"}:  # Nothing has ranked them but their stakes.
        order = {fact.id: place for place, fact in enumerate(found.profile)}
        items = sorted(items, key=lambda item: order.get(item.id, len(order)))
    turns = [Turn(item.conversation or "", item.role, item.text, item.at) for item in items]
    return Context(found.text, turns, found.alerts)


def line(turn: Turn) -> str:
    speaker = "" if turn.role == "user" else f" {turn.role}:"
    return f"- {turn.at:%Y-%m-%d}{speaker} {json.dumps(turn.text, ensure_ascii=False)}"


# Every InMind task has the same background.
_terms, _passages = lru_cache(maxsize=2048)(keywords), lru_cache(maxsize=2048)(passages)


class Systems:
    """All the systems over one history. The baselines search `turns`, and never the store."""

    def __init__(self, memory: Memory, turns: Sequence[Turn], embedder: Embedder) -> None:
        self._memory, self._turns, self._embedder = memory, turns, embedder

    def context(self, system: str, request: str, budget: int) -> Context:
        if system in LAYERS:
            return recall(self._memory, request, budget, system)
        if system == "bm25":
            documents, scores = self._turns, self._bm25(request)
        else:
            documents, scores = self._passages, self._cosines(request)
        items, spent, skipped = list[Turn](), 0, 0
        for row in np.argsort(-scores, kind="stable"):
            if scores[row] <= 0 or skipped >= _SKIPPED_LINES:
                break
            if spent + (cost := estimate_tokens(line(documents[row]) + "\n")) <= budget:
                items.append(documents[row])
                spent += cost
            else:
                skipped += 1
        return Context("\n".join(map(line, items)), items)

    @cached_property
    def _index(self) -> Keywords:
        return Keywords(_terms(turn.text) for turn in self._turns)

    @cached_property
    def _passages(self) -> list[Turn]:
        """The model would not read a long turn to its end."""
        return [
            replace(turn, text=turn.text[passage.start : passage.end])
            for turn in self._turns
            for passage in _passages(turn.text)
        ]

    @cached_property
    def _vectors(self) -> Vectors:
        return embed(self._embedder, [passage.text for passage in self._passages])

    def _bm25(self, request: str) -> Vectors:
        weights = [1 if turn.role == "user" else _ASSISTANT_WEIGHT for turn in self._turns]
        scores = self._index.scores(self._index.weights(keywords(request)))
        return scores * np.array(weights, dtype=np.float32)

    def _cosines(self, request: str) -> Vectors:
        return np.asarray(self._vectors @ embed(self._embedder, [request])[0])
