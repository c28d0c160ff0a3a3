"""Scores facts by the scope's own bridges: hazards that the LLM proposed when they were stored."""

from collections.abc import Iterable

from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.reading.holdings import Holdings
from graphmem.state.snapshot import Snapshot

# The scale of the map's bridges in `ranking`, with less weight since nobody has checked a proposed
# hazard. A fact then counts as bridged from a cosine of about 0.3. It was not tuned.
_BASE, _WEIGHT = 0.1, 1.0


def hazard_scores(
    spaces: Iterable[tuple[Snapshot, Holdings]], request: Vectors, embedder: Embedder
) -> dict[str, float]:
    """By the fact's id, how much the request resembles the closest of its hazards."""
    scores = {}
    for snapshot, holdings in spaces:
        for held in holdings.with_hazards:
            hazards = tuple(bridge["hazard"] for bridge in held.record.bridges)
            if (key := ("hazards", embedder.name, hazards)) not in snapshot.memo:
                snapshot.memo[key] = embed(embedder, hazards)
            scores[held.record.id] = _BASE + _WEIGHT * float((snapshot.memo[key] @ request).max())
    return scores
