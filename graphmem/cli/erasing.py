"""The verbs that erase. Each says what goes, what stays and for how long."""

from collections.abc import Sequence
from typing import Annotated

import typer

from graphmem.cli import inputs, output, showing
from graphmem.cli.control import Categories
from graphmem.cli.inputs import DryRun, FactId, Yes
from graphmem.cli.scope import Scope, listed
from graphmem.model import Erasure


def _gone(erasure: Erasure) -> list[str]:
    lines = [f"the fact {showing.fact_line(fact)}" for fact in erasure.facts]
    if erasure.messages:
        lines.append(output.count(len(erasure.messages), "whole message"))
    if erasure.trimmed:
        lines.append(f"some of the words of {output.count(len(erasure.trimmed), 'message')}")
    return lines


def report(scope: Scope, erasure: Erasure, also_gone: Sequence[str] = ()) -> None:
    if not erasure.complete:
        output.note(
            "Not complete: the words stay in the store's files, because another process is "
            "using them or the disk is full. When that is over, run `graphmem sleep`."
        )
    if scope.as_json:
        output.print_json(erasure)
        return
    output.say("Would erase:" if erasure.dry_run else "Erased:", "bold")
    for line in [*_gone(erasure), *also_gone] or ["nothing"]:
        output.say(f"  - {line}")
    output.say("Would stay:" if erasure.dry_run else "Stays:", "bold")
    for remnant in erasure.stays:
        output.say(f"  - {remnant.what}" + (f" ({remnant.id})" if remnant.id else ""))
        output.say(f"    Kept {remnant.until}.", "dim")
    if erasure.dry_run:
        output.say("This was a dry run. Nothing was erased.")


def delete(
    scope: Scope,
    id: Annotated[str, typer.Argument(metavar="ID", help="A fact's or a message's id.")],
    dry_run: DryRun = False,
) -> None:
    """Erase a fact with its repeats and echoes, or a message."""
    with scope.memory() as memory:
        report(scope, memory.delete(id, dry_run=dry_run))


def delete_conversation(
    scope: Scope,
    name: Annotated[str, typer.Argument(help="The conversation's name.")],
    keep_facts: Annotated[
        bool, typer.Option("--keep-facts", help="Keep the facts that were drawn from it.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Erase a conversation, and the facts stated only there."""
    with scope.memory() as memory:
        report(scope, memory.delete_conversation(name, facts=not keep_facts, dry_run=dry_run))


def redact(scope: Scope, id: FactId, dry_run: DryRun = False) -> None:
    """Erase the earlier versions of an edited fact."""
    with scope.memory() as memory:
        versions = memory.history(id).versions
        gone = [f"the earlier version {showing.quoted(version.text)}" for version in versions]
        report(scope, memory.redact(id, dry_run=dry_run), gone)


def reset(scope: Scope, yes: Yes = False, dry_run: DryRun = False) -> None:
    """Erase all that the user has in this space."""
    with scope.memory() as memory:
        if not (yes or dry_run):
            preview = memory.reset(dry_run=True)
            inputs.confirm_erasure(amount(len(preview.facts), len(preview.messages)))
        report(scope, memory.reset(dry_run=dry_run))


def withdraw(scope: Scope, categories: Categories, dry_run: DryRun = False) -> None:
    """Take consent back, and erase those categories everywhere."""
    with scope.memory() as memory:
        report(scope, memory.withdraw(listed(categories), dry_run=dry_run))


def amount(facts: int, messages: int) -> str:
    return f"{output.count(facts, 'fact')} and {output.count(messages, 'message')}"
