"""A history as the memory is given it: dated turns, in conversations that are only numbered."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from graphmem.importing.transcripts import read_transcript

_START = datetime(2024, 1, 1, tzinfo=UTC)  # For a transcript that has no dates.


@dataclass(frozen=True, slots=True)
class Turn:
    conversation: str
    role: str
    text: str
    at: datetime


History = Sequence[Sequence[Turn]]


def read_history(path: Path) -> list[list[Turn]]:
    return [
        [
            Turn(str(number), m["role"], m["content"], m["at"] or _START + timedelta(days=number))
            for m in conversation.messages
        ]
        for number, conversation in enumerate(read_transcript(path), start=1)
    ]


def user_turns(history: History) -> list[Turn]:
    return [turn for conversation in history for turn in conversation if turn.role == "user"]


def shipped(name: str) -> Path:
    """A file of data/. The wheel holds it inside the package; a checkout holds it beside it."""
    package = Path(__file__).parents[2]
    return (package if (package / "data").is_dir() else package.parent) / "data" / name
