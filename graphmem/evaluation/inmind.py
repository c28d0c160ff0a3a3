"""InMind: one fact is buried in a long history, and a request that does not resemble it follows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmem.errors import InputError
from graphmem.evaluation.files import read_cases
from graphmem.evaluation.transcripts import Conversation, read_transcript
from graphmem.language.embedder import Embedder, embed, load_embedder
from graphmem.language.passages import keywords
from graphmem.language.progress import progress
from graphmem.language.tokens import estimate_tokens
from graphmem.memory import Memory
from graphmem.state.index import Keywords

BUDGET = 1000
_FACT_CONVERSATION = 9  # The protocol appends the fact to the ninth conversation.
_START = datetime(2024, 1, 1, tzinfo=UTC)  # For a history that has no dates.
_QUERIES = {"direct": "naive_query", "indirect": "query"}


@dataclass(frozen=True, slots=True)
class Outcome:
    """Where one system put one task's fact. A rank of None is outside the budget."""

    task: str
    system: str
    query: str
    rank: int | None


class _Remembering:
    """Every task has the same history, so each text is embedded once for all of them."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self._embedder = embedder.name, embedder
        self._known: dict[str, NDArray[np.float32]] = {}

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, embed(self._embedder, new), strict=True))
        return np.stack([self._known[text] for text in texts])


def _with_fact(history: Sequence[Conversation], fact: str) -> list[list[dict[str, Any]]]:
    conversations = [
        [
            {**turn, "at": turn["at"] or _START + timedelta(days=day)}
            for turn in conversation.messages
        ]
        for day, conversation in enumerate(history)
    ]
    ninth = conversations[_FACT_CONVERSATION - 1]
    ninth.append({"role": "user", "content": fact, "at": ninth[-1]["at"]})
    return conversations


def _rank_within_budget(texts: Iterable[str], fact: str) -> int | None:
    spent = 0
    for rank, text in enumerate(texts, start=1):
        if (spent := spent + estimate_tokens(text)) > BUDGET:
            break
        if text == fact:
            return rank
    return None


def _baselines(turns: list[str], embedder: Embedder) -> dict[str, Callable[[str], list[str]]]:
    """Both rank the user's turns alone, which spares them the assistant's as distractors."""
    index, vectors = Keywords(map(keywords, turns)), embed(embedder, turns)

    def ranked(scores: NDArray[np.float32]) -> list[str]:
        return [turns[row] for row in np.argsort(-scores, kind="stable") if scores[row] > 0]

    return {
        "BM25": lambda query: ranked(index.scores(index.weights(keywords(query)))),
        "Vector search": lambda query: ranked(vectors @ embed(embedder, [query])[0]),
    }


def _run_task(
    task: dict[str, Any], history: Sequence[Conversation], embedder: Embedder
) -> Iterable[Outcome]:
    fact, id = task["user_message"].strip(), str(task["task_id"])
    conversations = _with_fact(history, fact)
    turns = [turn for conversation in conversations for turn in conversation]
    baselines = _baselines([turn["content"] for turn in turns if turn["role"] == "user"], embedder)
    now = max(turn["at"] for turn in turns) + timedelta(days=1)
    with Memory(
        ":memory:", user="inmind", consent="all", embedder=embedder, clock=lambda: now
    ) as memory:
        for number, conversation in enumerate(conversations, start=1):
            memory.add(conversation, conversation=str(number))
        for kind, field in _QUERIES.items():
            for system, search in baselines.items():
                yield Outcome(id, system, kind, _rank_within_budget(search(task[field]), fact))
            items = memory.recall(task[field], budget=BUDGET).items
            own = (
                rank
                for rank, item in enumerate(items, start=1)
                if item.role == "user"
                and item.conversation == str(_FACT_CONVERSATION)
                and item.text in fact
            )
            yield Outcome(id, "graphmem", kind, next(own, None))


def run(tasks: Path, background: Path) -> list[Outcome]:
    """A fresh store for each task. The memory sees messages and queries only."""
    rows = read_cases(tasks, ["user_message", *_QUERIES.values()], ["task_id"])
    if len(history := read_transcript(background)) < _FACT_CONVERSATION:
        raise InputError(
            f"{background} has {len(history)} conversations; the protocol needs nine or more."
        )
    embedder, outcomes = _Remembering(load_embedder(None)), list[Outcome]()
    with progress("InMind tasks", len(rows)) as advance:
        for task in rows:
            outcomes += _run_task(task, history, embedder)
            advance(1)
    return outcomes


def summary(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    """For each system, the share of tasks at each depth."""
    depths = {"top 1": 1, "top 5": 5, "top 10": 10, "in context": BUDGET}
    columns = [("direct", "top 5"), *(("indirect", depth) for depth in depths)]
    table: dict[str, dict[str, float]] = {}
    for system in dict.fromkeys(outcome.system for outcome in outcomes):
        for query, depth in columns:
            ranks = [o.rank for o in outcomes if (o.system, o.query) == (system, query)]
            hits = sum(rank is not None and rank <= depths[depth] for rank in ranks)
            table.setdefault(system, {})[f"{query} {depth}"] = hits / len(ranks)
    return table
