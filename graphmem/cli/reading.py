"""`recall`, `check` and `search`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from graphmem.cli import inputs, output, showing
from graphmem.cli.scope import Scope
from graphmem.errors import InputError
from graphmem.model import Recall

_NOT_LOOKED = "nothing was looked up"


def _note_withheld(categories: Sequence[str]) -> None:
    if categories:
        output.note(
            f"Something about {', '.join(categories)} was not stored for lack of consent, and may "
            f"matter here. Add it again with --consent {','.join(categories)}."
        )


def _show_recall(found: Recall) -> None:
    showing.alerts(found.alerts)
    sections = {"About the user": ("profile",), "Possibly relevant": ("bridge", "search")}
    for heading, layers in sections.items():
        if items := [item for item in found.items if item.via in layers]:
            output.say(f"\n{heading}", "bold")
            showing.items(items)
    if found.omitted:
        output.say(f"\n{len(found.omitted):,} more did not fit the budget.", "dim")


def recall(
    scope: Scope,
    words: inputs.Words = None,
    budget: Annotated[
        int, typer.Option(metavar="TOKENS", help="The most that the prompt's text may take.")
    ] = 1000,
    prompt: Annotated[
        bool, typer.Option("--prompt", help="Print only the text that an agent would be given.")
    ] = False,
) -> None:
    """Show what an agent should know before it answers a request."""
    if prompt and scope.as_json:
        raise InputError("Give --prompt or --json. The JSON holds the prompt's text as 'text'.")
    request = inputs.text(words)
    with scope.memory() as memory:
        found = memory.recall(request, budget=budget)
    looked = showing.was_active(found.status, _NOT_LOOKED)
    _note_withheld(found.needs_consent)
    showing.llm_use(found.llm)
    if prompt:
        output.write(found.text and f"{output.inert(found.text)}\n")
    elif looked or scope.as_json:
        scope.answer(found, _show_recall)


def check(scope: Scope, words: inputs.Words = None) -> None:
    """Show the alerts that a draft answer would raise."""
    draft = inputs.text(words)
    with scope.memory() as memory:
        found = memory.check(draft)
    _note_withheld(found.needs_consent)
    if showing.was_active(found.status, _NOT_LOOKED) or scope.as_json:
        scope.answer(found, lambda _: showing.alerts(found.alerts))


def search(
    scope: Scope,
    words: inputs.Words = None,
    k: Annotated[int, typer.Option("--limit", "-k", min=1, help="The most results.")] = 10,
) -> None:
    """Search messages and facts by keyword and meaning."""
    query = inputs.text(words)
    with scope.memory() as memory:
        found = memory.search(query, k=k)
        # An empty list does not tell "nothing found" from "did not look"; a check does.
        looked = bool(found) or showing.was_active(memory.check(query).status, _NOT_LOOKED)
    scope.answer(found, showing.items)
    if looked and not found and not scope.as_json:
        output.say("Nothing was found.")
