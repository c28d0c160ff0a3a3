"""An embedder that embeds each text of a benchmark once."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graphmem.errors import InputError
from graphmem.language.embedder import Embedder, Vectors

_BUSY_SECONDS = 120  # Several runs may share the file.


class CachedEmbedder:
    """Gives the model's own vectors, unrounded, so that the cache changes no result."""

    def __init__(self, embedder: Embedder, file: Path) -> None:
        self.name, self._embedder = embedder.name, embedder
        try:
            self._database = sqlite3.connect(file, timeout=_BUSY_SECONDS)
            self._database.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
            )
        except sqlite3.Error as error:
            raise InputError(f"The cache {file} cannot be used ({error}). Delete it.") from error

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self.name}\0{text}".encode(), digest_size=16).digest()

    def _stored(self, text: str) -> bytes:
        query = "SELECT vector FROM vectors WHERE key = ?"
        row = self._database.execute(query, [self._key(text)]).fetchone()
        return row[0] if row else b""

    def embed(self, texts: Sequence[str]) -> Vectors:
        found = {text: self._stored(text) for text in dict.fromkeys(texts)}
        if new := [text for text, vector in found.items() if not vector]:
            vectors = np.asarray(self._embedder.embed(new), dtype="<f4")
            found.update(zip(new, (vector.tobytes() for vector in vectors), strict=True))
            with self._database:
                rows = ((self._key(text), found[text]) for text in new)
                self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return np.stack([np.frombuffer(found[text], dtype="<f4") for text in texts])

    def close(self) -> None:
        self._database.close()
