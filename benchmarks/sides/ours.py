"""graphmem's side of the speed benchmark. Each step runs in a new process."""

import os
import shutil
from pathlib import Path
from typing import Any

from common import (
    FIRST_REQUEST,
    SCRATCH,
    USER,
    WORK,
    each,
    milliseconds,
    peak_megabytes,
    requests,
    serve,
    since_launch,
    texts,
)

from graphmem import Memory
from graphmem.language.embedder import embed, load_embedder

_COLD_SCOPES = 5
_IMPORTED, _CONVERSATION = 100, 10  # Messages.


def _copy(name: object) -> Path:
    copy = SCRATCH / f"{os.urandom(6).hex()}.db"
    return Path(shutil.copy(WORK / f"graphmem-{name}.db", copy))


def _open(store: Path | str, user: str = USER) -> Memory:
    return Memory(store, user=user, consent="all")


def _turns(memory: Memory) -> dict[str, Any]:
    found: dict[str, Any] = requests(memory.recall)
    found["add"], found["after add"] = [], []
    for text, request in zip(texts("added"), texts("after-add"), strict=True):
        found["add"].append(milliseconds(memory.add, text))
        found["after add"].append(milliseconds(memory.recall, request))
    return found


def warm(size: int) -> dict[str, Any]:
    with _open(_copy(size)) as memory:
        found = _turns(memory)
        imported = texts("imported")[:_IMPORTED]
        times = each(
            lambda at: memory.add(imported[at : at + _CONVERSATION], conversation=f"new {at}"),
            range(0, _IMPORTED, _CONVERSATION),
        )
        found["import"] = [time / _CONVERSATION for time in times]
    found["cold"] = []
    for request in texts("short")[:_COLD_SCOPES]:
        with _open(_copy(size)) as memory:
            found["cold"].append(milliseconds(memory.recall, request))
    return found


def without_adds(size: int) -> list[float]:
    """The requests that `warm` asks right after an add."""
    with _open(_copy(size)) as memory:
        requests(memory.recall)
        return each(memory.recall, texts("after-add"))


def embedding() -> dict[str, list[float]]:
    model = load_embedder(None)
    return requests(lambda request: embed(model, [request]))


def bulk(count: int) -> float:
    """Milliseconds a message, for one call on an empty store."""
    with _open(SCRATCH / f"bulk-{count}.db", "warm-up") as other:
        other.add(texts("warm-up"))
        with _open(SCRATCH / f"bulk-{count}.db") as memory:
            return milliseconds(memory.add, texts("imported")[:count]) / count


def crowded(others: int) -> dict[str, Any]:
    """The peak memory before and after every other user's space has been opened."""
    with _open(store := _copy("crowd")) as memory:
        each(memory.recall, texts("warm-up"))
        before = peak_megabytes()
        for number in range(others):
            with _open(store, str(number)) as other:
                other.check("lilies")
        return {"mb": [before, peak_megabytes()], **requests(memory.recall)}


def postgres(user: str) -> dict[str, Any]:
    with _open(os.environ["SPEED_POSTGRES"], user) as memory:
        try:
            return _turns(memory)
        finally:
            memory.reset()


def first(store: str) -> dict[str, float]:
    with _open(store) as memory:
        memory.recall(FIRST_REQUEST)
        return since_launch()


def very_first() -> dict[str, float]:
    with _open(SCRATCH / "new.db") as memory:
        memory.add("Miso, my cat, woke me at five again.")
        memory.recall(FIRST_REQUEST)
        return since_launch()


if __name__ == "__main__":
    serve(warm, without_adds, embedding, bulk, crowded, postgres, first, very_first)
