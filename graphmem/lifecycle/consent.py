"""Recording consent, taking it back, and pausing."""

from dataclasses import replace
from functools import partial

from graphmem.errors import AccessError
from graphmem.lifecycle import erasure
from graphmem.lifecycle.withdrawal import erase_categories
from graphmem.model import Erasure, Receipt
from graphmem.state import waiting
from graphmem.state.access import CONSENT, PAUSED, read_access, read_policy
from graphmem.state.handle import Handle
from graphmem.state.snapshot import snapshot
from graphmem.state.view import look
from graphmem.store.scope import SpaceKey
from graphmem.writing.route import keep_waiting


def _record(handle: Handle, categories: frozenset[str], *, given: bool) -> None:
    policy = read_policy(handle.database, handle.home.tenant)
    chosen = categories.intersection(policy.categories) if given else categories
    if categories and not chosen:
        refused = ", ".join(sorted(categories))
        raise AccessError(f"The tenant's policy does not allow storing: {refused}.")
    with handle.database.write(handle.personal) as space:
        recorded = space.settings(handle.user).get(CONSENT, {})
        space.set(CONSENT, recorded | dict.fromkeys(chosen, given), handle.user)
        action = "grant" if given else "withdraw"
        space.log(handle.now(), handle.user, action, categories=sorted(chosen))


def grant(handle: Handle, categories: frozenset[str]) -> Receipt:
    """What waits in the user's other spaces is kept by the next call that may write there."""
    look(handle)  # Refuses a handle that has lost its access, before anything is recorded.
    _record(handle, categories, given=True)
    view = look(handle)
    kept = keep_waiting(view, handle.home)
    return replace(
        kept, id=None, needs_consent=look(handle).needs_consent(), status=view.access.status
    )


def _stop_waiting(handle: Handle, key: SpaceKey) -> None:
    """At once, and not only when a handle next looks at the space."""
    database, user = handle.database, handle.user
    heard = waiting.entries(database, key, user, handle.now())
    with database.read(key) as space:
        index = snapshot(database, space).index
    waiting.revise(database, key, user, heard, lambda entry: entry.as_of(index.get(entry.id)))


def withdraw(handle: Handle, categories: frozenset[str], *, dry_run: bool) -> Erasure:
    """Consent is the user's, so this reaches every space in which they have written."""
    if not dry_run:
        _record(handle, categories, given=False)
    plan, total = partial(erase_categories, categories=categories), Erasure(dry_run=dry_run)
    for key in handle.database.spaces_written_by(handle.home.tenant, handle.user):
        done = erasure.carry_out(handle, key, plan, "erase_category", dry_run=dry_run, strict=False)
        total.facts.extend(done.facts)
        total.messages.extend(done.messages)
        total.trimmed.extend(done.trimmed)
        total.stays.extend(done.stays)
        _stop_waiting(handle, key)
    return erasure.scrubbed(handle.database, total)


def set_paused(handle: Handle, paused: bool) -> None:
    with handle.database.write(handle.home) as space:
        read_access(handle, space)  # Only a member leaves a mark on a shared space.
        space.set(PAUSED, paused or None, handle.user)
        space.log(handle.now(), handle.user, "pause" if paused else "resume")
