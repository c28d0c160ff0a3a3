"""The tables of the property graph, with Kuzu's types. docs/graph.md describes them.

In NetworkX a time is ISO 8601 text, a list is joined by "|", and a null is left out, so that every
value is one that GraphML and JSON can hold.
"""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import networkx as nx

Graph: TypeAlias = "nx.MultiDiGraph[str]"

TEXT, FLAG, TIME, LIST = "STRING", "BOOLEAN", "TIMESTAMP", "STRING[]"


class Relationship(NamedTuple):
    source: str
    target: str
    properties: dict[str, str]


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, TEXT)


NODES = {
    "Message": {**_texts("text", "role", "author", "conversation", "space"), "at": TIME},
    "Fact": {
        **_texts("text", "relation", "concept", "status", "stakes", "category", "origin"),
        **_texts("author", "space"),
        **dict.fromkeys(["current", "pinned"], FLAG),
        **dict.fromkeys(["valid_from", "valid_until", "created_at"], TIME),
    },
    "Subject": _texts("name"),
    "Concept": {**_texts("name", "kind", "category"), "names": LIST, "open": FLAG},
}

_RISK = {**_texts("severity", "reason", "provenance"), "only_if_involved": FLAG}
RELATIONSHIPS = {
    "STATES": Relationship("Message", "Fact", {}),
    "OF": Relationship("Fact", "Subject", {}),
    "SUPERSEDES": Relationship("Fact", "Fact", {}),
    "ABOUT": Relationship("Fact", "Concept", _texts("relation")),
    "HAZARD": Relationship("Fact", "Concept", {**_texts("condition"), **_RISK}),
    "IS_A": Relationship("Concept", "Concept", {}),
    "CONTAINS": Relationship("Concept", "Concept", {}),
    "INVOLVES": Relationship("Concept", "Concept", {}),
    "RISK": Relationship("Concept", "Concept", {**_texts("relation"), **_RISK}),
}
