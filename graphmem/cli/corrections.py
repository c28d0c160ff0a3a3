"""The verbs that change what is known without erasing it."""

from functools import partial
from typing import Annotated

import typer

from graphmem.cli import inputs, receipts
from graphmem.cli.control import with_consent
from graphmem.cli.inputs import FactId
from graphmem.cli.scope import Scope


def edit(scope: Scope, id: FactId, words: inputs.Words = None) -> None:
    """Give a fact new words."""
    text = inputs.text(words)
    with scope.memory() as memory:
        write = partial(memory.edit, id, text)
        receipt = with_consent(memory, write(), again=write)
    receipts.report(scope, receipt, facts="Now")


def pin(scope: Scope, id: FactId) -> None:
    """Keep a fact in the profile, and from fading."""
    with scope.memory() as memory:
        receipts.report(scope, memory.pin(id), facts="Pinned")


def unpin(scope: Scope, id: FactId) -> None:
    """Take a fact's pin away."""
    with scope.memory() as memory:
        receipts.report(scope, memory.unpin(id), facts="Unpinned")


def confirm(scope: Scope, id: FactId) -> None:
    """Say that a fact holds today, even one that had ended."""
    with scope.memory() as memory:
        receipts.report(scope, memory.confirm(id), facts="Confirmed")


def end(scope: Scope, id: FactId) -> None:
    """Say that a fact no longer holds. It stays in the history."""
    with scope.memory() as memory:
        receipts.report(scope, memory.end(id))


def dismiss(
    scope: Scope,
    id: Annotated[str, typer.Argument(metavar="ALERT", help="An id from `recall` or `check`.")],
) -> None:
    """Silence an alert that is wrong for this user."""
    with scope.memory() as memory:
        receipts.report(scope, memory.dismiss(id), "Dismissed. The fact's other alerts go on.")


def undo(
    scope: Scope,
    id: Annotated[str, typer.Argument(metavar="RECEIPT", help="An id from a write or `log`.")],
) -> None:
    """Take back a write."""
    with scope.memory() as memory:
        receipts.report(scope, memory.undo(id), "Undone.", facts="Put back", ended="Removed")


def sleep(scope: Scope) -> None:
    """Merge duplicates, settle contradictions and retire what has faded."""
    with scope.memory() as memory:
        receipts.report(scope, memory.sleep(), facts="Kept")
