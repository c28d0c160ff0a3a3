"""Splits text into sentences and normalised words that remember where they came from."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import Stemmer

if TYPE_CHECKING:
    from spacy.language import Language

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u0e00-\u0e7f"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
UNSPACED = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+|[^\w\s]")
_LINE = re.compile(r"[^\n\r。！？]+[。！？]*")
_ACCENT = re.compile("[\u0300-\u036f]")
# spaCy's affix rules are quadratic in the length of an unbroken run, and no word is this long.
_OVERLONG = re.compile(r"\S{80,}")
_SAME = {"&": "and", "’": "'", "“": '"', "”": '"', "–": "-", "、": ",", "。": ".", "ı": "i"}
# spaCy reads these as contractions, but people mean a document and a weekday.
_NOT_CONTRACTIONS = {"id", "Id", "wed", "Wed"}

_lock = threading.Lock()
_stemmers = threading.local()


class Word(NamedTuple):
    """A word or punctuation mark, in lower case, with contractions spelled out."""

    norm: str
    start: int
    end: int

    @property
    def is_mark(self) -> bool:
        return not self.norm[0].isalnum() and self.norm != "'s"


Words = Sequence[Word]


@cache
def _pipeline() -> "Language":
    import spacy

    nlp = spacy.blank("en")
    rules = nlp.tokenizer.rules  # type: ignore[union-attr]
    kept = {text: rule for text, rule in rules.items() if text not in _NOT_CONTRACTIONS}
    nlp.tokenizer.rules = kept  # type: ignore[union-attr]
    nlp.add_pipe("sentencizer")
    nlp.max_length = 2**31
    return nlp


@cache
def _special_cases() -> frozenset[str]:
    return frozenset(_pipeline().tokenizer.rules)  # type: ignore[union-attr]


def fold(text: str) -> str:
    """Lower case without accents, so that "Crème" and "creme" are one word."""
    if text.isascii():
        return _SAME.get(text) or text.lower()
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).strip()
    return _SAME.get(text) or unicodedata.normalize("NFC", folded) or text


def stem(word: str) -> str:
    """The word without its ending: "quitting" and "quits" give "quit"."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(singular(word)))


def singular(word: str) -> str:
    """A key that a noun shares with its plural. It need not be a word.

    >>> singular("lilies") == singular("lily"), singular("cookies") == singular("cookie")
    (True, True)
    """
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    if len(word) > 4 and word.endswith(("che", "she", "sse", "xe", "oe")):
        return word[:-1]
    return word[:-2] + "y" if len(word) > 4 and word.endswith("ie") else word


def _pieces(text: str, offset: int) -> Iterator[Word]:
    for piece in _PIECE.finditer(text):
        yield Word(fold(piece[0]), offset + piece.start(), offset + piece.end())


def _spaced_sentences(line: str, offset: int) -> Iterator[list[Word]]:
    nlp = _pipeline()
    line = _OVERLONG.sub(lambda run: " " * len(run[0]), line.replace("’", "'"))
    # The zone frees the words afterwards; spaCy would otherwise keep every one for good.
    with _lock, nlp.memory_zone():
        tokens = [(t.text, t.norm_, offset + t.idx, t.is_sent_start) for t in nlp(line)]
    words: list[Word] = []
    for index, (text, norm, start, opens) in enumerate(tokens):
        if opens and words:
            yield words
            words = []
        end = start + len(text)
        joined_left = index > 0 and tokens[index - 1][2] + len(tokens[index - 1][0]) == start
        joined_right = index + 1 < len(tokens) and tokens[index + 1][2] == end
        lower = text.lower()
        if lower == "'s" or (lower == "s" and joined_left):
            words.append(Word("'s", start, end))
        elif joined_left and lower in _CLITICS and words and words[-1].norm in _CLITIC_HOSTS:
            words.append(Word(_CLITICS[lower], start, end))
        elif joined_left and lower in ("n't", "nt"):
            words.append(Word("not", start, end))
        elif joined_right and lower in ("ca", "wo") and tokens[index + 1][1] == "not":
            words.append(Word({"ca": "can", "wo": "will"}[lower], start, end))
        elif norm in ("going", "to") and lower in ("gon", "na", "ta") and text.isalpha():
            words.append(Word(norm, start, end))
        else:
            words.extend(_pieces(text, start))
    if words:
        yield words


_CLITIC_HOSTS = {"i", "we", "you", "they", "he", "she", "it", "who", "that", "there", "what"}
_CLITICS = {
    mark + short: full
    for short, full in {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}.items()
    for mark in ("", "'")
}


def sentences(text: str) -> list[list[Word]]:
    """The sentences of a text. In scripts without spaces, each character is a word.

    >>> [[word.norm for word in words] for words in sentences("I can't. Im on St. John's")]
    [['i', 'can', 'not', '.'], ['i', 'am', 'on', 'st', '.', 'john', "'s"]]
    """
    found: list[list[Word]] = []
    for line in _LINE.finditer(text):
        if UNSPACED.search(line[0]):
            found.append(list(_pieces(line[0], line.start())))
        else:
            found.extend(_spaced_sentences(line[0], line.start()))
    return [words for words in found if words]


def norms(phrase: str) -> list[str]:
    """The normalised words of a name or cue, as `sentences` would give them."""
    plain = phrase.lower().split()
    if all(w.isascii() and w.isalpha() and w not in _special_cases() for w in plain):
        return plain
    return [word.norm for words in sentences(phrase) for word in words]


def span_text(text: str, words: Words) -> str:
    return text[words[0].start : words[-1].end]
