"""Draws what `why` found."""

from collections.abc import Sequence

from rich.text import Text
from rich.tree import Tree

from graphmem.cli import output, showing
from graphmem.model import Explanation, Step, Trace, Verdict

_LAYERS = {
    "profile": "Profile: shown for every request",
    "bridge": "Bridges: these may bear on the request",
    "search": "Search: these resemble the request",
}
_STAGES = {
    "recalled": ("Recalled", "bold green"),
    "not_stored": ("Not stored", "bold red"),
    "no_bridge": ("No bridge in the map", "bold red"),
    "not_routed": ("Not routed", "bold red"),
}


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


def paths(request: str, found: Explanation) -> Tree:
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


def expected(verdict: Verdict) -> Tree:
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
