"""What the layers put forward for the text."""

from dataclasses import dataclass, replace

from graphmem.model import Item, Layer
from graphmem.reading.holdings import Held


@dataclass(frozen=True, slots=True)
class Candidate:
    """An unrelated sentence scores about 0.1, a direct answer 0.8, and an alert 2 or more."""

    item: Item
    score: float
    held: Held | None = None
    message: str | None = None
    is_outdated: bool = False
    author: str = ""
    is_wanted: bool = False  # It does more than fill spare room, so a fact counts as used.

    def under(self, via: Layer | None) -> "Candidate":
        if not via or via == self.item.via:
            return self
        return replace(self, item=replace(self.item, via=via))


def fact_candidate(held: Held, via: Layer, score: float, *, is_wanted: bool = False) -> Candidate:
    said = held.item
    item = Item(said.id, said.text, said.at, said.conversation, via)
    return Candidate(item, score, held, held.message, False, held.record.author, is_wanted)


def without_repeats(ranked: list[Candidate]) -> list[Candidate]:
    """Drops an item whose words are all in a better one. Of equals, the fact stays."""
    facts = {(c.message, c.item.text.rstrip(".!")) for c in ranked if c.held and c.held.holds}
    kept: list[Candidate] = []
    shown: dict[str | None, list[str]] = {}
    for candidate in ranked:
        text = candidate.item.text
        if candidate.held is None and (candidate.message, text.rstrip(".!")) in facts:
            continue
        earlier = shown.setdefault(candidate.message, [])
        if candidate.item.via in ("alert", "profile") or not any(
            text in other for other in earlier
        ):
            kept.append(candidate)
            earlier.append(text)
    return kept
