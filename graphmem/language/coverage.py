"""Tells whether a text is in a language that the map covers: English or Chinese."""

import re
from collections.abc import Callable

from graphmem.language.cues import cues
from graphmem.language.spelling import is_english
from graphmem.language.words import Words

_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


def is_covered(words: Words, is_name: Callable[[str], bool]) -> bool:
    """False when most words are neither English, Chinese nor one of the map's names."""
    spelled = [word.norm for word in words if word.norm[0].isalpha()]
    if any(_KANA.match(word) for word in spelled):
        return False
    foreign = sum(
        word in cues("languages.function_words")
        or not (_HAN.match(word) or is_english(word) or is_name(word))
        for word in spelled
    )
    # A word or two in Latin letters is likelier a name or a typo than another language.
    too_short = len(spelled) < 3 and all(word.isascii() for word in spelled)
    return too_short or foreign * 2 < len(spelled) or not spelled
