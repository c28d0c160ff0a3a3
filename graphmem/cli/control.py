"""Giving consent, and pausing."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from graphmem.cli import inputs, output, receipts
from graphmem.cli.scope import Scope, listed
from graphmem.model import Receipt

if TYPE_CHECKING:
    from graphmem import Memory

Categories = Annotated[
    list[str], typer.Argument(metavar="CATEGORY...", help="Such as health or religion, or all.")
]


def ask_consent(memory: "Memory", categories: Sequence[str]) -> list[str]:
    """The categories that the user allows. Without a terminal there is nobody to ask."""
    if not (categories and inputs.has_terminal()):
        return []
    decided = memory.export()["consent"]  # Whoever has withdrawn is not asked again.
    question = "This touches on {}. Store such things, now and from now on?"
    return [c for c in categories if c not in decided and inputs.agrees(question.format(c))]


def with_consent(
    memory: "Memory", receipt: Receipt, again: Callable[[], Receipt] | None = None
) -> Receipt:
    """Asks for what a write lacked. `grant` keeps what was waiting; other writes run `again`."""
    if not (granted := ask_consent(memory, receipt.needs_consent)):
        return receipt
    kept = memory.grant(granted)
    rest = again() if again else Receipt(facts=kept.facts, ended=kept.ended)
    return receipts.after_consent(receipt, rest, granted)


def grant(scope: Scope, categories: Categories) -> None:
    """Record consent to store sensitive categories."""
    with scope.memory(expect_store=False) as memory:
        receipt = memory.grant(listed(categories))
    recorded = f"Consent recorded: {', '.join(listed(categories))}."
    scope.answer(receipt, lambda _: output.say(recorded))
    if not scope.as_json:
        output.say("Anything that was withheld earlier has to be added again.", "dim")


def pause(scope: Scope) -> None:
    """Keep everything, but neither recall nor store."""
    with scope.memory() as memory:
        memory.pause()
    scope.answer({"paused": True}, lambda _: output.say("Paused, until `graphmem resume`."))


def resume(scope: Scope) -> None:
    """End a pause."""
    with scope.memory() as memory:
        memory.resume()
    scope.answer({"paused": False}, lambda _: output.say("Resumed."))
