"""Signs a change, and tells the caller what it did."""

from collections.abc import Iterable
from typing import Any

from graphmem.model import Receipt
from graphmem.state.change import Change, reinforce
from graphmem.state.handle import Handle
from graphmem.state.presenting import present_all
from graphmem.writing.reconcile import Reconciler


def receipt(
    handle: Handle,
    change: Change,
    action: str,
    targets: Iterable[str] = (),
    told: Reconciler | None = None,
    /,
    **undo: Any,
) -> Receipt:
    """`.facts` are those that hold after the change, and `.ended` those that it retired."""
    targets, old = list(targets), change.before.ledger.facts
    change.sign(action, targets, **undo)
    if told:
        reinforce(change.space, told.restated, change.user, change.now, "restated")
    doubted = (
        f.id for f in change.changed() if f.doubted and not (f.id in old and old[f.id].doubted)
    )
    ids = dict.fromkeys([*targets, *(told.learned if told else ()), *doubted])
    facts = [
        fact for id in ids if (fact := change.ledger.facts.get(id)) and fact.status == "current"
    ]
    return Receipt(
        id=change.id,
        facts=present_all(facts, change.ledger, change.space, handle, change.now),
        ended=present_all(change.retired(), change.ledger, change.space, handle, change.now),
        erasable=list(told.erasable) if told else [],
    )
