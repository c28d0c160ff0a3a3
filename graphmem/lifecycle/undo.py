"""Takes back the write that a receipt names, and leaves later writes standing."""

from datetime import UTC, datetime
from typing import Any

from graphmem.errors import InputError, NotFoundError
from graphmem.lifecycle.corrections import set_dismissed
from graphmem.lifecycle.editing import restore_version
from graphmem.lifecycle.eraser import Eraser
from graphmem.model import Receipt
from graphmem.state import arguments, waiting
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


def _refuse_if_edited_again(space: Space, edit: dict[str, Any]) -> None:
    columns = schema.events.c
    for row in space.rows(
        schema.events, columns.action == "edit", columns.position > edit["position"]
    ):
        if row["targets"][:1] == edit["targets"][:1] and "undo" in row["detail"]:
            raise InputError(f"The fact was edited again. Undo {row['id']} first, or edit it anew.")


def _drop_facts(eraser: Eraser, before: Ledger, undo: dict[str, Any]) -> None:
    """Those that only this write stands behind."""
    ledger, created = eraser.ledger, {*undo["created"], *undo.get("waiting", ())}
    for fact in eraser.own_facts():
        sources = ledger.sources.get(fact.id, ())
        had_only_these = before.sources.get(fact.id) and fact.id not in undo["sourceless"]
        is_told_since = {s.message for s in sources}.difference(undo["sources"].get(fact.id, ()))
        if fact.id in created and not is_told_since:
            eraser.drop_facts([fact.id])
            # These are older messages that the write filled in. An edit puts its own words back.
            for source in () if "version" in undo else sources:
                eraser.replace_words(source, waiting.WITHHELD)
        elif fact.id in created and fact.origin == "stated":  # It was also said in a message.
            ledger.change(fact.id, origin="rules", text=sources[-1].text)
        elif had_only_these and not sources and fact.origin != "stated":
            eraser.drop_facts([fact.id])


def _take_back(handle: Handle, change: Change, id: str, undo: dict[str, Any]) -> None:
    ledger, before = change.ledger, change.before.ledger
    eraser = Eraser(change.space, ledger, change.before.index, handle.user, handle.atlas)
    written = [message.id for message in eraser.messages.values() if message.receipt == id]
    eraser.drop_messages(written, keep_endings=False)
    _drop_facts(eraser, before, undo)
    for ending in undo["endings"]:
        ledger.endings.pop(ending, None)
    _revert(ledger, undo["changed"])
    gone = {*before.facts, *before.endings} - {*ledger.facts, *ledger.endings}
    for fact in eraser.own_facts():
        if fact.ended_by in gone:
            ledger.change(fact.id, status="current", ended_by=None, valid_until=None)
    if "version" in undo:
        restore_version(handle, change, undo["version"])
    elif written or gone or any(f.text != before.facts[f.id].text for f in change.changed()):
        eraser.commit(change, None)
    if "alert" in undo:
        set_dismissed(change.space, handle.user, undo["alert"], dismissed=False)
    waiting.discard(handle.database, change.space.key, handle.user, written)


def undo(view: View, id: object) -> Receipt:
    """`.facts` are those put back as they were, and `.ended` those that are gone."""
    handle = view.handle
    if not isinstance(id, str):
        raise InputError(
            f"undo takes a receipt's id, not {id!r:.40}. A write that changed nothing has none."
        )
    arguments.name(id, "The receipt's id")
    keys = []
    for key in (key for key in view.snapshots if handle.mounts[key]):
        with handle.database.read(key) as space:
            keys += [key] if _event(space, id, handle.user) else []
    if not keys:
        raise NotFoundError(f"There is no receipt {id!r:.60} in this scope.")
    with changing(handle.database, keys[0], handle.user, view.now) as change:
        event = _event(change.space, id, handle.user) or {}
        if (detail := event["detail"]).get("undone"):
            return Receipt()
        if "undo" not in detail:
            raise InputError(f"{id} is not the receipt of a write that can be undone.")
        if event["action"] == "edit":
            _refuse_if_edited_again(change.space, event)
        _take_back(handle, change, id, detail["undo"])
        change.space.update(schema.events, schema.events.c.id == id, detail={"undone": True})
        before, changed = change.before.ledger, change.changed()
        gone = [fact for fact in before.facts.values() if fact.id not in change.ledger.facts]
        change.log("undo", [id, *(fact.id for fact in (*changed, *gone))])
        facts = present_all(changed, change.ledger, change.space, handle, view.now)
        ended = present_all(gone, before, change.space, handle, view.now)
    handle.database.scrub()
    return Receipt(facts=facts, ended=ended)
