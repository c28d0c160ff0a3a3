"""How every command prints: results on standard output, and all else on standard error.

Pass users' words through `text`, `say` or `table`. They interpret no markup, emoji code or escape.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import PurePath
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

# What a terminal would act on: control characters but for newline and tab, and changes of
# direction. Lone surrogates cannot be encoded at all.
_ACTIVE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _here_or_earlier(context: typer.Context, value: bool) -> bool:
    parent = context.parent
    return value or bool(parent and parent.params.get("as_json"))


# Declare it as `as_json: JsonOption = False`. It also holds when given before the verb.
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON.", callback=_here_or_earlier)
]


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def inert(words: str) -> str:
    r"""The words with each control character spelled out.

    >>> print(inert("\x1b[2Jhello"))
    \u001b[2Jhello
    """
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", words.replace("\r\n", "\n"))


def text(words: object, style: str = "") -> Text:
    return Text(inert(str(words)), style)


def say(words: object = "", style: str = "") -> None:
    """Prints without wrapping, so that a line stays one line in a pipe."""
    console().print(text(words, style), soft_wrap=True)


def note(words: object, style: str = "yellow") -> None:
    """Prints on standard error, which `--json` leaves free."""
    console(stderr=True).print(text(words, style), soft_wrap=True)


def show(renderable: RenderableType) -> None:
    console().print(renderable)


def table(
    headings: Sequence[str], rows: Iterable[Iterable[object]], *, title: str | None = None
) -> Table:
    """A table to `show`. Long cells fold, and are never cut."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, title_justify="left")
    made.title = None if title is None else text(title, "bold")
    for heading in headings:
        made.add_column(text(heading), overflow="fold")
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    return made


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _plain(value: Any) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, PurePath) else value.to_dict()


def json_text(data: object) -> str:
    """JSON of plain data, dates, paths and anything with `.to_dict()`."""
    return inert(json.dumps(data, ensure_ascii=False, indent=2, default=_plain)) + "\n"


def write(document: str) -> None:
    """Writes a document to standard output as UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(document.encode())
    sys.stdout.buffer.flush()


def print_json(data: object) -> None:
    write(json_text(data))
