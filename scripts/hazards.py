"""Lists everything that is hazardous for one user, by fact, the gravest first."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from graphmem import GraphmemError, Memory

SEVERITIES = ["critical", "warning", "info"]


def report(memory: Memory, least: str) -> None:
    graph, wanted = memory.graph(), SEVERITIES[: SEVERITIES.index(least) + 1]
    if graph.graph["status"] != "ok":
        raise SystemExit(f"Nothing was looked up: the memory is {graph.graph['status']}.")
    if not (facts := memory.facts()):
        raise SystemExit("There are no facts. Is the user's name right?")
    for fact in facts:
        by_risk = defaultdict(list)
        for _, hazard, edge in graph.out_edges(fact.id, data=True):
            if edge["type"] == "HAZARD" and edge["severity"] in wanted:
                by_risk[edge["severity"], edge["reason"]].append(graph.nodes[hazard]["name"])
        if fact.relation in ("allergic_to", "avoids") and not fact.linked:
            severity = "critical" if fact.relation == "allergic_to" else "warning"
            if severity in wanted:
                by_risk[severity, "The map lacks it."].append(repr(fact.concept))
        if by_risk:
            print(f"{fact.text!r} ({fact.id})")
        for severity, reason in sorted(by_risk, key=lambda risk: SEVERITIES.index(risk[0])):
            print(f"  {severity}: {', '.join(by_risk[severity, reason])}. {reason}")


def main(args: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("user")
    parser.add_argument("--least", choices=SEVERITIES, default="warning", help="the least severity")
    parser.add_argument("--pack", action="append", default=[], help="a pack of your own")
    given = parser.parse_args(args)
    if "://" not in given.store and not Path(given.store).expanduser().exists():
        parser.error(f"there is no store at {given.store}")
    try:
        with Memory(given.store, user=given.user, packs=given.pack) as memory:
            report(memory, given.least)
    except GraphmemError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
