"""The bridge layer: how likely each fact is to bear on a request that names none of its hazards."""

from collections.abc import Iterator

import numpy as np

from graphmem.language.embedder import Vectors
from graphmem.language.similarity import best, dots
from graphmem.reading.candidates import Candidate, fact_candidate
from graphmem.reading.concern import Concern
from graphmem.reading.holdings import Holdings
from graphmem.riskmap.bridges import Asked

# Log odds, from scripts/fit_bridges.py. They go with the rows of `features`.
WEIGHTS = {"product": 23.6, "projection": 5.6, "circumstance": 0.7, "lasting": 1.9}
_LINKED = 0.75  # How much a fact resembles the condition that the rules linked it to.
_PROJECTED = 400  # Facts, the best by their product. It spares a large scope a second scan.
_PAST = 0.5
# Among a hundred everyday facts, the fifth best has about the middle one of these odds. It is then
# worth a very good match of search, and each further bridge less, so that search keeps its share.
_ODDS, _SCORES = (4.0, 6.3, 16.0), (0.3, 1.0, 1.6)
_DECAY_FROM, _DECAY = 5, 0.04
_WANTED_FROM = 9.5
_IF_RECALLING = 0.3  # A question about what was said is for search to answer.


def features(asked: Asked, holdings: Holdings) -> Vectors:
    """A row for each of `WEIGHTS`, and a column for each searchable fact."""
    (vectors, likeness), columns = holdings.index.arrays(), holdings.columns
    products = (asked.conditions[likeness.conditions] * likeness.cosines).max(axis=1)
    linked = np.append(_LINKED * columns.triggers.scores(asked.triggers), -1)[columns.linked]
    product = np.maximum(products[columns.rows], linked)
    near = best(product, _PROJECTED)
    rows, projection = columns.rows[near], np.zeros_like(product)
    projection[near] = (dots(vectors[rows], asked.direction) - asked.offset) / likeness.length[rows]
    circumstance = likeness.circumstance[columns.rows]
    return np.array([product, projection, circumstance, columns.is_lasting], dtype=np.float32)


def bridges(
    asked: Asked,
    holdings: Holdings,
    concern: Concern,
    count: int,
    *,
    is_recalling: bool,
) -> Iterator[Candidate]:
    """The best first."""
    if not holdings.searchable:
        return
    weights = np.array(list(WEIGHTS.values()), dtype=np.float32)
    odds = dots(features(asked, holdings).T, weights) - _PAST * holdings.columns.is_past
    rows = (row for row in best(odds, count).tolist() if odds[row] >= _ODDS[0])
    applying = (row for row in rows if concern.applies(holdings.searchable[row]))
    for place, row in enumerate(applying):
        score = float(np.interp(odds[row], _ODDS, _SCORES))
        score -= _DECAY * max(place - _DECAY_FROM, 0)
        yield fact_candidate(
            holdings.searchable[row],
            "bridge",
            score * (_IF_RECALLING if is_recalling else 1),
            is_wanted=bool(odds[row] >= _WANTED_FROM) and not is_recalling,
        )
