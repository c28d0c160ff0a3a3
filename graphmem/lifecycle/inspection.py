"""Listing facts, the log, and one fact's history; and noting what a recall used."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import RowMapping, Text, cast

from graphmem.errors import NotFoundError
from graphmem.model import Event, Fact, History, Recall, Version
from graphmem.state import standing
from graphmem.state.change import reinforce
from graphmem.state.presenting import present_all
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.space import Space, Where

# By action, since a member may well be called "admin".
_NO_MEMBERS = ("add_member", "remove_member", "erase_user", "retention")


def facts(view: View) -> list[Fact]:
    found: list[Fact] = []
    with view.handle.database.read(view.handle.home) as space:
        for key, snapshot in view.snapshots.items():
            current = (
                fact for fact in snapshot.ledger.facts.values() if standing.holds(fact, view.now)
            )
            found += present_all(
                current, snapshot.ledger, space.sibling(key), view.handle, view.now
            )
    return sorted(found, key=lambda fact: (fact.created_at, fact.valid_from, fact.text))


def _event(row: RowMapping) -> Event:
    detail = {name: value for name, value in row["detail"].items() if name != "undo"}
    return Event(row["id"], row["at"], row["actor"], row["action"], tuple(row["targets"]), detail)


def events(space: Space, user: str, *where: Where) -> list[Event]:
    """In a shared space, what another member recalled or changed is their own affair."""
    if space.key.kind == "shared":
        columns = schema.events.c
        where = (*where, columns.actor == user, columns.action.not_in(_NO_MEMBERS))
    return list(map(_event, space.rows(schema.events, *where, order=schema.events.c.position)))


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
        happened = events(
            space, handle.user, cast(schema.events.c.targets, Text).contains(id, autoescape=True)
        )
        rows = space.rows(
            schema.versions, columns.fact == id, columns.kept_until > view.now, order=columns.at
        )
    versions = [Version(row["text"], row["at"], row["kept_until"]) for row in rows]
    return History(own, others, happened, versions if fact.author == handle.user else [])


def traced(view: View, recall: Recall, used: Iterable[str]) -> Recall:
    """Logs which memories a recall returned, but not the request, and strengthens those it used."""
    handle, used = view.handle, list(used)
    ids = dict.fromkeys(
        [*(item.id for item in recall.items), *(alert.fact.id for alert in recall.alerts)]
    )
    with handle.database.write(handle.home) as space:
        id = space.log(
            view.now, handle.user, "recall", ids, alerts=[alert.id for alert in recall.alerts]
        )
        for key in (key for key in view.snapshots if handle.mounts[key] and used):
            reinforce(space.sibling(key), used, handle.user, view.now, "recalled")
    return replace(recall, id=id)
