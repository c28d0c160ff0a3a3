"""Cue phrases, kept as data in the TOML files beside this module.

A phrase is written in normalised words ("do not", "i am"), and `a/b` offers a choice for one
word. Unlike the map's names, cues match exactly, because tense and number carry their meaning.
"""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib import resources
from itertools import product
from typing import Any, NamedTuple

from graphmem.language.words import UNSPACED, Words

CLOSING_WORDS = 6  # How far back `Cues.closes` looks.


class Span(NamedTuple):
    """Word positions, the end exclusive."""

    start: int
    end: int


class Cues:
    """A set of phrases to look for in a run of words."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: set[tuple[str, ...]] = set()
        for phrase in phrases:
            choices = (word.split("/") if word != "/" else [word] for word in phrase.split())
            for words in product(*choices):
                pieces = (list(w) if UNSPACED.match(w) else [w] for w in words if w)
                self._phrases.add(tuple(piece for word in pieces for piece in word))
        # Nearly every look-up fails, and these let it fail at the first word or the second.
        self.openers = frozenset(words[0] for words in self._phrases)
        self._closers = frozenset(words[-1] for words in self._phrases)
        self._single = frozenset(words[0] for words in self._phrases if len(words) == 1)
        self._longest = {words[:2]: len(words) for words in sorted(self._phrases, key=len)}

    def __contains__(self, word: str) -> bool:
        return word in self._single

    def vocabulary(self) -> set[str]:
        return {word for phrase in self._phrases for word in phrase}

    def length_at(self, words: Words, index: int) -> int:
        """How many words the longest phrase that starts at `index` has; 0 if none does."""
        if not 0 <= index < len(words) or (first := words[index].norm) not in self.openers:
            return 0
        if index + 1 < len(words) and (most := self._longest.get((first, words[index + 1].norm))):
            ahead = tuple([word.norm for word in words[index : index + most]])
            for length in range(len(ahead), 1, -1):
                if ahead[:length] in self._phrases:
                    return length
        return int(first in self._single)

    def find(self, words: Words) -> list[Span]:
        """The longest phrases, left to right, that do not overlap."""
        spans: list[Span] = []
        for index, word in enumerate(words):
            free = word.norm in self.openers and (not spans or index >= spans[-1].end)
            if free and (length := self.length_at(words, index)):
                spans.append(Span(index, index + length))
        return spans

    def within(self, words: Words) -> bool:
        for index, word in enumerate(words):
            if word.norm in self.openers and self.length_at(words, index):
                return True
        return False

    def opens(self, words: Words) -> bool:
        return self.length_at(words, 0) > 0

    def closes(self, words: Words) -> bool:
        if not words or words[-1].norm not in self._closers:
            return False
        tail = tuple([word.norm for word in words[-CLOSING_WORDS:]])
        return any(tail[index:] in self._phrases for index in range(len(tail)))


@cache
def table(file: str) -> dict[str, Any]:
    """The raw content of one of the TOML files."""
    return tomllib.loads((resources.files(__name__) / f"{file}.toml").read_text(encoding="utf-8"))


def phrases(text: str) -> list[str]:
    """Lists are written as one string, with `|` or a line break between phrases."""
    return [phrase.strip() for phrase in text.replace("\n", "|").split("|") if phrase.strip()]


@cache
def words_of(file: str, *lists: str) -> frozenset[str]:
    """The phrases of one word in several lists, for a single look-up in place of many."""
    found = (cues(f"{file}.{name}") for name in lists)
    return frozenset(word for listed in found for word in listed.openers if word in listed)


@cache
def cues(path: str) -> Cues:
    """The list at a dotted path, whose first part is the file: `cues("stance.negation")`."""
    file, *keys = path.split(".")
    value: Any = table(file)
    for key in keys:
        value = value[key]
    return Cues(phrases(value))
