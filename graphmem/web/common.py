"""What the routes share: the memory that they work on, and the base of their bodies."""

from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from graphmem.memory import Memory
from graphmem.state.view import View

PAGE = 50  # Entries of a list that has no bound: conversations, messages and the log.

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]
Offset = Annotated[int, Field(ge=0)]


class Body(BaseModel):
    # A misspelt field must not pass for its default, least of all in an erasure.
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def _memory(request: Request) -> Memory:
    memory: Memory = request.app.state.memory
    return memory


Opened = Annotated[Memory, Depends(_memory)]


def _view(memory: Opened) -> View:
    """For reading what the public API does not list: consent, messages and past facts."""
    return memory._view()


Seen = Annotated[View, Depends(_view)]


def words_by_id(view: View, id: str) -> str | None:
    """The words of a fact or a message, unless it has been erased."""
    for found in view.snapshots.values():
        if record := found.ledger.facts.get(id) or found.index.get(id):
            return record.text
    return None


def has_words(text: str, query: str) -> bool:
    """
    >>> has_words("My cat Miso", "miso CAT"), has_words("My cat Miso", "cat dog")
    (True, False)
    """
    folded = text.casefold()
    return all(word in folded for word in query.casefold().split())
