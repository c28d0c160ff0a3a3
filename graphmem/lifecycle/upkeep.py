"""What must be in order before any call: retention, vectors, links, and words that waited."""

from graphmem.lifecycle import retention
from graphmem.state.change import changing
from graphmem.state.handle import Handle
from graphmem.state.snapshot import Snapshot
from graphmem.state.view import View, look
from graphmem.writing.linking import relink
from graphmem.writing.route import keep_waiting
from graphmem.writing.storing import use_embedder


def _refresh(view: View, found: Snapshot) -> bool:
    """Does the first thing that is due, and says whether there was one."""
    handle, policy = view.handle, view.access.policy
    if retention.is_due(handle.database, found, policy, view.now):
        retention.enforce(handle.database, found.key, policy, view.now)
        handle.database.scrub(in_passing=True)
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
