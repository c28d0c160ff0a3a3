"""Takes back the write that a receipt names, and leaves later writes standing."""

from datetime import UTC, datetime
from typing import Any

from graphmem.errors import InputError, NotFoundError
from graphmem.lifecycle.corrections import set_dismissed
from graphmem.lifecycle.editing import read_edit, reword
from graphmem.lifecycle.eraser import Eraser
from graphmem.model import Receipt
from graphmem.state import waiting
from graphmem.state.change import UNDOABLE_TIMES, Change, changing, plain
from graphmem.state.handle import Handle
from graphmem.state.presenting import present_all
from graphmem.state.view import View
from graphmem.store import schema
from graphmem.store.ledger import Ledger
from graphmem.store.space import Space


def _event(space: Space, id: str, user: str) -> dict[str, Any] | None:
    rows = space.rows(schema.events, schema.events.c.id == id, schema.events.c.actor == user)
    return dict(rows[0]) if rows else None


def _revert(ledger: Ledger, changed: dict[str, dict[str, list[Any]]]) -> None:
    """A field that has been changed again since is left as it is."""
    for id in changed.keys() & ledger.facts.keys():
        for name, (old, new) in changed[id].items():
            if plain(getattr(ledger.facts[id], name)) == new:
                is_time = name in UNDOABLE_TIMES and old is not None
                ledger.change(id, **{name: datetime.fromtimestamp(old, UTC) if is_time else old})


def _restore_version(handle: Handle, change: Change, id: str) -> None:
    columns = schema.versions.c
    rows = change.space.rows(schema.versions, columns.id == id, columns.kept_until > change.now)
    if not rows:
        raise NotFoundError("The words from before that edit are no longer kept.")
    fact = change.ledger.facts[rows[0]["fact"]]
    reword(handle, change, fact, read_edit(handle, fact, rows[0]["text"])[0])
    change.space.delete(schema.versions, columns.id == id)


def _take_back(handle: Handle, change: Change, id: str, undo: dict[str, Any]) -> None:
    ledger, before = change.ledger, change.before.ledger
    eraser = Eraser(ledger, change.before.index, handle.user, handle.atlas)
    eraser.drop_messages(
        [m.id for m in eraser.messages.values() if m.receipt == id], keep_endings=False
    )
    is_edit = "version" in undo
    for fact in eraser.own_facts():
        is_left_bare = (
            before.sources.get(fact.id)
            and fact.id not in undo["changed"]
            and fact.origin != "stated"
        )
        is_own = fact.id in undo["created"]
        if (is_own and is_edit) or ((is_own or is_left_bare) and not ledger.sources.get(fact.id)):
            eraser.drop_facts([fact.id])
    _revert(ledger, undo["changed"])
    gone = (before.facts.keys() - ledger.facts.keys()) | (
        before.endings.keys() - ledger.endings.keys()
    )
    for fact in eraser.own_facts():
        if fact.ended_by in gone:
            ledger.change(fact.id, status="current", ended_by=None, valid_until=None)
    if is_edit:
        _restore_version(handle, change, undo["version"])
    else:
        eraser.commit(change, None)
    if "alert" in undo:
        set_dismissed(change.space, handle.user, undo["alert"], dismissed=False)
    waiting.discard(handle.database, change.space.key, handle.user, eraser.removed)


def undo(view: View, id: object) -> Receipt:
    """`.facts` are those put back as they were, and `.ended` those that are gone."""
    handle = view.handle
    if not isinstance(id, str):
        raise InputError(
            f"undo takes a receipt's id, not {id!r:.40}. A write that changed nothing has none."
        )
    with handle.database.read(handle.home) as space:
        keys = [
            k
            for k in view.snapshots
            if handle.mounts[k] and _event(space.sibling(k), id, handle.user)
        ]
    if not keys:
        raise NotFoundError(f"There is no receipt {id!r:.60} in this scope.")
    with changing(handle.database, keys[0], handle.user, view.now) as change:
        detail = (_event(change.space, id, handle.user) or {})["detail"]
        if detail.get("undone"):
            return Receipt()
        if "undo" not in detail:
            raise InputError(f"{id} is not the receipt of a write that can be undone.")
        _take_back(handle, change, id, detail["undo"])
        change.space.update(schema.events, schema.events.c.id == id, detail={"undone": True})
        before, changed = change.before.ledger, change.changed()
        gone = [fact for fact in before.facts.values() if fact.id not in change.ledger.facts]
        change.log("undo", [id, *(fact.id for fact in (*changed, *gone))])
        facts = present_all(changed, change.ledger, change.space, handle, view.now)
        ended = present_all(gone, before, change.space, handle, view.now)
    handle.database.scrub()
    return Receipt(facts=facts, ended=ended)
