"""A space's messages in memory, with the keywords and vectors of their passages."""

import math
import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem.language.embedder import Vectors
from graphmem.language.similarity import dots
from graphmem.state.growing import Growing
from graphmem.store import schema
from graphmem.store.records import MessageRecord
from graphmem.store.space import Row, Space

_K1, _B = 1.2, 0.75  # BM25's usual constants.


def pack_vector(vector: Vectors) -> bytes:
    """Half precision moves a cosine by less than 0.001."""
    return vector.astype("<f2").tobytes()


def unpack_vectors(packed: Sequence[bytes]) -> Vectors:
    flat = np.frombuffer(b"".join(packed), dtype="<f2").astype(np.float32)
    return flat.reshape(len(packed), -1 if packed else 0)


class Keywords:
    """BM25 over documents that are only ever appended."""

    def __init__(self, documents: Iterable[Sequence[str]] = ()) -> None:
        # By term, the row of each occurrence. Counting is left to the few terms of a query.
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self._lengths = array("i")
        for terms in documents:
            self.append(terms)

    def append(self, terms: Sequence[str]) -> None:
        postings, row = self._postings, len(self._lengths)
        for term in terms:
            postings[term].append(row)
        self._lengths.append(len(terms))

    def _documents_with(self, term: str) -> int:
        rows = np.array(self._postings[term])
        return 1 + int(np.count_nonzero(rows[1:] != rows[:-1]))

    def weights(self, query: Iterable[str]) -> dict[str, float]:
        """How rare each of the query's terms is here."""
        found = {t: self._documents_with(t) if t in self._postings else 0 for t in query}
        total = len(self._lengths)
        return {term: math.log(1 + (total - n + 0.5) / (n + 0.5)) for term, n in found.items()}

    def scores(self, weights: dict[str, float]) -> Vectors:
        lengths = np.array(self._lengths, dtype=np.float32)
        scores, average = np.zeros_like(lengths), max(lengths.sum(), 1) / max(len(lengths), 1)
        for term in filter(self._postings.__contains__, weights):
            rows, counts = np.unique(np.array(self._postings[term]), return_counts=True)
            damping = _K1 * (1 - _B + _B * lengths[rows] / average)
            scores[rows] += weights[term] * counts * (_K1 + 1) / (counts + damping)
        return scores


class Passage(NamedTuple):
    message: MessageRecord
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.end]


class Matches(NamedTuple):
    """A query against every passage."""

    cosines: Vectors
    keywords: Vectors  # BM25.
    weights: dict[str, float]  # Of the query's terms.
    is_users: NDArray[np.bool_]
    times: NDArray[np.float64]  # As Unix times.


class MessageIndex:
    """Grows as messages are added. When one is rewritten or removed, a new index is built."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.marked: list[MessageRecord] = []  # Those with sentences that wait for consent.
        self.oldest: datetime | None = None
        self.last: MessageRecord | None = None
        self._text_bytes = 0
        self._rows: dict[str, range] = {}
        self._messages: dict[str, MessageRecord] = {}
        self._keywords = Keywords()
        self._vectors = Growing(np.float32)
        self._is_users, self._times = Growing(np.bool_), Growing(np.float64)
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        return self._text_bytes + self._vectors.nbytes

    def rows(self, message: str) -> range:
        """Where a message's passages are."""
        return self._rows.get(message, range(0))

    def get(self, id: str) -> MessageRecord | None:
        return self._messages.get(id)

    def messages(self) -> list[MessageRecord]:
        """In the order in which they arrived."""
        with self._lock:
            return list(self._messages.values())

    def latest(self, count: int) -> list[MessageRecord]:
        """The newest first."""
        with self._lock:
            return list(islice(reversed(self._messages.values()), count))

    def catch_up(self, space: Space) -> bool:
        """Reads what was added since. False if the store does not continue this index."""
        with self._lock:
            known = self.last.position if self.last else 0
            column = schema.messages.c.position
            rows = space.rows(schema.messages, column >= known, order=column)
            if self.last and (not rows or rows[0]["id"] != self.last.id):
                return False
            column = schema.passages.c.position
            passages = space.rows(schema.passages, column > known, order=column)
            for row in rows[bool(self.last) :]:
                self._add_message(MessageRecord(**row))
            self._add_passages(passages)
            return True

    def _add_message(self, message: MessageRecord) -> None:
        self._messages[message.id] = self.last = message
        self.oldest = min(self.oldest or message.stored_at, message.stored_at)
        self._text_bytes += 1000 + 4 * (len(message.text) + len(str(message.metadata)))
        if message.withheld:
            self.marked.append(message)

    def _add_passages(self, rows: Sequence[Row]) -> None:
        messages = [self._messages[row["message"]] for row in rows]
        self._vectors.extend(unpack_vectors([row["vector"] for row in rows]))
        self._is_users.extend([message.role == "user" for message in messages])
        self._times.extend([message.at.timestamp() for message in messages])
        for message, row in zip(messages, rows, strict=True):
            known, count = self._rows.get(message.id), len(self.passages)
            self._rows[message.id] = range(known.start if known else count, count + 1)
            self.passages.append(Passage(message, row["start"], row["end"]))
            self._keywords.append(row["terms"].split())

    def matches(self, query: Sequence[str], vector: Vectors) -> Matches:
        with self._lock:
            weights = self._keywords.weights(query)
            keywords = self._keywords.scores(weights)
            vectors, is_users, times = self._vectors.rows, self._is_users.rows, self._times.rows
        return Matches(dots(vectors, vector), keywords, weights, is_users, times)
