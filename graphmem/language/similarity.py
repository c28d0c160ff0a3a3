"""The arithmetic on vectors and scores that every request needs."""

import numpy as np
from numpy.typing import NDArray

from graphmem.language.embedder import Vectors


def dots(rows: Vectors, vector: Vectors) -> Vectors:
    """Not by BLAS, whose threads would go on spinning on the cores that the model needs."""
    return np.einsum("ij,j->i", rows, vector) if len(rows) else np.zeros(0, np.float32)


def best(scores: Vectors, count: int) -> NDArray[np.intp]:
    """Where the highest scores are, the highest first."""
    rows = np.arange(len(scores))
    if count < len(scores):
        rows = np.flatnonzero(scores >= np.partition(scores, -count - 1)[-count - 1])
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
