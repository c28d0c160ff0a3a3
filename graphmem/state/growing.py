"""An array that rows are only ever added to."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class Growing:
    """`rows` is a view that later additions leave as it is, so readers need no lock."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._room: NDArray[Any] = np.zeros(0, dtype)
        self.rows = self._room

    @property
    def nbytes(self) -> int:
        return self._room.nbytes

    def extend(self, rows: ArrayLike) -> None:
        new = np.asarray(rows)
        count, total = len(self.rows), len(self.rows) + len(new)
        if total > len(self._room):
            self._room = np.zeros((total + total // 4, *new.shape[1:]), self._room.dtype)
            if count:
                self._room[:count] = self.rows
        if total > count:
            self._room[count:total] = new
            self.rows = self._room[:total]
