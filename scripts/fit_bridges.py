"""Fits the weights in graphmem/reading/bridging.py on the development split, and prints them.

    python scripts/fit_bridges.py BACKGROUND...

Each BACKGROUND is a transcript of everyday conversations, whose facts are the distractors.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from graphmem import Memory
from graphmem.evaluation.files import read_cases
from graphmem.importing.transcripts import read_transcript
from graphmem.language.embedder import embed
from graphmem.reading import bridging
from graphmem.reading.holdings import Holdings, holdings

CASES = Path(__file__).parents[1] / "data/benchmark/development.jsonl"
NOW = datetime(2025, 6, 16, 9, tzinfo=UTC)
RIVALS = 29  # Other cases' facts beside each one's own, as in the crowded setting.


def open_memory() -> Memory:
    return Memory(":memory:", user="ana", consent="all", clock=lambda: NOW)


def facts_of(conversations: list[list[str]]) -> Holdings:
    with open_memory() as memory:
        for number, turns in enumerate(conversations):
            memory.add(turns, conversation=str(number))
        return holdings(memory._view())[0][1]


def user_turns(file: Path) -> list[list[str]]:
    talks = read_transcript(file)
    return [[m["content"] for m in talk.messages if m["role"] == "user"] for talk in talks]


def main(backgrounds: list[Path]) -> None:
    cases = read_cases(CASES, ["user_message", "query"])
    own = [(facts_of([[case["user_message"]]]), case["query"]) for case in cases]
    own = [(facts, query) for facts, query in own if facts.searchable]
    everyday = [facts_of(user_turns(file)) for file in backgrounds]
    with open_memory() as memory:
        atlas = memory._view().handle.atlas
    lists = []
    for number, request in enumerate(embed(atlas.embedder, [query for _, query in own])):
        asked = atlas.bridges.asked(request)
        rivals = [own[number - n][0] for n in range(1, RIVALS + 1)] if number % 2 else []
        stores = [own[number][0], everyday[number // 2 % len(everyday)], *rivals]
        columns = [bridging.features(asked, store) for store in stores]
        lists.append((columns[0], np.hstack(columns)))

    def loss(weights: NDArray[np.float64]) -> float:
        return float(np.mean([logsumexp(weights @ a) - logsumexp(weights @ r) for r, a in lists]))

    weights = minimize(loss, list(bridging.WEIGHTS.values()), method="L-BFGS-B", tol=1e-4).x
    print(dict(zip(bridging.WEIGHTS, weights.round(1).tolist(), strict=True)))
    right = [(weights @ own).max() for own, _ in lists[::2]]
    fifth = [np.sort(weights @ listed)[-5] for _, listed in lists[::2]]
    print("The right fact, by quartile:", np.percentile(right, [25, 50, 75]).round(1))
    print("The fifth best, by quartile:", np.percentile(fifth, [25, 50, 75]).round(1))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or [CASES.with_name("background.jsonl")])
