"""`cypher`: checks a query, and keeps the database of the last scope that was queried."""

import re
import threading
import weakref
from collections.abc import Mapping
from typing import Any

from graphmem.errors import InputError
from graphmem.graph import building, engine
from graphmem.language.messages import clean
from graphmem.state import standing
from graphmem.state.view import View

_NO_CODE = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.S)

_last: dict[object, Any] = {}  # At most one entry: the whole map is in each.
_building = threading.Lock()


def cypher(view: View, query: object, parameters: object) -> list[dict[str, Any]]:
    text, given = clean(query, "The query"), {} if parameters is None else parameters
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise InputError("parameters must map names to values, as in {'name': 'cat'}.")
    if not text:
        raise InputError("The query is empty.")
    # Kuzu reads a missing parameter as null, and a query that finds no risk would pass for sound.
    used = dict.fromkeys(re.findall(r"\$(\w+)", _NO_CODE.sub(" ", text)))
    if missing := [f"${name}" for name in used if name not in given]:
        raise InputError(f"The query needs a value for {', '.join(missing)}.")
    return engine.run(_database(view), text, {name: given[name] for name in used})


def _database(view: View) -> Any:
    snapshots, riskmap, now = building.visible(view), view.handle.atlas.map, view.now
    # Time alone ends facts and lets children grow.
    standings = tuple(
        (standing.status(fact, now), standing.concept(fact, riskmap, now))
        for snapshot in snapshots
        for fact in snapshot.ledger.facts.values()
    )
    heads = tuple((snapshot.key, snapshot.head) for snapshot in snapshots)
    key = view.handle.user, view.handle.atlas.digest, heads, standings
    with _building:
        if (database := _last.get(key)) is None:
            _last.clear()
            database = _last[key] = engine.in_memory(building.graph(view, None, "all"))
            # A write replaces the snapshot, so erased words leave here as they leave there.
            for snapshot in (snapshot for snapshot in snapshots if snapshot.head):
                weakref.finalize(snapshot, _last.pop, key, None)
    return database
