"""`export` and `restore`."""

import os
import tempfile
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import inputs, output, receipts
from graphmem.cli.control import with_consent
from graphmem.cli.scope import Scope
from graphmem.errors import InputError

_STANDARD = Path("-")
_SQLITE_HEADER = b"SQLite format 3\0"


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"


def _write_privately(file: Path, document: str) -> None:
    """The file appears whole or not at all, and only its owner can ever read it."""
    try:
        if file.exists() and not file.is_file():
            raise InputError(f"{file} is not a regular file. Name one, or use standard output.")
        file = file.resolve()
        if file.exists():
            with file.open("rb") as existing:
                if existing.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                    raise InputError(f"{file} is a database, which an export would destroy.")
        descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=".graphmem-")
        try:
            with os.fdopen(descriptor, "wb") as opened:
                opened.write(document.encode())
            Path(draft).replace(file)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def export(
    scope: Scope,
    file: Annotated[
        Path, typer.Argument(help="By default, standard output.", show_default=False)
    ] = _STANDARD,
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
    if file != _STANDARD:
        _write_privately(file, document)
        done = f"Exported to {file}, which only you can read."
        scope.answer({"file": file, "format": format}, lambda _: output.say(done))
    elif scope.as_json and format is Format.MARKDOWN:
        output.print_json({"markdown": document})
    else:
        output.write(document)


def restore(
    scope: Scope,
    file: Annotated[Path, typer.Argument(help="A JSON export, or - for standard input.")],
) -> None:
    """Bring a JSON export back. Twice is the same as once."""
    name = "Standard input" if file == _STANDARD else str(file)
    try:
        document = inputs.piped() if file == _STANDARD else inputs.decoded(file.read_bytes(), name)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    data = inputs.json_object(document, name)
    with scope.memory(expect_store=False) as memory:
        write = partial(memory.restore, data)
        receipt = with_consent(memory, write(), again=write)
    summary = f"Restored {output.count(receipt.stored, 'message')}." if receipt.stored else ""
    receipts.report(scope, receipt, summary, facts="Restored")
