"""Lists the facts that link to nothing in the map, or to a concept without risks."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from graphmem import GraphmemError, Memory


def report(memory: Memory) -> None:
    graph, facts = memory.graph(), memory.facts()
    if graph.graph["status"] != "ok":
        raise SystemExit(f"Nothing was looked up: the memory is {graph.graph['status']}.")
    with_hazards = {fact for fact, _, type in graph.edges(data="type") if type == "HAZARD"}
    idle = [fact for fact in facts if fact.id not in with_hazards]
    for fact in sorted(idle, key=lambda fact: fact.linked):
        lack = f"no risk for {fact.relation} {fact.concept}" if fact.linked else "no concept"
        print(f"{fact.id} {fact.text!r}: {lack}")
    print(f"{len(idle)} of {len(facts)} facts reach no hazard in the map.")


def main(args: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("user")
    parser.add_argument("--pack", action="append", default=[], help="a pack of your own")
    given = parser.parse_args(args)
    if "://" not in given.store and not Path(given.store).expanduser().exists():
        parser.error(f"there is no store at {given.store}")
    try:
        with Memory(given.store, user=given.user, packs=given.pack) as memory:
            report(memory)
    except GraphmemError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
