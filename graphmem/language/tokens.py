"""Estimates how many tokens a text takes, without any model's tokenizer."""

import re
from math import ceil

# Common tokenizers give most English words one token, and split digits into threes.
_PIECE = re.compile(r"[A-Za-z]{1,8}|[0-9]{1,3}|[\u0080-\u052f]{1,2}|\S|\n")


def estimate_tokens(text: str) -> int:
    """Errs on the high side, so that a budget holds.

    >>> estimate_tokens("Which flowers make a good centerpiece?")
    10
    """
    # A Chinese character or an emoji is one piece, but often two tokens or more.
    wide = 0 if text.isascii() else sum(len(char.encode()) - 2 for char in text if char > "\u07ff")
    return max(len(_PIECE.findall(text)) + ceil(wide / 2), ceil(len(text) / 4))
