"""`facts`, `log` and `history`."""

from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from graphmem.cli import events, output, showing
from graphmem.cli.inputs import FactId
from graphmem.cli.scope import Scope
from graphmem.errors import NotFoundError
from graphmem.model import Fact, History

if TYPE_CHECKING:
    from graphmem import Memory


def _finder(memory: "Memory") -> events.FindFact:
    """The log holds no words, so they come from the facts that still exist."""
    current = {fact.id: fact for fact in memory.facts()}

    @cache
    def find(id: str) -> Fact | None:
        try:
            return current.get(id) or memory.history(id).fact
        except NotFoundError:
            return None

    return find


def _show_facts(found: list[Fact]) -> None:
    for fact in found:
        showing.fact_entry(fact)
        output.say()
    unconfirmed = sum(fact.status == "unconfirmed" for fact in found)
    total = output.count(len(found), "fact")
    output.say(f"{total}, {unconfirmed:,} unconfirmed." if unconfirmed else f"{total}.")


def facts(scope: Scope) -> None:
    """List every current fact, and where it came from."""
    with scope.memory() as memory:
        scope.answer(memory.facts(), _show_facts)


def log(
    scope: Scope,
    last: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the latest entries.")
    ] = None,
) -> None:
    """Show what was stored, used, retired and erased, and why."""
    with scope.memory() as memory:
        found = memory.log()[-(last or 0) :]
        scope.answer(found, lambda _: events.show(found, _finder(memory)))
    if not (found or scope.as_json):
        output.say("Nothing has happened yet.")


def _show_history(found: History, find: events.FindFact) -> None:
    showing.fact_entry(found.fact)
    for version in found.versions:
        output.say(
            f"Until {version.replaced_at:%Y-%m-%d} it read {showing.quoted(version.text)} "
            f"(kept until {version.kept_until:%Y-%m-%d})."
        )
    for fact in found.related:
        output.say(f"Related, {fact.status}: {showing.fact_line(fact)}")
    output.say()
    events.show(found.events, find, with_facts=False)


def history(scope: Scope, id: FactId) -> None:
    """Show all that happened to one fact, current or not."""
    with scope.memory() as memory:
        scope.answer(memory.history(id), lambda found: _show_history(found, _finder(memory)))
