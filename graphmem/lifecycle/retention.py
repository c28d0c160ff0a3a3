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

_NEXT_EXPIRY, _OLDEST = "next version to expire", "oldest that retention covers"


def _cutoff(policy: Policy, now: datetime) -> datetime | None:
    return None if policy.retention_days is None else now - timedelta(days=policy.retention_days)


def _fact_ages(found: Snapshot) -> dict[str, datetime]:
    """When each was last stated or confirmed."""
    return {f.id: max(f.created_at, f.stated_at) for f in found.ledger.facts.values()}


def _ending_ages(found: Snapshot) -> dict[str, datetime]:
    """An ending is as old as its message, unless it has outlived that."""
    pairs = ((e, found.index.get(e.message)) for e in found.ledger.endings.values())
    return {e.id: said.stored_at if said else e.stated_at for e, said in pairs}


def _before(cutoff: datetime, ages: dict[str, datetime]) -> list[str]:
    return [id for id, time in ages.items() if time < cutoff]


def _next_expiry(database: Database, found: Snapshot) -> datetime | None:
    """Whatever adds a version also rewrites, and so clears the memo."""
    if found.head and _NEXT_EXPIRY not in found.memo:
        with database.read(found.key) as space:
            rows = space.rows(schema.versions, order=schema.versions.c.kept_until, limit=1)
        found.memo[_NEXT_EXPIRY] = rows[0]["kept_until"] if rows else None
    return found.memo.get(_NEXT_EXPIRY)


def _oldest(found: Snapshot) -> datetime | None:
    if _OLDEST not in found.derived:
        ages = *_fact_ages(found).values(), *_ending_ages(found).values(), found.index.oldest
        found.derived[_OLDEST] = min(filter(None, ages), default=None)
    return found.derived.get(_OLDEST)


def is_due(database: Database, found: Snapshot, policy: Policy, now: datetime) -> bool:
    if (expiry := _next_expiry(database, found)) and expiry <= now:
        return True
    cutoff = _cutoff(policy, now)
    return bool(cutoff and (oldest := _oldest(found)) and oldest < cutoff)


def _erase_older(change: Change, cutoff: datetime) -> None:
    before, ledger = change.before, change.ledger
    old = {m.id: m for m in before.index.messages() if m.stored_at < cutoff}
    for id in (facts := _before(cutoff, _fact_ages(before))):
        ledger.remove(id)
    for id in _before(cutoff, _ending_ages(before)):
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
