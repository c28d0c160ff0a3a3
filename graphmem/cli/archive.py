"""`export` and `restore`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import inputs, output, receipts, saving
from graphmem.cli.control import with_consent
from graphmem.cli.scope import Scope
from graphmem.errors import InputError


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"


def export(
    scope: Scope,
    file: saving.File = saving.STANDARD,
    format: Annotated[
        Format | None, typer.Option(help="By default markdown for a .md file, and else json.")
    ] = None,
) -> None:
    """Write out all that the user has in this space."""
    is_page = file.suffix.lower() in (".md", ".markdown")
    format = format or (Format.MARKDOWN if is_page else Format.JSON)
    with scope.memory() as memory:
        if format is Format.JSON:
            document = output.json_text(memory.export())
        else:
            document = output.inert(memory.export("markdown"))
    if file != saving.STANDARD:
        saving.write_privately(file, document)
        saving.report(scope, file, format)
    elif scope.as_json and format is Format.MARKDOWN:
        output.print_json({"markdown": document})
    else:
        output.write(document)


def restore(
    scope: Scope,
    file: Annotated[Path, typer.Argument(help="A JSON export, or - for standard input.")],
) -> None:
    """Bring a JSON export back. Twice is the same as once."""
    name = "Standard input" if file == saving.STANDARD else str(file)
    try:
        document = (
            inputs.piped() if file == saving.STANDARD else inputs.decoded(file.read_bytes(), name)
        )
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    data = inputs.json_object(document, name)
    with scope.memory(expect_store=False) as memory:
        write = partial(memory.restore, data)
        receipt = with_consent(memory, write(), again=write)
    summary = f"Restored {output.count(receipt.stored, 'message')}." if receipt.stored else ""
    receipts.report(scope, receipt, summary, facts="Restored")
