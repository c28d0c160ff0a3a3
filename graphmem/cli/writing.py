"""`add` and `remember`."""

from datetime import datetime
from typing import Annotated

import typer

from graphmem.cli import inputs, output, receipts
from graphmem.cli.control import with_consent
from graphmem.cli.scope import Scope
from graphmem.errors import InputError

_ROLES = ("user", "assistant", "tool")


def _time(given: str | None, option: str) -> datetime | None:
    from graphmem.importing.transcripts import read_date

    return None if given is None else read_date(given, option)


def add(
    scope: Scope,
    words: inputs.Words = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="NAME", help="The conversation that it belongs to.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it was said. By default now.")
    ] = None,
    role: Annotated[str, typer.Option(help="Who said it: user, assistant or tool.")] = "user",
    metadata: Annotated[
        str | None, typer.Option(metavar="JSON", help="An object to keep with the message.")
    ] = None,
) -> None:
    """Store a message, and learn the facts in it."""
    if role.lower() not in _ROLES:
        raise InputError(f"--role is user, assistant or tool, not {role!r}.")
    message, time = {"role": role, "content": inputs.text(words)}, _time(at, "--at")
    extra = None if metadata is None else inputs.json_object(metadata, "--metadata")
    with scope.memory(expect_store=False) as memory:
        receipt = memory.add(message, conversation=conversation, at=time, metadata=extra)
        receipt = with_consent(memory, receipt)
    summary = f"Stored {output.count(receipt.stored, 'message')}."
    if receipt.withheld:
        summary = summary.replace(".", ", without the withheld words.")
    receipts.report(scope, receipt, summary if receipt.stored else "Nothing new was stored.")


def remember(
    scope: Scope,
    relation: Annotated[str, typer.Argument(help="Such as takes, allergic_to, keeps or has.")],
    concept: Annotated[str, typer.Argument(help="Such as warfarin, peanut or cat.")],
    subject: Annotated[
        str | None, typer.Option(metavar="WHO", help='Whose fact it is, such as "my son".')
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="When it ends.")] = None,
) -> None:
    """State a fact outright: remember allergic_to peanut."""
    end = _time(until, "--until")
    with scope.memory(expect_store=False) as memory:
        receipt = with_consent(
            memory, memory.remember(relation, concept, subject=subject, until=end)
        )
    receipts.report(scope, receipt)
