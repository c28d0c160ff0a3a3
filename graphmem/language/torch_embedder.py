"""Any sentence-transformers model, through the `sentence-transformers` extra."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphmem.errors import ModelError


class TorchEmbedder:
    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ModelError(
                f"The model {name} needs an extra: pip install 'graphmem[sentence-transformers]'."
            ) from error
        try:
            self._model = SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise ModelError(f"The model {name} cannot be loaded: {error}") from error
        self.name = name

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(self._model.encode(list(texts), show_progress_bar=False), np.float32)
