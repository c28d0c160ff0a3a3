"""Which of a question's evidence a context holds."""

import re
from collections.abc import Sequence

from graphmem.evaluation.harness.history import Turn


def _has(text: str, answer: str) -> bool:
    """
    >>> _has("It took 3 weeks.", "3"), _has("It took 30 days.", "3"), _has("In paris!", "Paris.")
    (True, False, True)
    """
    words = re.escape(answer.strip().rstrip("."))
    return bool(words and re.search(rf"(?<!\w){words}(?!\w)", text, re.IGNORECASE))


def quotes(evidence: Turn, items: Sequence[Turn]) -> list[str]:
    source = evidence.conversation, evidence.role
    own = (item.text for item in items if (item.conversation, item.role) == source)
    return [text for text in own if text in evidence.text]


def is_found(evidence: Turn, answer: str, items: Sequence[Turn]) -> bool:
    """Where the turn contains the answer, a passage of it counts only if it does too."""
    needs_answer = _has(evidence.text, answer)
    return any(not needs_answer or _has(text, answer) for text in quotes(evidence, items))


def quoted_share(evidence: Turn, items: Sequence[Turn]) -> float:
    """Of the turn's characters."""
    starts = ((evidence.text.find(text), len(text)) for text in quotes(evidence, items))
    covered = {place for start, length in starts for place in range(start, start + length)}
    return len(covered) / max(len(evidence.text), 1)
