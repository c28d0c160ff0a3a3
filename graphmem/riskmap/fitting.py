"""What bridges learn from the map's own sentences. It is closed form, so any embedder will do."""

import numpy as np

from graphmem.language.embedder import Vectors

# Chosen on the development split of data/benchmark.
_DIMENSIONS, _SHRINKAGE, _RIDGE = 160, 2.0, 1.0
_TINY = 1e-9


def unit(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), _TINY))


def principal_axes(rows: Vectors, count: int) -> Vectors:
    return np.ascontiguousarray(np.linalg.eigh(rows.T @ rows)[1].T[-count:])


def _whitening(covariance: Vectors) -> Vectors:
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes / np.sqrt(variances + _SHRINKAGE * variances.mean() + _TINY) @ axes.T)


def projections(
    said: Vectors, asked: Vectors, weights: Vectors, requests: Vectors
) -> tuple[Vectors, Vectors]:
    """Canonical correlation: two maps under which a condition lies near what is asked of it.

    Each condition has a row of `said`, of `asked` and of `weights`. Both are centred already.
    """
    weighted = said.T * weights
    left, right = _whitening(weighted @ said), _whitening(np.cov(requests.T, dtype=np.float32))
    u, strengths, v = np.linalg.svd(left @ weighted @ asked @ right)
    scale = strengths[:_DIMENSIONS] ** 0.25
    return left @ u[:, :_DIMENSIONS] * scale, right @ v[:_DIMENSIONS].T * scale


def separation(positive: Vectors, negative: Vectors) -> tuple[Vectors, float]:
    """Ridge regression towards 1 and -1, with the classes weighed alike: its weights and bias."""
    centre = (positive.mean(axis=0) + negative.mean(axis=0)) / 2
    spread = sum((rows - centre).T @ (rows - centre) / len(rows) for rows in (positive, negative))
    penalty = _RIDGE / len(centre) * np.eye(len(centre), dtype=np.float32)
    weights = np.linalg.solve(spread / 2 + penalty, positive.mean(axis=0) - centre)
    return weights, -float(weights @ centre)
