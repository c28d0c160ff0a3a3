"""Whether a context holds a task's fact, by one rule for every system."""

from collections.abc import Sequence
from typing import NamedTuple

from graphmem.evaluation.harness.history import Turn
from graphmem.evaluation.inmind.settings import Planted
from graphmem.language.passages import keywords


class Hit(NamedTuple):
    rank: int
    is_partial: bool  # It has half of the fact's content words at most.


def quoted_part(planted: Planted, text: str) -> str:
    """The part of the fact that a text quotes, if it is a passage of the planted message."""
    message, fact = planted.turn.text, planted.task.fact
    if (start := message.find(text)) < 0:
        return ""
    first = message.find(fact)
    return message[max(start, first) : min(start + len(text), first + len(fact))]


def find(planted: Planted, items: Sequence[Turn]) -> Hit | None:
    """The place by which the items have quoted enough of the fact's content words.

    Many facts come with a second clause, so a third of the words is enough, but one alone is not.
    """
    wanted, shown = set(keywords(planted.task.fact)), set[str]()
    for place, item in enumerate(items, start=1):
        if item.role == "user" and (part := quoted_part(planted, item.text)):
            shown |= wanted.intersection(keywords(part))
            if part == planted.task.fact or 2 * len(shown) > len(wanted):
                return Hit(place, is_partial=False)
            if len(shown) >= max(2, len(wanted) / 3):
                return Hit(place, is_partial=True)
    return None
