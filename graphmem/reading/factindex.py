"""What is slow to work out about the words of facts, kept from one revision to the next."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem.language.embedder import Vectors
from graphmem.language.passages import keywords
from graphmem.riskmap.bridges import BridgeIndex, Likeness
from graphmem.state.growing import Growing
from graphmem.state.index import Keywords, unpack_vectors
from graphmem.store.records import FactRecord


class Indexed(NamedTuple):
    vectors: Vectors
    likeness: Likeness


class FactIndex:
    """A row for each wording. Rows are only added: an erasure drops the whole index."""

    def __init__(self) -> None:
        self._row: dict[str, int] = {}
        self._keywords = Keywords()
        self._vectors = Growing(np.float32)
        self._likeness = [Growing(kind) for kind in (np.int32, np.float32, np.float32, np.float32)]
        self._lock = threading.Lock()

    def rows(self, facts: Sequence[FactRecord], bridges: BridgeIndex) -> list[int]:
        """The row of each fact, which is added if it is new."""
        with self._lock:
            if new := {fact.text: fact.vector for fact in facts if fact.text not in self._row}:
                vectors = unpack_vectors(list(new.values()))
                for column, values in zip(self._likeness, bridges.likeness(vectors), strict=True):
                    column.extend(values)
                self._vectors.extend(vectors)
                for text in new:
                    self._keywords.append(keywords(text))
                    self._row[text] = len(self._row)
            return [self._row[fact.text] for fact in facts]

    def arrays(self) -> Indexed:
        with self._lock:
            return Indexed(self._vectors.rows, Likeness(*(c.rows for c in self._likeness)))

    def keyword_scores(self, weights: dict[str, float]) -> NDArray[np.float32]:
        with self._lock:
            return self._keywords.scores(weights)
