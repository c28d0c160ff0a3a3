"""Erases what has outlived the tenant's retention, and earlier versions whose time is up."""

from collections import defaultdict
from datetime import datetime, timedelta

from graphmem.model import Policy
from graphmem.state.change import Change, changing
from graphmem.state.snapshot import Snapshot, snapshot
from graphmem.store import schema
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey
from graphmem.writing.replay import bury
from graphmem.writing.storing import remove_messages

_NEXT_EXPIRY = "next version to expire"


def _cutoff(policy: Policy, now: datetime) -> datetime | None:
    return None if policy.retention_days is None else now - timedelta(days=policy.retention_days)


def _old_facts(found: Snapshot, cutoff: datetime) -> list[str]:
    """Neither stated nor confirmed since."""
    return [f.id for f in found.ledger.facts.values() if max(f.created_at, f.stated_at) < cutoff]


def _old_endings(found: Snapshot, cutoff: datetime) -> list[str]:
    """An ending is as old as its message, unless it has outlived that."""
    pairs = ((e, found.index.get(e.message)) for e in found.ledger.endings.values())
    return [e.id for e, said in pairs if (said.stored_at if said else e.stated_at) < cutoff]


def _next_expiry(database: Database, found: Snapshot) -> datetime | None:
    if found.head and _NEXT_EXPIRY not in found.derived:
        with database.read(found.key) as space:
            rows = space.rows(schema.versions, order=schema.versions.c.kept_until, limit=1)
        found.derived[_NEXT_EXPIRY] = rows[0]["kept_until"] if rows else None
    return found.derived.get(_NEXT_EXPIRY)


def is_due(database: Database, found: Snapshot, policy: Policy, now: datetime) -> bool:
    if (expiry := _next_expiry(database, found)) and expiry <= now:
        return True
    if not (cutoff := _cutoff(policy, now)):
        return False
    has_old_messages = found.index.oldest is not None and found.index.oldest < cutoff
    return has_old_messages or bool(_old_facts(found, cutoff) or _old_endings(found, cutoff))


def _erase_older(change: Change, cutoff: datetime) -> None:
    before, ledger = change.before, change.ledger
    old = {m.id: m for m in before.index.messages() if m.stored_at < cutoff}
    for id in (facts := _old_facts(before, cutoff)):
        ledger.remove(id)
    for id in _old_endings(before, cutoff):
        del ledger.endings[id]
    for id, sources in list(ledger.sources.items()):
        if (left := tuple(source for source in sources if source.message not in old)) != sources:
            ledger.sources[id] = left
    remove_messages(change, list(old))
    by_author: dict[str, dict[str, datetime]] = defaultdict(dict)
    for message in old.values():
        by_author[message.author][message.fingerprint] = change.now
    for author, fingerprints in by_author.items():
        bury(change.space, author, fingerprints)
    if facts or old:
        change.log("retention", facts, messages=len(old))


def enforce(database: Database, key: SpaceKey, policy: Policy, now: datetime) -> None:
    """Needs no model. The caller scrubs the file afterwards."""
    with database.read(key) as space:
        found = snapshot(database, space)
    if is_due(database, found, policy, now):
        with changing(database, key, "retention", now) as change:
            change.space.delete(schema.versions, schema.versions.c.kept_until <= now)
            if cutoff := _cutoff(policy, now):
                _erase_older(change, cutoff)
            change.note_erasure()
