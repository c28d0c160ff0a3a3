"""Finds names in a sentence, by the rules under "How names match" in docs/pack-format.md."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from graphmem.language.words import Words, norms, singular, stem

T = TypeVar("T")

_DETERMINERS = frozenset(
    ["a", "an", "the", "my", "our", "your", "his", "her", "their", "some", "this", "these", "that"]
)
_SILENT = frozenset(["-", "'", "'s", ".", "/"])
# The parts of a `+` name belong together only if they are near: about one long clause.
_PART_REACH = 14


class Match(NamedTuple, Generic[T]):
    value: T
    positions: tuple[int, ...]
    scattered: bool


class Trie(Generic[T]):
    """Runs of keys, in one flat table. It loads many times faster than nested nodes."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[T, ...]] = {}
        self._starts: set[str] = set()

    def add(self, keys: tuple[str, ...], value: T) -> None:
        self._starts.update(" ".join(keys[:length]) for length in range(1, len(keys)))
        if value not in (known := self._values.get(run := " ".join(keys), ()))[-4:]:
            self._values[run] = (*known, value)

    def find(
        self, keys: list[str], plain: list[str]
    ) -> Iterator[tuple[tuple[T, ...], tuple[int, ...]]]:
        """The values of each run that is there, with its positions."""
        pending: list[tuple[str, tuple[int, ...]]] = [(key, (i,)) for i, key in enumerate(keys)]
        while pending:
            run, taken = pending.pop()
            if run in self._values:
                yield self._values[run], taken
            if run in self._starts:
                pending += [
                    (f"{run} {keys[index]}", (*taken, index))
                    for index in _successors(plain, taken[-1])
                ]


def _successors(plain: list[str], index: int) -> Iterator[int]:
    """Where a name may go on: past silent marks, and past a determiner and one adjective."""
    spare = 0
    for following in range(index + 1, min(index + 6, len(plain))):
        word = plain[following]
        if word in _SILENT:
            continue
        yield following
        if word in _DETERMINERS:
            spare = 1
        elif spare and word.isalnum():
            spare = 0
        else:
            return


def _stem(word: str) -> str:
    return "my" if word == "our" else stem(word)


def _content(name: str) -> list[str]:
    words = [word for word in norms(name) if word not in _SILENT]
    # A determiner at either end is part of the name: "the pill", "vitamin a".
    # So is "the" after a preposition: "on the pill" is not "on pills".
    ends = (0, len(words) - 1, *(1,) * (words[:2] == ["on", "the"]))
    return [word for i, word in enumerate(words) if i in ends or word not in _DETERMINERS]


def name_key(name: str) -> tuple[str, ...]:
    """Two names match the same text exactly when their keys are equal."""
    if _parts(name):
        return (" ".join(name.lower().split()),)
    words = _content(name)
    return (singular(words[0]),) if len(words) == 1 else tuple(map(_stem, words))


def _parts(name: str) -> list[str]:
    return name.split(" + ") if " + " in name else []


class PhraseIndex(Generic[T]):
    """Maps names to values, and finds every occurrence, overlapping ones included."""

    def __init__(self) -> None:
        self._single: dict[str, tuple[T, ...]] = {}
        self._several: Trie[T] = Trie()
        self._parts: Trie[tuple[int, int]] = Trie()
        self._patterns: list[tuple[T, int]] = []

    def add(self, name: str, value: T) -> None:
        if parts := _parts(name):
            for number, part in enumerate(parts):
                for choice in part.split("/"):
                    keys = tuple(map(_stem, _content(choice)))
                    self._parts.add(keys, (len(self._patterns), number))
            self._patterns.append((value, len(parts)))
            return
        key = name_key(name)
        if len(key) > 1:
            self._several.add(key, value)
            # "Stir-fry" is also typed as one word, but "SAM-e" is not "same".
            if (
                len(key) == 2
                and len(key[1]) > 1
                and "-" in name
                and name.replace("-", "").isalpha()
            ):
                self.add(name.replace("-", ""), value)
        elif key and value not in (known := self._single.get(key[0], ())):
            self._single[key[0]] = (*known, value)

    def named(self, word: str) -> tuple[T, ...]:
        """The values that this one word names."""
        return self._single.get(singular(word), ())

    def find(self, words: Words) -> list[Match[T]]:
        plain = [word.norm for word in words]
        stems = [_stem(word) for word in plain]
        found = [
            Match(value, (index,), False)
            for index, word in enumerate(plain)
            for value in self.named(word)
        ]
        several = self._several.find(stems, plain)
        found += [Match(value, at, False) for values, at in several for value in values]
        return found + list(self._find_patterns(stems, plain))

    def _find_patterns(self, stems: list[str], plain: list[str]) -> Iterator[Match[T]]:
        runs = list(self._parts.find(stems, plain))
        # A common word is a part of hundreds of patterns, and few of them have a second part here.
        present = {part for parts, _ in runs for part in parts}
        likely = {pattern for pattern, part in present if part == 1 and (pattern, 0) in present}
        seen: dict[int, dict[int, list[tuple[int, ...]]]] = defaultdict(lambda: defaultdict(list))
        for found, positions in runs if likely else ():
            for pattern, part in found:
                if pattern in likely:
                    seen[pattern][part].append(positions)
        for pattern, parts in seen.items():
            value, needed = self._patterns[pattern]
            if len(parts) == needed and (taken := _gather(list(parts.values()))):
                yield Match(value, taken, True)


def _gather(parts: list[list[tuple[int, ...]]]) -> tuple[int, ...]:
    """One occurrence of each part, near each other and sharing no word; empty if there is none."""
    others = [sorted((at[0], order, at) for order, at in enumerate(part)) for part in parts[1:]]
    for first in sorted(parts[0]):
        taken = set(first)
        for occurrences in others:
            low = bisect_left(occurrences, (first[0] - _PART_REACH,))
            high = bisect_left(occurrences, (first[0] + _PART_REACH + 1,))
            near = [
                (abs(start - first[0]), order, at)
                for start, order, at in occurrences[low:high]
                if taken.isdisjoint(at)
            ]
            if not near:
                break
            taken.update(min(near)[2])
        else:
            return tuple(sorted(taken))
    return ()
