"""`import`: whole transcripts, and other products' exports."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from graphmem.cli import output, receipts
from graphmem.cli.control import ask_consent
from graphmem.cli.scope import Scope
from graphmem.model import Receipt

if TYPE_CHECKING:
    from graphmem import Memory
    from graphmem.importing.transcripts import Conversation


def add_all(memory: "Memory", conversations: Sequence["Conversation"]) -> list[Receipt]:
    """One receipt for each conversation."""
    # The map loads before the bar starts, since a first run shows a bar of its own.
    memory.check("graphmem")
    console = output.console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        tracked: Iterable[Conversation] = bar.track(conversations, description="Remembering")
        return [memory.add(one.messages, conversation=one.name) for one in tracked]


def import_(
    scope: Scope,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="JSON or JSON Lines transcripts, an export from ChatGPT or Claude "
            "(the zip, its folder or conversations.json), or the output of mem0's get_all.",
        ),
    ],
    from_user: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Whose memories to take, if mem0 gave several users'."),
    ] = None,
) -> None:
    """Remember transcripts and exports. Importing twice stores nothing twice."""
    from graphmem.importing.transcripts import read_transcript

    conversations = [one for file in files for one in read_transcript(file, user=from_user)]
    with scope.memory(expect_store=False) as memory:
        each = add_all(memory, conversations)
        total = receipts.combined(each)
        if granted := ask_consent(memory, total.needs_consent):
            kept = memory.grant(granted)
            # Only so much can wait for consent in memory. A replay fills in the rest.
            lacking = [c for c, one in zip(conversations, each, strict=True) if one.needs_consent]
            kept = Receipt(facts=kept.facts, ended=kept.ended)
            rest = receipts.combined([kept, *add_all(memory, lacking)])
            total = receipts.after_consent(total, rest, granted)
    read = sum(len(one.messages) for one in conversations)
    was_active = receipts.caveats(total)
    if scope.as_json:
        counts = {"conversations": len(conversations), "messages": read}
        ids = [one.id for one in each if one.id]
        output.print_json({**counts, **total.to_dict(), "receipts": ids})
    elif was_active:
        output.say(
            f"Read {output.count(read, 'message')} in "
            f"{output.count(len(conversations), 'conversation')}, and stored {total.stored:,}."
        )
        if total.facts:
            output.say(f"Learned {output.count(len(total.facts), 'fact')}: see `graphmem facts`.")
        if total.ended:
            output.say(f"Retired {output.count(len(total.ended), 'fact')}: see `graphmem log`.")
