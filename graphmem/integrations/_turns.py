"""Which part of a framework's history is the turn that has just been taken."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Said(NamedTuple):
    """A message of any framework. A "call" is the assistant's, and asks for a tool."""

    role: Literal["user", "assistant", "call", "tool"]
    text: str = ""


def latest_turn(history: Sequence[Said]) -> Sequence[Said]:
    """The user's last message, all that follows it, and whatever went unanswered before it.

    Earlier turns had their chance. To store them now would also store what was said while memory
    was paused, and what another user said in the same thread.

    >>> roles = "user assistant assistant user user call tool assistant".split()
    >>> [said.role for said in latest_turn([Said(role) for role in roles])]
    ['assistant', 'user', 'user', 'call', 'tool', 'assistant']
    >>> roles = "user assistant call tool assistant user".split()
    >>> [said.role for said in latest_turn([Said(role) for role in roles])]
    ['user']
    """
    start, answered, is_open = 0, 0, False
    for number, said in enumerate(history, start=1):
        if said.role == "user":
            start, is_open = answered, True
        elif said.role == "call":
            is_open = True  # What came before was only "Let me check".
        elif is_open:
            # A tool's result can be the answer, as with structured output.
            answered, is_open = number, said.role == "tool"
    return history[start:]


def as_messages(history: Sequence[Said]) -> list[dict[str, str]]:
    """Without tools' results, so that a web page or a file cannot plant a memory."""
    return [
        {"role": "user" if said.role == "user" else "assistant", "content": said.text}
        for said in history
        if said.role != "tool"
    ]
