"""What the user types, pipes in or answers."""

import json
import sys
from typing import Annotated, Any

import typer
from rich.prompt import Confirm

from graphmem.cli import output
from graphmem.errors import InputError

Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="TEXT", help="Without it, or with -, standard input is read."),
]
FactId = Annotated[str, typer.Argument(metavar="ID", help="A fact's id, as `facts` shows it.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would go, and erase nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]


def decoded(data: bytes, what: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{what} is not UTF-8 text.") from error


def piped() -> str:
    return decoded(sys.stdin.buffer.read(), "Standard input") if sys.stdin else ""


def text(words: list[str] | None) -> str:
    """The arguments, or else standard input. A bare verb on a terminal does not wait for input."""
    is_piped = words == ["-"] or (not words and sys.stdin and not sys.stdin.isatty())
    found = piped() if is_piped else " ".join(words or ())
    if not found.strip():
        raise InputError("There is no text. Give it as an argument or on standard input.")
    return found


def json_object(document: str, what: str) -> dict[str, Any]:
    try:
        found = json.loads(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON: {error}.") from error
    if not isinstance(found, dict):
        raise InputError(f'{what} must be a JSON object: {{"key": "value"}}.')
    return found


def has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def agrees(question: str) -> bool:
    prompt = Confirm(output.text(question), console=output.console(stderr=True))
    prompt.illegal_choice_message = prompt.validate_error_message = "Please answer y or n."
    return bool(prompt(default=False))


def confirm_erasure(what: str) -> None:
    """Returns only if the user says yes."""
    if not has_terminal():
        raise InputError(f"This erases {what}. There is no terminal to ask on, so pass --yes.")
    if not agrees(f"Erase {what}? This cannot be undone."):
        output.note("Nothing was erased.")
        raise typer.Exit(1)
