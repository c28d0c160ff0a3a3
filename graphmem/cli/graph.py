"""`why`, `cypher` and `graph`."""

import json
import math
from collections.abc import Callable, Sequence
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text
from rich.tree import Tree

from graphmem.cli import inputs, output, showing
from graphmem.cli.archive import _write_privately
from graphmem.cli.scope import Scope
from graphmem.errors import InputError
from graphmem.model import Explanation, Step, Trace, Verdict

_LAYERS = {
    "profile": "Profile: shown for every request",
    "bridge": "Bridges: the request resembles a hazard, and these its condition",
    "search": "Search: these resemble the request",
}
_STAGES = {
    "recalled": ("Recalled", "bold green"),
    "not_stored": ("Not stored", "bold red"),
    "no_bridge": ("No bridge in the map", "bold red"),
    "not_routed": ("Not routed", "bold red"),
}
_MAP_ONLY = "the graph holds nothing of the user's"
_STANDARD = Path("-")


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


def _words(text: str, id: str, *, in_text: bool = True) -> Text:
    return Text.assemble(
        output.text(showing.quoted(text), "bold"),
        output.text(f" {id}", "cyan"),
        output.text("" if in_text else " (did not fit the budget)", "yellow"),
    )


def _add_path(tree: Tree, path: Sequence[Step], end: Text) -> Tree:
    """Paths that start alike share their branch. The last step leads to the fact, `end`."""
    stops = [("", path[0].source), *((f"{step.link} ", step.target) for step in path[:-1])]
    for link, name in stops:
        label = Text.assemble(output.text(link, "dim"), output.text(" ".join(name.split())))
        tree = next((child for child in tree.children if child.label == label), None) or tree.add(
            label
        )
    return tree.add(Text.assemble(output.text(f"{path[-1].link} ", "dim"), end))


def _add_trace(tree: Tree, trace: Trace) -> None:
    words = _words(trace.item.text, trace.item.id, in_text=trace.in_text)
    if trace.path:
        _add_path(tree, trace.path, words)
    else:
        tree.add(words)


def _paths(request: str, found: Explanation) -> Tree:
    tree = Tree(output.text(showing.quoted(request), "bold"))
    tree.add(output.text(f"Names: {', '.join(found.concepts) or 'nothing that the map knows'}"))
    branch = tree.add(
        output.text("Alerts" if found.alerts else "No alert, which does not mean safe")
    )
    printed = {trace.item.id for trace in found.traces if trace.in_text}
    for alert in found.alerts:
        words = _words(alert.fact.text, alert.fact.id, in_text=alert.fact.id in printed)
        _add_path(branch, alert.path, words).add(showing.headline(alert))
    alerted = {alert.fact.id for alert in found.alerts}
    for via, heading in _LAYERS.items():
        if traces := [t for t in found.traces if t.item.via == via and t.item.id not in alerted]:
            branch = tree.add(output.text(heading))
            for trace in traces:
                _add_trace(branch, trace)
    return tree


def _verdict(verdict: Verdict) -> Tree:
    tree = Tree(Text.assemble("Expected fact: ", output.text(*_STAGES[verdict.stage])))
    tree.add(output.text(verdict.reason))
    if fact := verdict.fact:
        if verdict.path and verdict.cause != "alert":
            _add_path(tree, verdict.path, _words(fact.text, fact.id))
        else:
            tree.add(_words(fact.text, fact.id))
    elif verdict.message:
        tree.add(output.text(f"Message {verdict.message}"))
    return tree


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
        output.show(_paths(request, found))
    if found.expected:
        output.say()
        output.show(_verdict(found.expected))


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
    format = format or (Format.MERMAID if file == _STANDARD else _SUFFIXES.get(file.suffix.lower()))
    if not format:
        raise InputError(f"The name {file} does not tell the format. Give --format.")
    if format is Format.KUZU and file == _STANDARD:
        raise InputError("A Kuzu database needs a file: graphmem graph memory.kuzu")
    return format


def graph(
    scope: Scope,
    file: Annotated[
        Path, typer.Argument(help="By default, standard output.", show_default=False)
    ] = _STANDARD,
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
        if file == _STANDARD:
            scope.answer({format.value: document}, lambda _: output.write(document))
            return
        _write_privately(file, document)
    done = f"Exported to {file}, which only you can read."
    scope.answer({"file": file, "format": format}, lambda _: output.say(done))


VERBS: list[Callable[..., None]] = [why, cypher, graph]
