"""Fits lines into the token budget."""

from collections.abc import Callable
from dataclasses import dataclass

from graphmem.errors import InputError
from graphmem.reading.rendering import CLOSING, HEADINGS, OPENING

SKIPPED_LINES = 10  # After this many lines that do not fit, shorter ones are no longer sought.


@dataclass(frozen=True, slots=True)
class Line:
    section: str  # A key of HEADINGS, or "note".
    text: str
    key: object = None


class Page:
    """Lines claim room in the order offered, and print in the order of their sections."""

    def __init__(self, budget: int, count_tokens: Callable[[str], int]) -> None:
        self.budget, self._count_tokens = budget, count_tokens
        self.lines: list[Line] = []
        self._sections, self._texts, self._costs = set[str](), set[str](), dict[str, int]()
        self._spent = self.cost(f"{OPENING}\n{CLOSING}")

    def cost(self, text: str) -> int:
        if (count := self._costs.get(text)) is None:
            count = self._costs[text] = self._count_tokens(text)
        if not isinstance(count, int) or count < 0:
            raise InputError(f"count_tokens must return a number of tokens, not {count!r:.40}.")
        return count

    def offer(self, line: Line) -> bool:
        is_first = line.section in HEADINGS and line.section not in self._sections
        heading = f"{HEADINGS[line.section]}\n" if is_first else ""
        # Two facts from the same words share a line.
        cost = 0 if line.text in self._texts else self.cost(f"{heading}{line.text}\n")
        if fits := self._spent + cost <= self.budget:
            self._spent += cost
            self.lines.append(line)
            self._sections.add(line.section)
            self._texts.add(line.text)
        return fits

    def finish(self) -> str:
        """The count of the whole may exceed the sum of its parts, so it has the last word."""
        while self.lines and self.cost(text := self._text()) > self.budget:
            self.lines.pop()
        return text if self.lines else ""

    def _text(self) -> str:
        printed = [OPENING]
        for section in (*HEADINGS, "note"):
            if lines := list({line.text: None for line in self.lines if line.section == section}):
                printed += [HEADINGS[section], *lines] if section in HEADINGS else lines
        return "\n".join([*printed, CLOSING])
