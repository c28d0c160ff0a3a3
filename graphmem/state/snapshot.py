"""Keeps recently used spaces in memory, and checks each against the store before use."""

import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graphmem.errors import InputError
from graphmem.state.index import MessageIndex
from graphmem.store.database import Database
from graphmem.store.ledger import Ledger
from graphmem.store.records import Head
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space

_DEFAULT_MB = "100"  # With the model and the map, a process then stays within 450.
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


def _cache_bytes() -> int:
    given = os.environ.get("GRAPHMEM_SPACES_MB", "").strip() or _DEFAULT_MB
    if not given.isdecimal():
        raise InputError(f"GRAPHMEM_SPACES_MB must be a whole number, not {given!r:.40}.")
    return int(given) * 1_000_000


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

    def trim(self, spared: int) -> None:
        """The latest are spared whatever their size, or a call's spaces would evict each other."""
        limit = _cache_bytes()
        with self._lock:
            while self._size > limit and len(self._entries) > spared:
                self._size -= self._entries.popitem(last=False)[1][1]


_cache = _Cache()


def _read(space: Space, head: Head, cached: Snapshot | None, ledger: Ledger | None) -> Snapshot:
    if cached and cached.head and cached.head.epoch == head.epoch and cached.index.catch_up(space):
        if not ledger and (changed := space.changed_since(cached.head.revision)) is not None:
            ledger = cached.ledger.reloaded(space, changed)
        ledger = ledger or Ledger.load(space)
        return Snapshot(space.key, head, ledger, cached.index, memo=cached.memo)
    fresh = Snapshot(space.key, head, ledger or Ledger.load(space))
    fresh.index.catch_up(space)
    return fresh


def snapshot(
    database: Database, space: Space, ledger: Ledger | None = None, *, among: int = 1
) -> Snapshot:
    """The space as this transaction sees it. A writer passes the ledger that it has just saved.

    While no fact, source or ending changes, successive snapshots have the very same ledger.
    """
    if (head := space.head) is None:
        return Snapshot(space.key)
    cached = _cache.get((database.identity, space.key))
    if cached and cached.head == head:
        return cached
    _cache.put((database.identity, space.key), fresh := _read(space, head, cached, ledger))
    if not cached:
        _cache.trim(among)
    return fresh


def snapshots_at(
    database: Database, heads: Mapping[SpaceKey, Head | None]
) -> dict[SpaceKey, Snapshot]:
    """Each space at that head or a later one. Those that are cached cost no statement."""
    cached = {key: _cache.get((database.identity, key)) for key in heads}
    found = {}
    for key, head in heads.items():
        if (known := cached[key]) and known.head == head:
            found[key] = known
        elif head is None:
            found[key] = Snapshot(key)
        else:
            with database.read(key) as space:
                found[key] = snapshot(database, space, among=len(heads))
    _cache.trim(len(heads))
    return found
