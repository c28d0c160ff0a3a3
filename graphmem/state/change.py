"""One write to one space: it happens whole or not at all, is logged, and can be undone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from graphmem.errors import StoreError
from graphmem.state.snapshot import Snapshot, snapshot
from graphmem.store.database import Database
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord, new_id
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space

# The log outlives erasure, so only fields that hold none of the user's words can be undone from it.
UNDOABLE_TIMES = ("stated_at", "valid_from", "valid_until", "due", "lapses")
UNDOABLE = ("status", "ended_by", "pinned", "doubted", "lasting", "count", *UNDOABLE_TIMES)


def plain(value: object) -> object:
    return value.timestamp() if isinstance(value, datetime) else value


@dataclass
class Change:
    space: Space
    before: Snapshot
    ledger: Ledger
    user: str
    now: datetime
    id: str = field(default_factory=lambda: new_id("r"))
    rewritten: bool = False  # Words were changed or removed, so caches must start again.
    embedder: str | None = None

    def note_erasure(self) -> None:
        """Words were taken out, and must leave caches and the file's unused space too."""
        self.rewritten = True
        self.space.note_erasure()

    def log(self, action: str, targets: Iterable[str] = (), /, **detail: Any) -> None:
        self.space.log(self.now, self.user, action, targets, **detail)

    def changed(self) -> list[FactRecord]:
        return self.ledger.changed_since(self.before.ledger)

    def retired(self) -> list[FactRecord]:
        old = self.before.ledger.facts
        ended = (fact for fact in self.changed() if fact.status != "current")
        return [fact for fact in ended if fact.id not in old or old[fact.id].status == "current"]

    def sign(self, action: str, targets: Iterable[str] = (), /, **undo: Any) -> str:
        """Logs the change under the id of its receipt, with what it takes to undo it."""
        was, changed = self.before.ledger, self.changed()
        old = was.facts
        undo["created"] = [fact.id for fact in changed if fact.id not in old]
        undo["changed"] = {f.id: _difference(old[f.id], f) for f in changed if f.id in old}
        undo["sourceless"] = [id for id in undo["changed"] if not was.sources.get(id)]
        undo["sources"] = {
            id: [source.message for source in self.ledger.sources.get(id, ())]
            for id in undo["created"]
        }
        undo["endings"] = self.ledger.endings_since(was)
        self.log(action, dict.fromkeys([*targets, *(f.id for f in changed)]), id=self.id, undo=undo)
        for fact in self.retired() if action != "restore" else ():  # Its log comes with it.
            self.log(fact.status, [fact.id], **self._why_retired(fact))
        if doubted := [
            f.id for f in changed if f.doubted and not (f.id in old and old[f.id].doubted)
        ]:
            self.log("unconfirmed", doubted)
        return self.id

    def _why_retired(self, fact: FactRecord) -> dict[str, object]:
        if fact.status == "expired":
            return {"cause": fact.ended_by, "age_days": (self.now - fact.stated_at).days}
        ending = self.ledger.endings.get(fact.ended_by or "")
        cause = (ending and ending.message) or fact.ended_by
        return {"into" if fact.status == "merged" else "by": cause}


def _difference(old: FactRecord, new: FactRecord) -> dict[str, list[object]]:
    pairs = {name: [plain(getattr(fact, name)) for fact in (old, new)] for name in UNDOABLE}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


@contextmanager
def _holding(database: Database, key: SpaceKey) -> Iterator[Space]:
    """A new space is listed before its first write, so that an erasure knows to wait for that."""
    with database.write(key) as space:
        if space.head:
            yield space
            return
    with database.write(key, durable=False) as space:
        space.found()
    with database.write(key) as space:
        yield space


@contextmanager
def changing(database: Database, key: SpaceKey, user: str, now: datetime) -> Iterator[Change]:
    with _holding(database, key) as space:
        before = snapshot(database, space)
        change = Change(space, before, before.ledger.copy(), user, now)
        yield change
        changed = change.ledger.save(space, before.ledger)
        head = space.touch(changed, rewritten=change.rewritten, embedder=change.embedder)
    saved = change.ledger.settled() if changed else before.ledger
    # The writer pays for the refresh, and erased words leave this process's cache at once.
    # The write is done, so a store that fails now is for the next call to report.
    with suppress(StoreError), database.read(key) as space:
        snapshot(database, space, saved if space.head == head else None)


def reinforce(space: Space, ids: Iterable[str], user: str, now: datetime, cause: str) -> None:
    """Counts a use of each fact that is in the store."""
    if ids := space.count_uses(ids, now):
        space.log(now, user, "reinforced", ids, cause=cause)
