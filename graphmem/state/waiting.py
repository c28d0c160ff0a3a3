"""Holds words that wait for consent. They live in this process only, and never reach a disk."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from graphmem.language.messages import Message
from graphmem.language.secrets import REMOVED
from graphmem.store.database import Database
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord, MessageRecord
from graphmem.store.scope import SpaceKey

WITHHELD = "[withheld]"  # Stands in the store for a sentence that was left out.
WAIT = timedelta(hours=24)
_CHARACTERS_A_SCOPE = 1_000_000
_CHARACTERS_IN_ALL = 32_000_000
_OVERHEAD = 2_000  # What an entry costs beyond its text, so that short ones are bounded too.


@dataclass(frozen=True, slots=True)
class Waiting:
    """A whole message, of which the store holds only the part that needs no consent.

    A fact from `remember` has a message without text, which only carries the marker.
    """

    id: str
    message: Message
    categories: frozenset[str]
    metadata: dict[str, Any]
    facts: tuple[FactRecord, ...]  # What protects the user meanwhile.
    heard: datetime

    @property
    def size(self) -> int:
        return _OVERHEAD + len(self.message.text)

    def without(self, facts: Collection[str], stored: MessageRecord) -> "Waiting":
        """Of the withheld words only those of the other facts are left."""
        left = tuple(fact for fact in self.facts if fact.id not in facts)
        text = " ".join([stored.text.replace(WITHHELD, REMOVED), *{f.text: None for f in left}])
        message = replace(self.message, text=text if self.message.text else "")
        return Waiting(
            self.id, message, frozenset(stored.withheld), stored.metadata, left, self.heard
        )

    def as_of(self, stored: MessageRecord | None) -> "Waiting | None":
        """Less what any process has since erased, edited or refused."""
        if not stored or not stored.withheld:
            return None
        refused = self.categories.difference(stored.withheld)
        if not refused and is_screened_from(stored.text, self.message.text):
            return self
        return self.without({f.id for f in self.facts if f.category in refused}, stored)


def is_screened_from(stored: str, whole: str) -> bool:
    """Whether withholding sentences of `whole` could give `stored`.

    >>> is_screened_from("Hello. [withheld] Bye.", "Hello. I have gout. Bye.")
    True
    >>> is_screened_from("[removed] [withheld] Bye.", "Hello. I have gout. Bye.")
    False
    """
    first, *rest = stored.split(WITHHELD)
    if not rest or not whole.startswith(first):
        return stored == whole
    position = len(first)
    for piece in rest[:-1]:
        if (position := whole.find(piece, position)) < 0:
            return False
        position += len(piece)
    return whole[position:].endswith(rest[-1])


_Scope = tuple[object, SpaceKey, str]
_rooms: OrderedDict[_Scope, dict[str, Waiting]] = OrderedDict()
_sizes: dict[_Scope, int] = {}
_lock = threading.Lock()


def _put(scope: _Scope, entries: list[Waiting]) -> None:
    _rooms.pop(scope, None)
    _sizes.pop(scope, None)
    if entries:
        _rooms[scope] = {entry.id: entry for entry in entries}
        _sizes[scope] = sum(entry.size for entry in entries)


def admit(database: Database, key: SpaceKey, user: str, new: Collection[Waiting]) -> None:
    """When there is no room, entries without facts go first, and then the oldest."""
    if not new:
        return
    scope = database.identity, key, user
    with _lock:
        entries = list({**_rooms.get(scope, {}), **{entry.id: entry for entry in new}}.values())
        excess = sum(entry.size for entry in entries) - _CHARACTERS_A_SCOPE
        dropped = set()
        for entry in sorted(entries, key=lambda entry: bool(entry.facts))[:-1]:
            if excess > 0:
                dropped.add(entry.id)
                excess -= entry.size
        _put(scope, [entry for entry in entries if entry.id not in dropped])
        while sum(_sizes.values()) > _CHARACTERS_IN_ALL:
            _put(next(iter(_rooms)), [])


def entries(database: Database, key: SpaceKey, user: str, now: datetime) -> list[Waiting]:
    scope = database.identity, key, user
    with _lock:
        _put(scope, kept := [e for e in _rooms.get(scope, {}).values() if now - e.heard < WAIT])
        return kept


def discard(database: Database, key: SpaceKey, user: str, ids: Collection[str]) -> None:
    scope = database.identity, key, user
    with _lock:
        _put(scope, [entry for entry in _rooms.get(scope, {}).values() if entry.id not in ids])


def revise(
    database: Database,
    key: SpaceKey,
    user: str,
    known: Collection[Waiting],
    revised: Callable[[Waiting], Waiting | None],
) -> list[Waiting]:
    """Replaces or drops the `known` entries, but none that a thread has admitted since."""
    scope, pairs = (database.identity, key, user), [(old, revised(old)) for old in known]
    if changes := {id(old): new for old, new in pairs if new != old}:
        with _lock:
            room = (changes.get(id(entry), entry) for entry in _rooms.get(scope, {}).values())
            _put(scope, [entry for entry in room if entry])
    return [new for _, new in pairs if new]


def as_ledger(waiting: Collection[Waiting]) -> Ledger:
    return Ledger({fact.id: fact for entry in waiting for fact in entry.facts})
