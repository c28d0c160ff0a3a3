"""What must be in order before any call: retention, vectors, links, and words that waited."""

from datetime import datetime, timedelta

from graphmem.state.change import changing
from graphmem.state.handle import Handle
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View, look
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey
from graphmem.writing.linking import relink
from graphmem.writing.route import keep_waiting
from graphmem.writing.storing import remove_messages, use_embedder


def is_overdue(found: Snapshot, cutoff: datetime) -> bool:
    oldest = found.index.oldest
    stated = (max(fact.created_at, fact.stated_at) for fact in found.ledger.facts.values())
    return (oldest is not None and oldest < cutoff) or any(time < cutoff for time in stated)


def enforce_retention(database: Database, key: SpaceKey, cutoff: datetime, now: datetime) -> None:
    """Erases messages stored before the cutoff, and facts not stated or confirmed since."""
    with changing(database, key, "retention", now) as change:
        ledger = change.ledger
        old = {
            message.id for message in change.before.index.messages() if message.stored_at < cutoff
        }
        facts = [f.id for f in ledger.facts.values() if max(f.created_at, f.stated_at) < cutoff]
        for id in facts:
            ledger.remove(id)
        for id, sources in list(ledger.sources.items()):
            if any(source.message in old for source in sources):
                ledger.sources[id] = tuple(
                    source for source in sources if source.message not in old
                )
        ledger.endings = {
            id: ending for id, ending in ledger.endings.items() if ending.message not in old
        }
        remove_messages(change, list(old))
        change.rewritten = True
        change.log("retention", facts, messages=len(old))
    database.scrub()


def _refresh(view: View, found: Snapshot) -> bool:
    """Does the first thing that is due, and says whether there was one."""
    handle, days = view.handle, view.access.policy.retention_days
    if days is not None and is_overdue(found, cutoff := view.now - timedelta(days=days)):
        enforce_retention(handle.database, found.key, cutoff, view.now)
        return True
    if view.access.status != "ok" or not found.head:
        return False
    if found.head.embedder not in ("", handle.embedder.name):
        with changing(handle.database, found.key, handle.user, view.now) as change:
            use_embedder(change, handle.embedder)
        return True
    return relink(view, found.key) or (
        handle.mounts[found.key] and keep_waiting(view, found.key).stored > 0
    )


def current_view(handle: Handle) -> View:
    view = look(handle)
    while any(_refresh(view, found) for found in view.snapshots.values()):
        view = look(handle)
    return view
