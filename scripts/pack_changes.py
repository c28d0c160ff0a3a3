"""Shows what a new or changed pack would change: in the map, and in one user's hazards."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphmem import GraphmemError, Memory


def statements(packs: list[str], export: dict[str, Any] | None) -> set[str]:
    """Works on a copy in memory, since opening a store with another pack links its facts afresh."""
    with Memory(":memory:", user="copy", consent="all", packs=packs) as memory:
        if export:
            memory.restore(export)
        graph = memory.graph(extent="all")
    found = set()
    for id, node in graph.nodes(data=True):
        if node["type"] == "Concept":
            found.add(f"map: {id} is of the kind {node['kind']}{', and open' * node['open']}")
            found.update(f"map: {id} is called {name!r}" for name in node["names"].split("|"))
    for source, target, edge in graph.edges(data=True):
        node = graph.nodes[source]
        if graph.nodes[target]["type"] == "Concept":
            start = f"fact: {node['text']!r}" if node["type"] == "Fact" else f"map: {source}"
            marks = [edge[key] for key in ("relation", "severity", "reason") if key in edge]
            marks += ["only if involved"] * edge.get("only_if_involved", False)
            found.add(
                f"{start} -{edge['type']}-> {target}" + f" ({'; '.join(marks)})" * bool(marks)
            )
    return found


def main(args: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("after", nargs="+", help="your packs as they would be")
    parser.add_argument("--before", action="append", default=[], help="a pack as it is today")
    parser.add_argument("--of", nargs=2, metavar=("STORE", "USER"), help="whose hazards to compare")
    given, export = parser.parse_args(args), None
    try:
        if given.of:
            store, user = given.of
            if "://" not in store and not Path(store).expanduser().exists():
                parser.error(f"there is no store at {store}")
            with Memory(store, user=user, packs=given.before) as memory:
                export = memory.export()
        before, after = statements(given.before, export), statements(given.after, export)
    except GraphmemError as error:
        parser.error(str(error))
    for line in sorted(before ^ after):
        print("+" if line in after else "-", line)
    print(f"{len(after - before)} added, {len(before - after)} removed.")


if __name__ == "__main__":
    main()
