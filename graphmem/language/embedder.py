"""Turns what the user passed as `embedder=` into a model, loaded once per process."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphmem.errors import InputError, ModelError

Vectors = NDArray[np.float32]


@runtime_checkable
class Embedder(Protocol):
    """Any object of this shape can be passed as `embedder=`."""

    @property
    def name(self) -> str:
        """Stored beside the vectors. When it changes, they are made again."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector for each text."""


_loaded: dict[str, Embedder] = {}
_lock = threading.Lock()
_memo: ContextVar[dict[tuple[str, str], Vectors] | None] = ContextVar("vectors", default=None)


def load_embedder(choice: "Embedder | str | os.PathLike[str] | None") -> Embedder:
    """The default model, a local folder, or a sentence-transformers model by its name."""
    if isinstance(choice, Embedder):
        return choice
    if not isinstance(choice, str | os.PathLike | None):
        raise InputError(
            "embedder must be a model's name, a folder, or an object with .name and .embed(texts), "
            f"not {type(choice).__name__}."
        )
    name = os.fspath(choice or os.environ.get("GRAPHMEM_EMBEDDER", ""))
    with _lock:
        if name not in _loaded:
            _loaded[name] = _load(name, is_path=isinstance(choice, os.PathLike))
        return _loaded[name]


def _load(name: str, *, is_path: bool) -> Embedder:
    from graphmem.language import onnx_embedder, torch_embedder

    if not name or name == onnx_embedder.DEFAULT_MODEL:
        return onnx_embedder.from_hub()
    folder = Path(name).expanduser()
    if folder.is_dir() and not (folder / "modules.json").exists():
        return onnx_embedder.from_folder(folder)
    if not folder.is_dir() and (is_path or folder.is_absolute() or name.startswith(".")):
        raise ModelError(f"There is no model folder at {folder}.")
    return torch_embedder.TorchEmbedder(str(folder.resolve()) if folder.is_dir() else name)


@contextmanager
def embedding_once() -> Iterator[None]:
    """Within the block, `embed` works on each text once. The words are dropped when it ends."""
    outer = _memo.get()
    token = _memo.set({} if outer is None else outer)
    try:
        yield
    finally:
        _memo.reset(token)


def embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """Unit-length rows, so that a dot product is a cosine."""
    if not texts:
        return np.zeros((0, 0), dtype=np.float32)
    if (memo := _memo.get()) is None:
        return _embed(embedder, texts)
    name = embedder.name
    if new := [text for text in dict.fromkeys(texts) if (name, text) not in memo]:
        memo.update(zip(((name, text) for text in new), _embed(embedder, new), strict=True))
    return np.array([memo[name, text] for text in texts])


def _embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    vectors = np.asarray(embedder.embed(texts), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise ModelError(f"The embedder {embedder.name} did not give one finite vector per text.")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
