"""The graph as a document. In each format the user's words stay words, and never become markup."""

import base64
import hashlib
import io
import json
import re
from importlib.resources import files
from string import Template
from typing import Any

import networkx as nx

from graphmem.graph.schema import Graph

_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000  # By default Mermaid draws no more than this.

# XML 1.0 has no way to write most of these, not even as an entity. A terminal acts on the rest.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A label is also read as Markdown and HTML, so all but letters and the mildest marks is escaped.
_MERMAID_MARK = re.compile(r"(?!(?<=[^\W\d])\.(?: |$))(?:[^\w ,'?]|_)")
_MERMAID_LABEL = 100  # Characters.
_MERMAID_SHAPES = {"Subject": '(["{}"])', "Fact": '["{}"]', "Concept": '("{}")'}


def _spelled(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def graphml(graph: Graph) -> str:
    copy = graph.copy()
    for properties in (*copy.nodes.values(), *(edge for _, _, edge in copy.edges(data=True))):
        properties |= {k: _spelled(v) for k, v in properties.items() if isinstance(v, str)}
    nx.write_graphml_xml(copy, written := io.BytesIO())
    # A parser would turn a bare carriage return into a line feed.
    return written.getvalue().decode().replace("\r", "&#13;")


def _mermaid_text(text: str) -> str:
    """
    >>> print(_mermaid_text('I said "no" [twice] today.'))
    I said #34;no#34; #91;twice#93; today.
    """
    line = _spelled(" ".join(text.split()))
    short = line if len(line) <= _MERMAID_LABEL else f"{line[: _MERMAID_LABEL - 1]}…"
    return _MERMAID_MARK.sub(lambda found: f"#{ord(found[0])};", short)


def _mermaid_link(edge: dict[str, Any]) -> str:
    if edge["type"] == "RISK":
        return f'==>|"{edge["severity"]} risk"|'
    return f'-->|"{_mermaid_text(edge.get("relation", edge["type"]).lower().replace("_", " "))}"|'


def mermaid(graph: Graph) -> str:
    """It leaves out messages, and the `HAZARD` shortcuts of the paths that it draws."""
    nodes = {id: node for id, node in graph.nodes(data=True) if node["type"] in _MERMAID_SHAPES}
    # Numbered, since a concept may be called `end` or `class`.
    names = {id: f"n{number}" for number, id in enumerate(nodes, start=1)}
    lines = []
    for id, node in nodes.items():
        label = node["text"] if node["type"] == "Fact" else node["name"]
        standing = "" if node.get("current", True) else f"({node['status']}) "
        shape = _MERMAID_SHAPES[node["type"]].format(_mermaid_text(standing + label))
        lines.append(names[id] + shape)
    for source, target, edge in graph.edges(data=True):
        if source in nodes and edge["type"] != "HAZARD":
            lines.append(f"{names[source]} {_mermaid_link(edge)} {names[target]}")
    return "".join(["flowchart LR\n", *(f"    {line}\n" for line in lines)])


def fits_mermaid(document: str) -> bool:
    return len(document) <= _MERMAID_CHARACTERS and document.count(">|") <= _MERMAID_EDGES


def _static(name: str) -> str:
    return (files("graphmem.graph") / "static" / name).read_text(encoding="utf-8")


def html(graph: Graph) -> str:
    """One file, whose policy lets it run its own script and fetch nothing."""
    data = {
        "nodes": [{"id": id, **node} for id, node in graph.nodes(data=True)],
        "edges": [{"source": a, "target": b, **edge} for a, b, edge in graph.edges(data=True)],
    }
    script = f"{_static('cytoscape.min.js')};\n{_static('page.js')}"
    return Template(_static("page.html")).substitute(
        style=_static("page.css"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Without "<", nothing in it can close the element or open a comment.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
