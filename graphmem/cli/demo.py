"""`demo`: plain vector search and graphmem, side by side, on a history that ships with it."""

import tempfile
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from graphmem.cli import output, showing
from graphmem.cli.importing import add_all
from graphmem.cli.receipts import combined
from graphmem.cli.scope import Scope
from graphmem.model import Alert, Fact, Recall

_TOP = 3
_WIDEST = 110  # Columns. Longer lines are hard to read.


class _Comparison(NamedTuple):
    request: str
    nearest: list[dict[str, Any]]
    recall: Recall


def _folder() -> Path:
    package = Path(__file__).parent.parent
    # The wheel holds the files inside the package; a checkout holds them beside it.
    return next(p for p in (package / "data/demo", package.parent / "data/demo") if p.is_dir())


def _vector_search(
    model: str | None, turns: Sequence[dict[str, Any]], requests: Sequence[str]
) -> list[list[dict[str, Any]]]:
    """For each request, the turns with the highest cosine."""
    from graphmem.language.embedder import embed, load_embedder

    embedder = load_embedder(model)
    scores = embed(embedder, requests) @ embed(embedder, [turn["content"] for turn in turns]).T
    return [
        [{**turns[i], "score": round(float(row[i]), 3)} for i in (-row).argsort()[:_TOP]]
        for row in scores
    ]


def _list(entries: Iterable[tuple[object, Text]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for bullet, entry in entries:
        grid.add_row(output.text(bullet, "dim"), entry)
    return grid


def _alert_lines(alert: Alert) -> list[RenderableType]:
    steps = []
    for step in alert.path:
        target = showing.quoted(step.target) if step is alert.path[-1] else step.target
        link = output.text(f"{step.link.replace('_', ' ')}: ", "dim")
        steps.append(("└", Text.assemble(link, output.text(target, "cyan"))))
    return [
        showing.headline(alert),
        Text(),
        output.text(alert.path[0].source, "cyan"),
        _list(steps),
    ]


def _recalled(recall: Recall) -> Group:
    lines = [line for alert in recall.alerts for line in (Text(), *_alert_lines(alert))][1:]
    if not lines:
        lines = [output.text("No alert.", "green")]
        if found := next((item for item in recall.items if item.via == "search"), None):
            lines += [Text(), output.text(f"Found by search: {showing.quoted(found.text)}")]
    return Group(*lines)


def _side_by_side(comparison: _Comparison) -> Table:
    table = Table(box=box.ROUNDED, width=min(output.console().width, _WIDEST), border_style="dim")
    table.add_column(f"Vector search, top {_TOP}", ratio=4, overflow="fold")
    table.add_column("graphmem", ratio=5, overflow="fold")
    nearest = _list(enumerate((output.text(turn["content"]) for turn in comparison.nearest), 1))
    table.add_row(nearest, _recalled(comparison.recall))
    return table


def _show(comparisons: Sequence[_Comparison], ended: Sequence[Fact]) -> None:
    for comparison in comparisons:
        output.say(f"\n{showing.quoted(comparison.request)}", "bold")
        output.show(_side_by_side(comparison))
    output.say()
    for fact in ended:
        output.show(output.text(f"No longer true, by a later message: {showing.quoted(fact.text)}"))
    output.say("The demo's store has been removed. To try your own:")
    output.say('  graphmem add "My cat Miso sleeps all day."', "cyan")
    output.say('  graphmem recall "Which flowers should I buy?"', "cyan")


def demo(scope: Scope) -> None:
    """Compare graphmem with plain vector search on a sample history."""
    from graphmem.importing.transcripts import read_transcript
    from graphmem.memory import Memory

    history = read_transcript(_folder() / "history.jsonl")
    requests = (_folder() / "requests.txt").read_text(encoding="utf-8").splitlines()
    turns = [turn for one in history for turn in one.messages if turn["role"] == "user"]
    first, last = turns[0]["at"], turns[-1]["at"]
    if not scope.as_json:
        introduction = (
            f"A made-up user has had {len(history)} conversations, from {first:%B} to "
            f"{last:%B %Y}. The next day they ask {len(requests)} things. What does each kind of "
            "memory bring back? Both use the same embedding model, and no LLM."
        )
        output.show(output.text(introduction))
    with (
        tempfile.TemporaryDirectory(prefix="graphmem-demo-") as folder,
        Memory(
            Path(folder) / "demo.db",
            user="demo",
            consent="all",
            embedder=scope.embedder,
            clock=lambda: last + timedelta(days=1),
        ) as memory,
    ):
        ended = combined(add_all(memory, history)).ended
        recalls = [memory.recall(request) for request in requests]
    nearest = _vector_search(scope.embedder, turns, requests)
    comparisons = [_Comparison(*row) for row in zip(requests, nearest, recalls, strict=True)]
    if scope.as_json:
        output.print_json(
            [
                {"request": c.request, "vector_search": c.nearest, "graphmem": c.recall}
                for c in comparisons
            ]
        )
    else:
        _show(comparisons, ended)
