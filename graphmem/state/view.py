"""All that a handle can see at one moment."""

from dataclasses import dataclass
from datetime import datetime

from graphmem.errors import AccessError, InputError, NotFoundError
from graphmem.state import waiting
from graphmem.state.access import Access, decide_access, spaces_that_decide
from graphmem.state.handle import Handle
from graphmem.state.snapshot import Snapshot, snapshots_at
from graphmem.store.scope import SpaceKey


@dataclass(frozen=True)
class View:
    handle: Handle
    now: datetime
    access: Access
    snapshots: dict[SpaceKey, Snapshot]
    rooms: dict[SpaceKey, list[waiting.Waiting]]

    @property
    def home(self) -> Snapshot:
        return self.snapshots[self.handle.home]

    def waiting(self, key: SpaceKey) -> list[waiting.Waiting]:
        """What waits for consent here."""
        return self.rooms[key]

    def needs_consent(self) -> list[str]:
        return sorted(self._marked().keys() & self.access.askable)

    def to_repeat(self) -> list[str]:
        """Categories whose consent came after the words were lost, and that were not said again."""
        marked, user = self._marked(), self.handle.user
        lost = marked.keys() & self.access.allowed
        for found in self.snapshots.values() if lost else ():
            own = (fact for fact in found.ledger.facts.values() if fact.author == user)
            lost -= {
                f.category for f in own if f.category in lost and f.created_at >= marked[f.category]
            }
        return sorted(lost)

    def _marked(self) -> dict[str, datetime]:
        return {
            category: message.stored_at
            for found in self.snapshots.values()
            for message in found.index.marked
            if message.author == self.handle.user and message.role == "user"
            for category in message.withheld
        }

    def locate(self, id: object, *, to_change: bool) -> Snapshot:
        """The space that holds a fact or message."""
        if not isinstance(id, str):
            raise InputError(f"An id is text such as 'f_1a2b', not {type(id).__name__}.")
        for found in self.snapshots.values():
            if record := found.ledger.facts.get(id) or found.index.get(id):
                if to_change and not self.handle.mounts[found.key]:
                    raise AccessError(f"{id} is in a space that is mounted read-only.")
                if to_change and record.author != self.handle.user:
                    raise AccessError(f"{id} is another member's; only its author can change it.")
                return found
        raise NotFoundError(f"There is no fact or message {id!r:.60} in this scope.")


def look(handle: Handle) -> View:
    database, user, now = handle.database, handle.user, handle.now()
    # Taken before the store is read, or an entry could be dropped for being newer than the view.
    heard = {key: waiting.entries(database, key, user, now) for key in handle.mounts}
    seen = {key: database.glance(key, user) for key in spaces_that_decide(handle)}
    access = decide_access(handle, {key: glance.settings for key, glance in seen.items()})
    snapshots = snapshots_at(database, {key: seen[key].head for key in access.readable})

    def room(key: SpaceKey) -> list[waiting.Waiting]:
        index = snapshots[key].index
        return waiting.revise(database, key, user, heard[key], lambda e: e.as_of(index.get(e.id)))

    return View(handle, now, access, snapshots, {key: room(key) for key in snapshots})
