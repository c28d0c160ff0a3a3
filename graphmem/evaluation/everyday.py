"""How often everyday turns raise an alert for a user with many high-stakes facts."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from graphmem.evaluation.files import read_cases
from graphmem.importing.transcripts import read_transcript
from graphmem.memory import Memory

_NOW = datetime(2025, 6, 16, 9, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    alerts: list[str]


def run(facts: Path, background: Path) -> tuple[int, list[Turn]]:
    """The number of high-stakes facts, and each user turn with its alerts, to be judged."""
    turns = (turn for conversation in read_transcript(background) for turn in conversation.messages)
    requests = [turn["content"] for turn in turns if turn["role"] == "user"]
    with Memory(":memory:", user="everyday", consent="all", clock=lambda: _NOW) as memory:
        for number, row in enumerate(read_cases(facts, ["said"])):
            memory.add(row["said"], conversation=str(number))
        at_stake = sum(fact.stakes != "low" for fact in memory.facts())
        return at_stake, [
            Turn(text, list(map(str, memory.recall(text).alerts))) for text in requests
        ]
