"""`why`, `cypher` and `graph`."""

import json
import math
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from graphmem.cli import inputs, output, saving, showing, trees
from graphmem.cli.scope import Scope
from graphmem.errors import InputError

_MAP_ONLY = "the graph holds nothing of the user's"


class Format(StrEnum):
    KUZU = "kuzu"
    GRAPHML = "graphml"
    MERMAID = "mermaid"
    HTML = "html"


class Extent(StrEnum):
    FACTS = "facts"
    HAZARDS = "hazards"
    ALL = "all"


_SUFFIXES = {
    **{f".{format}": format for format in Format},
    **{".mmd": Format.MERMAID, ".htm": Format.HTML},
}
_EXTENTS = {Format.KUZU: Extent.ALL, Format.MERMAID: Extent.FACTS}


def why(
    scope: Scope,
    words: inputs.Words = None,
    expect: Annotated[
        str | None,
        typer.Option(
            metavar="FACT", help="A fact's id, or the user's words: say what became of it."
        ),
    ] = None,
    budget: Annotated[
        int, typer.Option(metavar="TOKENS", help="The budget of the recall in question.")
    ] = 1000,
) -> None:
    """Draw the paths from a request to what it recalls."""
    request = inputs.text(words)
    with scope.memory() as memory:
        found = memory.why(request, expect=expect, budget=budget)
    looked = showing.was_active(found.status, "nothing was looked up")
    if found.needs_consent:
        output.note(
            f"Something about {', '.join(found.needs_consent)} was withheld for lack of consent."
        )
    if scope.as_json:
        output.print_json(found)
        return
    if looked:
        output.show(trees.paths(request, found))
    if found.expected:
        output.say()
        output.show(trees.expected(found.expected))


def _cell(value: object) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _show_rows(rows: list[dict[str, Any]]) -> None:
    if rows:
        output.show(output.table(list(rows[0]), (map(_cell, row.values()) for row in rows)))
    output.note(output.count(len(rows), "row"), "dim")


def _jsonable(value: object) -> object:
    """Cypher also has intervals, decimals, UUIDs and numbers that JSON lacks."""
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_jsonable, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return value if isinstance(value, str | int | date | None) else str(value)


def cypher(
    scope: Scope,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUERY", help="Without it, or with -, standard input is read."),
    ] = None,
    parameters: Annotated[
        str, typer.Option(metavar="JSON", help='Values for the query, as in {"name": "cat"}.')
    ] = "{}",
) -> None:
    """Query the facts and the map in Cypher."""
    query, values = inputs.text(words), inputs.json_object(parameters, "--parameters")
    with scope.memory() as memory:
        rows = memory.cypher(query, values)
        showing.was_active(memory.check("").status, _MAP_ONLY)
    if scope.as_json:
        output.print_json(_jsonable(rows))
    else:
        _show_rows(rows)


def _format(file: Path, format: Format | None) -> Format:
    format = format or (
        Format.MERMAID if file == saving.STANDARD else _SUFFIXES.get(file.suffix.lower())
    )
    if not format:
        raise InputError(f"The name {file} does not tell the format. Give --format.")
    if format is Format.KUZU and file == saving.STANDARD:
        raise InputError("A Kuzu database needs a file: graphmem graph memory.kuzu")
    return format


def graph(
    scope: Scope,
    file: saving.File = saving.STANDARD,
    format: Annotated[
        Format | None, typer.Option(help="By default from the file's name, and else mermaid.")
    ] = None,
    extent: Annotated[
        Extent | None,
        typer.Option(help="How much: by default facts in Mermaid, all in Kuzu, and else hazards."),
    ] = None,
    request: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only the paths of this request's alerts.")
    ] = None,
) -> None:
    """Export the facts, and the map around them."""
    from graphmem.graph import formats

    format = _format(file, format)
    extent = extent or (_EXTENTS.get(format) if request is None else None)
    with scope.memory() as memory:
        found = memory.graph(request, extent=None if extent is None else extent.value)
    if showing.was_active(found.graph["status"], _MAP_ONLY) and not found:
        output.note("There are no facts." if request is None else "The request raises no alert.")
    if format is Format.KUZU:
        from graphmem.graph.engine import save

        save(found, file)
    else:
        writers = {"graphml": formats.graphml, "mermaid": formats.mermaid, "html": formats.html}
        document = writers[format](found)
        if format is Format.MERMAID and not formats.fits_mermaid(document):
            output.note("This is more than Mermaid draws by default. Try --request, or html.")
        if file == saving.STANDARD:
            scope.answer({format.value: document}, lambda _: output.write(document))
            return
        saving.write_privately(file, document)
    saving.report(scope, file, format)
