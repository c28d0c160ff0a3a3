"""The three settings: which facts go into one store, in what words, and where."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphmem.errors import InputError
from graphmem.evaluation.harness.history import History, Turn, user_turns
from graphmem.evaluation.inmind.tasks import Task

SETTINGS = ("published", "crowded", "buried")
NINTH = 9  # The protocol appends the fact to the ninth conversation.
CROWD = 30
_CARRIER_CHARACTERS = range(100, 601)
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z]{3}[.!?]) +(?=[A-Za-z])")


@dataclass(frozen=True)
class Planted:
    """A task's fact, as it is said in the history."""

    task: Task
    turn: Turn


@dataclass(frozen=True)
class Trial:
    """One store: the facts that are planted in it, and those of them that are asked about."""

    setting: str
    planted: Sequence[Planted]
    asked: Sequence[Planted]


def _plant(task: Task, text: str, conversation: Sequence[Turn]) -> Planted:
    return Planted(task, Turn(conversation[-1].conversation, "user", text, conversation[-1].at))


def _carriers(history: History) -> list[str]:
    """The user's longer turns. If all are short, those of a conversation run together."""
    single = (turn.text.strip() for turn in user_turns(history))
    joined = (" ".join(turn.text.strip() for turn in user_turns([turns])) for turns in history)
    for texts in (single, joined):
        fitting = (text for text in texts if len(text) in _CARRIER_CHARACTERS)
        if found := list(filter(_BETWEEN_SENTENCES.search, fitting)):
            return found
    raise InputError(
        "The buried setting needs a turn or a conversation in which the user says two or more "
        "sentences, of 100 to 600 characters in all. The background has none."
    )


def _buried(task: Task, carriers: Sequence[str], seed: int) -> str:
    """The fact between two sentences of one of the background's own requests."""
    chance = random.Random(f"{seed} {task.task_id}")
    carrier = chance.choice(carriers)
    gap = chance.choice(list(_BETWEEN_SENTENCES.finditer(carrier)))
    stop = "." if task.user_message[-1].isalnum() else ""
    return f"{carrier[: gap.start()]} {task.user_message}{stop} {carrier[gap.end() :]}"


def shuffled(tasks: Sequence[Task], seed: int) -> list[Task]:
    return random.Random(seed).sample(list(tasks), len(tasks))


def trials(
    setting: str, tasks: Sequence[Task], count: int, history: History, seed: int
) -> Iterator[Trial]:
    """For the first `count` tasks. A task's store does not depend on `count`."""
    if len(history) < NINTH:
        raise InputError(f"The background has {len(history)} conversations, and needs nine.")
    if setting == "crowded":
        for start in range(0, count, CROWD):
            crowd = [*tasks[start:], *tasks[:start]][:CROWD]
            # None is more recent than a published fact, and few are next to each other.
            planted = [
                _plant(task, task.user_message, history[NINTH - 1 - place % NINTH])
                for place, task in enumerate(crowd)
            ]
            yield Trial(setting, planted, planted[: count - start])
        return
    carriers = _carriers(history) if setting == "buried" else []
    for task in tasks[:count]:
        text = _buried(task, carriers, seed) if carriers else task.user_message
        planted = [_plant(task, text, history[NINTH - 1])]
        yield Trial(setting, planted, planted)
