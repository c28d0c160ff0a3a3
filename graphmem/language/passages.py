"""Cuts a message into the passages that search returns, and gives their keywords."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from graphmem.language.cues import cues
from graphmem.language.tokens import estimate_tokens
from graphmem.language.words import UNSPACED, Word, Words, sentences, span_text, stem

PASSAGE_TOKENS = 100
_PASSAGE_CHARACTERS = 4 * PASSAGE_TOKENS


class Passage(NamedTuple):
    start: int
    end: int
    terms: list[str]


@cache
def _stop_words() -> frozenset[str]:
    lists = ("prepositions", "pronouns", "auxiliaries", "determiners", "no_keyword")
    return frozenset(word for name in lists for word in cues(f"grammar.{name}").vocabulary())


def terms(words: Words) -> list[str]:
    """Stems; in scripts without spaces, single characters and pairs of them."""
    spelled = (word.norm for word in words if not word.is_mark)
    found = [stem("".join(word.split())[:40]) for word in spelled if word not in _stop_words()]
    pairs = (a.norm + b.norm for a, b in pairwise(words) if a.end == b.start and _unspaced(a, b))
    return [*found, *pairs]


def keywords(text: str) -> list[str]:
    return [term for words in sentences(text) for term in terms(words)]


def _unspaced(*words: Word) -> bool:
    return all(UNSPACED.match(word.norm) for word in words)


def _fits(text: str, first: Word, last: Word) -> bool:
    short = last.end - first.start <= _PASSAGE_CHARACTERS
    return short and estimate_tokens(text[first.start : last.end]) <= PASSAGE_TOKENS


def _pieces(text: str, words: list[Word]) -> Iterator[list[Word]]:
    """A sentence, in halves and halves again until each fits."""
    if len(words) == 1 or _fits(text, words[0], words[-1]):
        yield words
    else:
        yield from _pieces(text, words[: len(words) // 2])
        yield from _pieces(text, words[len(words) // 2 :])


def passages(text: str) -> list[Passage]:
    groups: list[list[Word]] = []
    for piece in (piece for words in sentences(text) for piece in _pieces(text, words)):
        if groups and _fits(text, groups[-1][0], piece[-1]):
            groups[-1] += piece
        else:
            groups.append(piece)
    return [
        Passage(start, start + min(len(span_text(text, words)), _PASSAGE_CHARACTERS), terms(words))
        for words in groups
        for start in [words[0].start]
    ]
