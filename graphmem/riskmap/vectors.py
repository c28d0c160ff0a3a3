"""A disk cache of the map's vectors, keyed by text, so that only changed rows are embedded."""

import hashlib
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphmem.language.cache import building, cache_folder, warn_uncached
from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.language.progress import progress

_CHUNK = 512
_WORTH_A_BAR = 1000  # About two seconds of embedding.

_Cached = dict[int, NDArray[np.float16]]


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def cached_vectors(embedder: Embedder, texts: Sequence[str], name: str = "examples") -> Vectors:
    """One unit vector for each of the map's texts. Never pass it a user's words."""
    file = cache_folder() / f"{name}-{_key(embedder.name):016x}.npz"
    wanted = {_key(text): text for text in texts}
    cached = _read(file)
    if not wanted.keys() <= cached.keys():
        try:
            with building(file.stem):
                cached = _read(file)
                _fill(cached, wanted, embedder)
                _write(file, cached, wanted)
        except OSError as error:
            warn_uncached(error)
            _fill(cached, wanted, embedder)
    return np.array([cached[_key(text)] for text in texts], dtype=np.float32)


def _read(file: Path) -> _Cached:
    try:
        with file.open("rb") as stream, np.load(stream) as arrays:
            return dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return {}


def _fill(cached: _Cached, wanted: dict[int, str], embedder: Embedder) -> None:
    missing = sorted((key for key in wanted if key not in cached), key=lambda k: len(wanted[k]))

    def add(keys: list[int]) -> None:
        vectors = embed(embedder, [wanted[key] for key in keys]).astype(np.float16)
        cached.update(zip(keys, vectors, strict=True))

    if len(missing) < _WORTH_A_BAR:
        add(missing)
        return
    with progress("Embedding the risk map (once)", len(missing)) as advance:
        for start in range(0, len(missing), _CHUNK):
            add(chunk := missing[start : start + _CHUNK])
            advance(len(chunk))


def _write(file: Path, cached: _Cached, wanted: dict[int, str]) -> None:
    # Other programs' packs share the file, so unused rows go only when they are the majority.
    keys = list(wanted if len(cached) > 2 * len(wanted) else cached)
    partial = file.with_suffix(".partial.npz")
    np.savez(partial, keys=np.array(keys, np.uint64), vectors=np.array([cached[k] for k in keys]))
    partial.replace(file)
