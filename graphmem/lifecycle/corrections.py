"""The small corrections: pin, unpin, confirm, end and dismiss."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from graphmem.errors import InputError, NotFoundError
from graphmem.model import Receipt
from graphmem.state import standing
from graphmem.state.access import DISMISSED
from graphmem.state.change import changing
from graphmem.state.view import View
from graphmem.store.records import FactRecord
from graphmem.store.space import Space
from graphmem.writing.receipts import receipt

_CURRENT = {"status": "current", "ended_by": None, "valid_until": None}


def _pin(fact: FactRecord, now: datetime) -> dict[str, Any]:
    return {"pinned": True, **(_CURRENT if fact.ended_by == standing.FADED else {})}


def _confirm(fact: FactRecord, now: datetime) -> dict[str, Any]:
    """It holds today, whatever was guessed or said before."""
    values: dict[str, Any] = {**_CURRENT, "doubted": False, "stated_at": now}
    if fact.due and fact.due < now:
        # A guessed length starts again; it is asked about again when that has passed.
        length = fact.due - fact.stated_at
        values |= {"due": now + abs(length) if fact.lapses else None, "lapses": None}
    return values


def _end(fact: FactRecord, now: datetime) -> dict[str, Any]:
    is_over = fact.status != "current" and fact.ended_by != standing.FADED
    return {} if is_over else {"status": "ended", "ended_by": "user", "valid_until": now}


_CORRECTIONS: dict[str, Callable[[FactRecord, datetime], dict[str, Any]]] = {
    "pin": _pin,
    "unpin": lambda fact, now: {"pinned": False},
    "confirm": _confirm,
    "end": _end,
}


def correct(view: View, action: str, id: str) -> Receipt:
    handle, key = view.handle, view.locate(id, to_change=True).key
    if view.access.status != "ok":
        return Receipt(status=view.access.status)
    with changing(handle.database, key, handle.user, view.now) as change:
        if id not in change.ledger.facts:
            raise NotFoundError(f"{id} is not a fact, and {action} works on facts only.")
        change.ledger.change(id, **_CORRECTIONS[action](change.ledger.facts[id], view.now))
        return receipt(handle, change, action, [id])


def set_dismissed(space: Space, user: str, alert_id: str, *, dismissed: bool) -> None:
    others = [id for id in space.settings(user).get(DISMISSED, ()) if id != alert_id]
    space.set(DISMISSED, [*others, *[alert_id] * dismissed] or None, user)


def dismiss(view: View, alert_id: object) -> Receipt:
    """Kept in the handle's own space, so that it works on facts that are mounted read-only too."""
    if not isinstance(alert_id, str) or not (
        parts := re.fullmatch(r"a_(\w+)_[0-9a-f]{8}", alert_id)
    ):
        raise InputError(f"{alert_id!r:.60} is not the id of an alert, which starts with 'a_'.")
    handle, fact = view.handle, f"f_{parts[1]}"
    if not any(
        f.id == fact for key in view.snapshots for entry in view.waiting(key) for f in entry.facts
    ):
        view.locate(fact, to_change=False)
    if view.access.status != "ok":
        return Receipt(status=view.access.status)
    with changing(handle.database, handle.home, handle.user, view.now) as change:
        set_dismissed(change.space, handle.user, alert_id, dismissed=True)
        return Receipt(id=change.sign("dismiss", [alert_id, fact], alert=alert_id))
