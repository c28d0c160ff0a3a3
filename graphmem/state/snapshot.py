"""Keeps recently used spaces in memory, and checks each against the store before use."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from graphmem.state.index import MessageIndex
from graphmem.store.database import Database
from graphmem.store.ledger import Ledger
from graphmem.store.records import Head
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space

_CACHE_BYTES = 256_000_000
_BYTES_A_FACT = 4_000


@dataclass(frozen=True)
class Snapshot:
    """One space at one revision. Nothing may change its ledger: decisions are made on a copy."""

    key: SpaceKey
    head: Head | None = None
    ledger: Ledger = field(default_factory=Ledger)
    index: MessageIndex = field(default_factory=MessageIndex)
    derived: dict[Any, Any] = field(default_factory=dict)  # Readers' work on this revision.
    memo: dict[Any, Any] = field(default_factory=dict)  # Their work that holds until an erasure.

    @property
    def size(self) -> int:
        return self.index.size + _BYTES_A_FACT * (1 + len(self.ledger.facts))


class _Cache:
    def __init__(self) -> None:
        self._entries: OrderedDict[object, tuple[Snapshot, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: object) -> Snapshot | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: object, snapshot: Snapshot) -> None:
        with self._lock:
            size = snapshot.size
            self._size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = snapshot, size
            while self._size > _CACHE_BYTES and len(self._entries) > 1:
                self._size -= self._entries.popitem(last=False)[1][1]


_cache = _Cache()


def snapshot(database: Database, space: Space, ledger: Ledger | None = None) -> Snapshot:
    """The space as this transaction sees it. A writer passes the ledger that it has just saved."""
    if (head := space.head) is None:
        return Snapshot(space.key)
    cached = _cache.get((database.identity, space.key))
    if cached and cached.head == head:
        return cached
    ledger = ledger or Ledger.load(space)
    if cached and cached.head and cached.head.epoch == head.epoch and cached.index.catch_up(space):
        fresh = Snapshot(space.key, head, ledger, cached.index, memo=cached.memo)
    else:
        fresh = Snapshot(space.key, head, ledger)
        fresh.index.catch_up(space)
    _cache.put((database.identity, space.key), fresh)
    return fresh
