"""Writes an export, which holds the user's words, to a file."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from graphmem.cli import output
from graphmem.cli.scope import Scope
from graphmem.errors import InputError

STANDARD = Path("-")
File = Annotated[Path, typer.Argument(help="By default, standard output.", show_default=False)]

_SQLITE_HEADER = b"SQLite format 3\0"


def write_privately(file: Path, document: str) -> None:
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


def report(scope: Scope, file: Path, format: str) -> None:
    done = f"Exported to {file}, which only you can read."
    scope.answer({"file": file, "format": format}, lambda _: output.say(done))
