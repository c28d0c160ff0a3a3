"""The text under inspection, and what is found in it."""

import re
from typing import NamedTuple

REMOVED = "[removed]"
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"

_LOOKS = {
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”「」«»", '"'),
    **dict.fromkeys("‐‑–—－", "-"),
    **dict.fromkeys("\0\r\t\u00a0\u2009\u202f\u3000", " "),
    **{chr(ord(plain) + 0xFEE0): plain for plain in ":=@#()"},
    **{chr(code + 0xFEE0): chr(code) for code in range(128) if chr(code).isalnum()},
    "İ": "I",  # The only letter that grows longer in lower case.
}
_ODD = re.compile(f"[{re.escape(''.join(_LOOKS))}]")
_SENTENCE_END = re.compile(r"[.!?] |[\n。！？]")


class Finding(NamedTuple):
    """Where a secret stands, the end exclusive."""

    start: int
    end: int
    kind: str


class Passage(NamedTuple):
    """Two plain spellings of a text. Both keep every character's position."""

    text: str
    lower: str

    @classmethod
    def of(cls, text: str) -> "Passage":
        plain = _ODD.sub(lambda odd: _LOOKS[odd[0]], text)
        return cls(plain, plain.lower())

    def before(self, position: int, reach: int) -> str:
        """At most `reach` characters of the sentence up to `position`, in lower case."""
        return _SENTENCE_END.split(self.lower[max(0, position - reach) : position])[-1]
