"""Reads the cue file. Secrets keep their punctuation, so cues are matched on text, not words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from graphmem.language.cues import phrases, table
from graphmem.language.secrets.passage import Passage

# About a dozen words: context further from a label than this is about something else.
_CONTEXT = 70
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\da-zA-Z_]+")
_LAST_WORD = re.compile(r"([a-z0-9']+)[ _-]$")


class Label(NamedTuple):
    """One family of names for a secret. The cue file explains the fields."""

    kind: str
    shape: str
    digits: range
    stated: bool
    needs: re.Pattern[str] | None
    unless: re.Pattern[str] | None
    not_after: frozenset[str]
    not_before: re.Pattern[str] | None


class Mention(NamedTuple):
    """A label's place in a text."""

    start: int
    end: int
    label: Label


def _spell_out(listed: str) -> Iterator[str]:
    for phrase in phrases(listed):
        if " " in phrase:
            yield from map(" ".join, product(*(word.split("/") for word in phrase.split())))
        else:
            yield phrase  # Alone, "a/c" is an abbreviation and not a choice.


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Matches whole names, the longest first. Grouping by initial makes a search much faster."""
    endings: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names, key=lambda name: (-len(name), name)):
        edge = "(?![a-z])" if name[-1].isascii() and name[-1].isalnum() else ""
        endings[name[0]].append(re.escape(name[1:]) + edge)
    branches = []
    for initial, rest in endings.items():
        edge = "(?<![a-z0-9].)" if initial.isascii() and initial.isalnum() else ""
        branches.append(f"{re.escape(initial)}{edge}(?:{'|'.join(rest)})")
    return re.compile("|".join(branches))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(_spell_out(table("secrets")["words"][name]))


@cache
def pattern(name: str) -> re.Pattern[str]:
    return _any_of(words(name))


@cache
def _labels() -> dict[str, list[Label]]:
    by_name: dict[str, list[Label]] = defaultdict(list)
    for row in table("secrets")["labels"]:
        fewest, most = row.get("digits", (0, 0))
        needs, unless, not_before = (
            _any_of(_spell_out(row[field])) if field in row else None
            for field in ("needs", "unless", "not_before")
        )
        not_after = frozenset(_spell_out(row.get("not_after", "")))
        digits = range(fewest, most + 1)
        context = (needs, unless, not_after, not_before)
        label = Label(row["kind"], row["shape"], digits, row.get("stated", False), *context)
        for name in _spell_out(row["names"]):
            by_name[name].append(label)
    return dict(by_name)


@cache
def _label_names() -> re.Pattern[str]:
    return _any_of(_labels())


def mentions(passage: Passage) -> Iterator[Mention]:
    """The labels in a text whose surroundings agree that they name a secret."""
    lower = passage.lower
    for match in _label_names().finditer(lower):
        start, end = match.span()
        around = (lower, max(0, start - _CONTEXT), end + _CONTEXT)
        for label in _labels()[match[0]]:
            if label.needs and not label.needs.search(*around):
                continue
            if label.unless and label.unless.search(*around):
                continue
            if label.not_before and label.not_before.match(lower, end + lower.startswith(" ", end)):
                continue
            previous = label.not_after and _LAST_WORD.search(lower, max(0, start - 16), start)
            if not (previous and previous[1] in label.not_after):
                yield Mention(start, end, label)


def name_words(name: str) -> list[str]:
    """
    >>> name_words("stripeAPIKey_2")
    ['stripe', 'api', 'key']
    """
    return [word.lower() for word in _NAME_WORD.findall(name)]


@lru_cache(maxsize=1024)
def label_of_field(name: str) -> Label | None:
    """What a variable or field holds, going by how its name ends: `DB_PASSWORD`, `apiKey`."""
    parts = name_words(name)
    while parts:
        for first in range(max(0, len(parts) - 3), len(parts)):
            for label in _labels().get(" ".join(parts[first:]), ()):
                vague = label.needs or label.stated
                if not vague and not (first and parts[first - 1] in label.not_after):
                    return label
        if parts[-1].endswith(("password", "passwd", "密码")):  # PGPASSWORD
            return _labels()["password"][0]
        if parts.pop() not in words("name_endings"):
            break
    return None
