"""Says one thing to an empty memory, and asks it another."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from graphmem.memory import Memory
from graphmem.model import Recall, Receipt
from graphmem.store.database import IN_MEMORY


@dataclass(frozen=True, slots=True)
class Trial:
    said: str
    asked: str
    receipt: Receipt
    recall: Recall


def try_out(said: str, asked: str, packs: Sequence[Path] = ()) -> Trial:
    """Goes through `add` and `recall`, with every consent, and writes to no store on disk."""
    with Memory(IN_MEMORY, user="author", consent="all", packs=packs) as memory:
        return Trial(said, asked, memory.add(said), memory.recall(asked))
