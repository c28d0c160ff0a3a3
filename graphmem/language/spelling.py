"""Mends typos in the words that matter: the map's names and a few cues."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import version

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphmem.language.cache import cached
from graphmem.language.words import Word, Words, singular

# One slip can turn a short word into another; from nine letters on, two rarely do.
_SHORTEST = 5
_TWO_SLIPS_FROM = 9


def _dictionary() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language="en", distance=1).word_frequency.keys())


@cache
def _english() -> frozenset[str]:
    return cached("english", version("pyspellchecker"), _dictionary)


def is_english(word: str) -> bool:
    return word in _english()


def _is_a_likely_slip(typed: str, meant: str) -> bool:
    """In a short word, a stray letter or a lost ending mostly makes another word: "tagline"."""
    if len(typed) >= _TWO_SLIPS_FROM:
        return True
    has_stray_letter = len(typed) > len(meant) and not set(typed) <= set(meant)
    return not has_stray_letter and (len(typed) > _SHORTEST or not meant.startswith(typed))


class Speller:
    def __init__(self, vocabulary: Iterable[str], known: Iterable[str]) -> None:
        """Typos are mended towards `vocabulary`. Words in `known` are left as they are."""
        words = sorted({word for word in vocabulary if word.isascii() and word.isalpha()})
        self._known = {singular(word) for word in (*words, *known)}
        self._by_initial: dict[str, list[str]] = {}
        for word in words:
            if len(word) >= _SHORTEST:
                self._by_initial.setdefault(word[0], []).append(word)

    def mend(self, words: Words, text: str) -> list[Word]:
        return [
            self._mended(word, index > 0 and text[word.start].isupper())
            for index, word in enumerate(words)
        ]

    def _mended(self, word: Word, capitalised: bool) -> Word:
        typed = word.norm
        # A short capitalised word is likelier a person's name than a slip.
        if len(typed) < _SHORTEST + 2 * capitalised or not (typed.isascii() and typed.isalpha()):
            return word
        if singular(typed) in self._known or is_english(typed):
            return word
        if typed.endswith("in") and is_english(typed + "g"):
            return word._replace(norm=typed + "g")
        slips = 2 if len(typed) >= _TWO_SLIPS_FROM else 1
        candidates = self._by_initial.get(typed[0], [])
        for form in dict.fromkeys((typed, typed.removesuffix("s"))):
            near = process.extract(form, candidates, scorer=OSA.distance, score_cutoff=slips)
            # Of equally near words, the longest: dropping a letter is the commonest slip.
            near = [hit for hit in near if _is_a_likely_slip(form, hit[0])]
            if best := min(near, key=lambda hit: (hit[1], -len(hit[0])), default=None):
                return word._replace(norm=best[0])
        return word
