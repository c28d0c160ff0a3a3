"""Shows how two concepts are joined: one leads to the other, or their classes meet at a risk."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise

import networkx as nx

from graphmem import GraphmemError, Memory


def find(graph: "nx.MultiDiGraph[str]", name: str) -> str:
    if name in graph:
        return name
    for id, names in graph.nodes(data="names"):
        if name.lower() in names.lower().split("|"):
            return id
    raise SystemExit(f"The map has no concept called {name!r}.")


def paths(graph: "nx.MultiDiGraph[str]", one: str, other: str) -> Iterator[str]:
    edges = list(graph.edges(data=True))
    links = nx.DiGraph([(a, b, edge) for a, b, edge in edges if edge["type"] != "RISK"])
    links.add_nodes_from([one, other])
    above = {end: nx.single_source_shortest_path(links, end) for end in (one, other)}

    def up(path: list[str]) -> str:
        return path[0] + "".join(f" -{links[a][b]['type']}-> {b}" for a, b in pairwise(path))

    def down(path: list[str]) -> str:
        return path[-1] + "".join(f" <-{links[b][a]['type']}- {b}" for a, b in pairwise(path[::-1]))

    for start, end in ((one, other), (other, one)):
        if end in above[start]:
            yield up(above[start][end])
        for a, b, edge in edges:
            if edge["type"] == "RISK" and a in above[start] and b in above[end]:
                risk = f"-RISK({edge['relation']}, {edge['severity']})->"
                yield f"{up(above[start][a])} {risk} {down(above[end][b])}\n  {edge['reason']}"


def main(args: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("concepts", nargs=2, metavar="CONCEPT", help="an id, or any name")
    parser.add_argument("--pack", action="append", default=[], help="a pack of your own")
    given = parser.parse_args(args)
    try:
        with Memory(":memory:", user="reader", packs=given.pack) as memory:
            graph = memory.graph(extent="all")
    except GraphmemError as error:
        parser.error(str(error))
    one, other = (find(graph, name) for name in given.concepts)
    print("\n".join(dict.fromkeys(paths(graph, one, other))) or f"No path joins {one} and {other}.")


if __name__ == "__main__":
    main()
