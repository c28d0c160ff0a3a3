"""Runs the finders over a text and cuts out what they find."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphmem.errors import InputError
from graphmem.language.secrets.passage import REMOVED, Finding, Passage
from graphmem.language.secrets.shapes import is_password_like

# A cut can bring a label within reach of another value, so the result is screened again until
# nothing changes. That takes two passes in practice; the cap keeps the time linear.
_MOST_PASSES = 5
_WORD = re.compile(r"[!#-&*+\--9?-Z^_a-z~]{5,}")


class Screened(NamedTuple):
    """A text without its secrets. `values` are the secrets themselves: never store or log them."""

    text: str
    kinds: tuple[str, ...]
    values: tuple[str, ...]


def _repeats(passage: Passage, findings: list[Finding]) -> Iterator[Finding]:
    """A password that is labelled once is as secret the second time."""
    values = {passage.text[start:end]: kind for start, end, kind in findings}
    odd = {value: kind for value, kind in values.items() if is_password_like(value)}
    for match in _WORD.finditer(passage.text) if odd else ():
        word = match[0] if match[0] in odd else match[0].rstrip(".?!")
        if word in odd:
            yield Finding(match.start(), match.start() + len(word), odd[word])


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda found: (found.start, -found.end)):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _find(text: str, asked: str) -> list[Finding]:
    # Their patterns are slow to compile, and a process that only recalls never needs them.
    from graphmem.language.secrets.code import find_in_code
    from graphmem.language.secrets.keys import find_keys
    from graphmem.language.secrets.numbers import find_numbers
    from graphmem.language.secrets.prose import find_in_prose
    from graphmem.language.secrets.replies import find_in_reply, requested

    passage = Passage.of(text)
    finders = (find_keys, find_numbers, find_in_code, find_in_prose)
    findings = [finding for find in finders for finding in find(passage)]
    for label in requested(asked) if asked else ():
        findings += find_in_reply(passage, label)
    findings += list(_repeats(passage, findings))
    # Part of an earlier cut's mark can pass for a value.
    return [f for f in _merged(findings) if f"[{text[f.start : f.end].strip('[]')}]" != REMOVED]


def remove_secrets(text: str, asked: str = "") -> Screened:
    """Replaces each secret with "[removed]". `asked` is the assistant's previous turn.

    >>> remove_secrets("the wifi password is hunter2, and the cat is called Miso").text
    'the wifi password is [removed], and the cat is called Miso'
    >>> remove_secrets("4821", asked="What is your PIN?").text
    '[removed]'
    """
    for name, given in (("text", text), ("asked", asked)):
        if not isinstance(given, str):
            raise InputError(f"`{name}` must be a string, not {type(given).__name__}.")
    kinds: dict[str, None] = {}
    values: dict[str, None] = {}
    for _ in range(_MOST_PASSES):
        if not (findings := _find(text, asked)):
            break
        pieces, position = [], 0
        for start, end, kind in findings:
            pieces += [text[position:start], REMOVED]
            kinds[kind] = values[text[start:end]] = None
            position = end
        text = "".join(pieces) + text[position:]
    return Screened(text, tuple(kinds), tuple(values))
