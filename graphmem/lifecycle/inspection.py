"""Listing facts, the log, and one fact's history; and noting what a recall used."""

from collections.abc import Iterable
from dataclasses import replace

from graphmem.errors import NotFoundError
from graphmem.model import Event, Fact, History, Recall, Version
from graphmem.state import standing
from graphmem.state.change import reinforce
from graphmem.state.presenting import present_all
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.space import Row, Space

# By action, since a member may well be called "admin".
_NO_MEMBERS = ("add_member", "remove_member", "erase_user", "retention")


def facts(view: View) -> list[Fact]:
    found: list[Fact] = []
    for key, snapshot in view.snapshots.items():
        current = (f for f in snapshot.ledger.facts.values() if standing.holds(f, view.now))
        with view.handle.database.read(key) as space:
            found += present_all(current, snapshot.ledger, space, view.handle, view.now)
    return sorted(found, key=lambda fact: (fact.created_at, fact.valid_from, fact.text))


def _event(row: Row) -> Event:
    detail = {name: value for name, value in row["detail"].items() if name != "undo"}
    return Event(row["id"], row["at"], row["actor"], row["action"], tuple(row["targets"]), detail)


def events(space: Space, user: str, about: str | None = None) -> list[Event]:
    """In a shared space, what another member recalled or changed is their own affair."""
    order = schema.events.c.position
    rows = space.events_about(about) if about else space.rows(schema.events, order=order)
    if space.key.kind == "shared":
        rows = [row for row in rows if row["actor"] == user and row["action"] not in _NO_MEMBERS]
    return list(map(_event, rows))


def log(view: View) -> list[Event]:
    with view.handle.database.read(view.handle.home) as space:
        return events(space, view.handle.user)


def history(view: View, id: str) -> History:
    handle, snapshot = view.handle, view.locate(id, to_change=False)
    ledger = snapshot.ledger
    if not (fact := ledger.facts.get(id)):
        raise NotFoundError(f"{id} is a message, and only facts have a history.")
    related = (f for f in ledger.facts.values() if f.ended_by == id or f.id == fact.ended_by)
    columns = schema.versions.c
    with handle.database.read(snapshot.key) as space:
        own, *others = present_all([fact, *related], ledger, space, handle, view.now)
        happened = events(space, handle.user, id)
        rows = space.rows(
            schema.versions, columns.fact == id, columns.kept_until > view.now, order=columns.at
        )
    versions = [Version(row["text"], row["at"], row["kept_until"]) for row in rows]
    return History(own, others, happened, versions if fact.author == handle.user else [])


def traced(view: View, recall: Recall, used: Iterable[str]) -> Recall:
    """Logs which memories a recall returned, but not the request, and strengthens those it used.

    None of this is a memory, so the call does not wait for it to reach the disk.
    """
    handle, used, now = view.handle, list(used), view.now
    ids = dict.fromkeys(
        [*(item.id for item in recall.items), *(alert.fact.id for alert in recall.alerts)]
    )
    facts = {
        key: [id for id in used if id in found.ledger.facts]
        for key, found in view.snapshots.items()
        if handle.mounts[key]
    }
    with handle.database.write(handle.home, durable=False) as space:
        id = space.log(now, handle.user, "recall", ids, alerts=[a.id for a in recall.alerts])
        reinforce(space, facts.pop(handle.home), handle.user, now, "recalled")
    for key in (key for key in facts if facts[key]):
        with handle.database.write(key, durable=False) as space:
            reinforce(space, facts[key], handle.user, now, "recalled")
    return replace(recall, id=id)
