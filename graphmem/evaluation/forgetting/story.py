"""Writes what a user says over some days, and what is true at the end, from the templates."""

import random
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from string import Formatter
from typing import Any

from graphmem.evaluation.harness.history import shipped

HIGH_STAKES, USED, UNUSED, CHANGED = "high stakes", "lasting, used", "lasting, unused", "changed"
RECENT, OLD, ENDED = "recent episode", "old episode", "ended"
HOLDING = (HIGH_STAKES, USED, UNUSED, CHANGED, RECENT)

_START = datetime(2024, 1, 1, tzinfo=UTC)
# In 40 days. A longer story keeps the rates, and chatter stands in when the templates run out.
_TURNS, _EPISODES, _HIGH_STAKES, _LASTING, _CHANGES = 110, 33, 6, 14, 4
_BETWEEN_USES = 7, 35  # Days.
_RECENT_DAYS = 7
_OLD_EPISODES_ASKED = 40


@dataclass(frozen=True, order=True)
class Said:
    at: datetime
    text: str


@dataclass(frozen=True)
class Probe:
    """At the end, `question` should find the `key` words of what was said, if they still hold."""

    kind: str
    said: Said
    key: str
    question: str
    risky: str = ""


@dataclass
class Story:
    end: datetime
    turns: list[Said] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)


def templates() -> Path:
    return shipped("forgetting/templates.toml")


def _fillings(text: str, slots: Mapping[str, Sequence[str]]) -> Iterator[dict[str, str]]:
    names = list(dict.fromkeys(name for _, name, _, _ in Formatter().parse(text) if name))
    for values in product(*(slots[name] for name in names)):
        yield dict(zip(names, values, strict=True))


class _Writer:
    def __init__(self, days: int, seed: int) -> None:
        self._days, self._chance = days, random.Random(seed)
        self._rows: dict[str, Any] = tomllib.loads(templates().read_text(encoding="utf-8"))
        self.story = Story(_START + timedelta(days=days))

    def _some(self, rows: Sequence[Any], in_40_days: int) -> list[Any]:
        count = max(round(in_40_days * self._days / 40), 1)
        return self._chance.sample(rows, min(count, len(rows)))

    def _say(self, text: str, day: float) -> Said:
        self.story.turns.append(said := Said(_START + timedelta(minutes=int(day * 1440)), text))
        return said

    def _day(self, first: float = 0, last: float = 1) -> float:
        """Between two shares of the whole time."""
        return self._days * self._chance.uniform(first, last)

    def _probe(self, kind: str, said: Said, key: str, question: str, risky: str = "") -> None:
        self.story.probes.append(Probe(kind, said, key, question, risky))

    def high_stakes(self) -> None:
        """Said once, early, and never needed until the end: the hardest case for forgetting."""
        for said, key, question, risky in self._some(self._rows["high_stakes"], _HIGH_STAKES):
            self._probe(HIGH_STAKES, self._say(said, self._day(0, 0.5)), key, question, risky)

    def lasting(self) -> None:
        for place, row in enumerate(self._some(self._rows["lasting"], _LASTING)):
            (said, key, question, use), day, is_used = row, self._day(0, 0.8), place % 2 == 0
            self._probe(USED if is_used else UNUSED, self._say(said, day), key, question)
            while is_used and (day := day + self._chance.uniform(*_BETWEEN_USES)) < self._days:
                self._say(use, day)

    def changes(self) -> None:
        for row in self._some(self._rows["changes"], _CHANGES):
            first, old_key, then, new_key, question = row
            self._probe(ENDED, self._say(first, self._day(0, 0.45)), old_key, question)
            later = self._say(then, self._day(0.55, 1))
            if new_key:
                self._probe(CHANGED, later, new_key, question)

    def episodes(self) -> None:
        slots, old = self._rows["slots"], 0
        # No two episodes answer the same question.
        asked = [(row, f) for row in self._rows["episodes"] for f in _fillings(row[2], slots)]
        for row, fixed in self._some(asked, _EPISODES):
            filling = self._chance.choice(list(_fillings(row[0], slots))) | fixed
            said, key, question = (text.format(**filling) for text in row)
            turn = self._say(said, day := self._day())
            if day >= self._days - _RECENT_DAYS:
                self._probe(RECENT, turn, key, question)
            elif (old := old + 1) <= _OLD_EPISODES_ASKED:
                self._probe(OLD, turn, key, question)

    def chatter(self) -> None:
        slots = self._rows["slots"]
        for _ in range(round(_TURNS * self._days / 40) - len(self.story.turns)):
            text = self._chance.choice(self._rows["chatter"])
            self._say(text.format(**self._chance.choice(list(_fillings(text, slots)))), self._day())


def write_story(days: int, seed: int) -> Story:
    writer = _Writer(days, seed)
    for part in (
        writer.high_stakes,
        writer.lasting,
        writer.changes,
        writer.episodes,
        writer.chatter,
    ):
        part()
    writer.story.turns.sort()
    return writer.story
