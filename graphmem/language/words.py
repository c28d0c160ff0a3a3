"""Splits text into sentences and normalised words that remember where they came from."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import Stemmer

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u0e00-\u0e7f"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
UNSPACED = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+|[^\w\s]")
_LINE = re.compile(r"[^\n\r。！？]+[。！？]*")
_ACCENT = re.compile("[\u0300-\u036f]")
_OVERLONG = re.compile(r"\S{80,}")  # No word is this long.
_LONGEST_SENTENCE = 300  # Words and marks. Some rules look at every pair within a sentence.
_SAME = {"&": "and", "’": "'", "“": '"', "”": '"', "–": "-", "、": ",", "。": ".", "ı": "i"}

_HOSTS = "i|we|you|they|he|she|it|who|that|there|what"
_NEGATED = "ai|are|ca|could|did|does|do|had|has|have|is|must|need|sha|should|was|were|wo|would"
_CONTRACTION = rf"""
    (?P<verb>[a-z]+(?=n't) | (?:{_NEGATED})(?=nt) | can(?=not)) n[o']?t
  | (?P<host>(?:{_HOSTS})(?=') | i(?=m|ve) | (?:you|they)(?=re|ve|ll|d) | we(?=ve) | it(?=ll))
    '?(?P<clitic>m|re|ve|ll|d)
  | (?P<owner>[a-z]+(?='s) | he|she|that|there|what|who|where|how) '?s
  | (?P<slurred>gon(?=na) | got(?=ta)) [nt]a
"""
_TOKEN = re.compile(
    rf"(?:{_CONTRACTION})(?![^\W_]) | (?<=[^\W_])(?P<suffix>'s)(?![^\W_]) | (?-i:{_PIECE.pattern})",
    re.VERBOSE | re.IGNORECASE,
)
_CONTRACTED = re.compile(_CONTRACTION, re.VERBOSE)
_IN_FULL = {
    **{"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"},
    **{"ca": "can", "wo": "will", "gon": "going"},
}
_ABBREVIATIONS = (
    "Dr|Mr|Mrs|Ms|Prof|St|Mt|Jr|Gen|Gov|Rev|Sen|Co|Corp|Inc|Ltd|Bros|vs|"
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Sept|Oct|Nov|Dec"
)
# The first group takes the stops that end nothing: an ellipsis, a title, "e.g." and initials.
_STOP = re.compile(
    rf"""
    (\.\.+ | \b(?:{_ABBREVIATIONS}|Ph\.D)\. | (?<![^\W\d_])(?:[A-Za-z]\.){{2,}}
      | (?<![a-z]{{2}}\ )(?<![\w'-])(?!I\.)[A-Za-z]\.(?=\ ))
  | (?:[.!?][.!?"”')\]*]*(?=\s) | (?<=[a-z]{{2}})[.!?](?=[A-Z][a-z ']))
    """,
    re.VERBOSE,
)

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


def _spaced_words(line: str, start: int, end: int, offset: int) -> list[Word]:
    words = []
    for token in _TOKEN.finditer(line, start, end):
        first, last = offset + token.start(), offset + token.end()
        if not token.lastgroup:
            words.append(Word(fold(token[0]), first, last))
        elif token["suffix"]:
            words.append(Word("'s", first, last))
        else:
            head = (token["verb"] or token["host"] or token["owner"] or token["slurred"]).lower()
            tail = {"verb": "not", "owner": "'s", "slurred": "to"}.get(token.lastgroup)
            middle = first + len(head)
            words.append(Word(head if token["owner"] else _IN_FULL.get(head, head), first, middle))
            words.append(Word(tail or _IN_FULL[fold(token["clitic"])], middle, last))
    return words


def _spaced_sentences(line: str, offset: int) -> Iterator[list[Word]]:
    line = _OVERLONG.sub(lambda run: " " * len(run[0]), line.replace("’", "'"))
    ends = (stop.end() for stop in _STOP.finditer(line) if not stop[1])
    for start, end in pairwise((0, *ends, len(line))):
        yield _spaced_words(line, start, end, offset)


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
    return [
        words[start : start + _LONGEST_SENTENCE]
        for words in found
        for start in range(0, len(words), _LONGEST_SENTENCE)
    ]


def norms(phrase: str) -> list[str]:
    """The normalised words of a name or cue, as `sentences` would give them."""
    plain = phrase.lower().split()
    if all(word.isascii() and word.isalpha() and not _CONTRACTED.fullmatch(word) for word in plain):
        return plain
    return [word.norm for words in sentences(phrase) for word in words]


def span_text(text: str, words: Words) -> str:
    return text[words[0].start : words[-1].end]
