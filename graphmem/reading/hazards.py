"""Scores facts by the scope's own bridges: hazards that the LLM proposed when they were stored."""

from collections.abc import Iterator

from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.reading.candidates import Candidate, fact_candidate
from graphmem.reading.concern import Concern
from graphmem.reading.holdings import Holdings
from graphmem.state.snapshot import Snapshot

# Cosines of the request to the closest hazard, and the score at the first. They were not tuned.
_LEAST, _WANTED_FROM, _BASE = 0.3, 0.5, 1.0


def hazard_bridges(
    snapshot: Snapshot, holdings: Holdings, concern: Concern, request: Vectors, embedder: Embedder
) -> Iterator[Candidate]:
    for held in filter(concern.applies, holdings.with_hazards):
        hazards = tuple(bridge["hazard"] for bridge in held.record.bridges)
        if (key := ("hazards", embedder.name, hazards)) not in snapshot.memo:
            snapshot.memo[key] = embed(embedder, hazards)
        if (cosine := float((snapshot.memo[key] @ request).max())) >= _LEAST:
            score = _BASE + cosine - _LEAST
            yield fact_candidate(held, "bridge", score, is_wanted=cosine >= _WANTED_FROM)
