"""Splits a sentence into clauses, and tells statements from questions and orders."""

from collections.abc import Collection

from graphmem.language.cues import Span, cues
from graphmem.language.words import UNSPACED, Words

_HARD_MARKS = frozenset(";:()—!?…")
# Unpunctuated text would otherwise be one clause, and the work on a clause is quadratic.
_LONGEST = 60


def skip_adverbs(words: Words, index: int = 0) -> int:
    """The position of the first word from `index` on that carries meaning."""
    adverbs = cues("grammar.adverbs")
    while index < len(words):
        step = adverbs.length_at(words, index) or words[index].is_mark
        if not step:
            break
        index += step
    return index


def is_question(clause: Words) -> bool:
    if clause and UNSPACED.match(clause[0].norm):
        return cues("grammar.question_marks").within(clause)
    openers = cues("grammar.question_openers")
    start = skip_adverbs(clause)
    start -= (
        start > 0 and clause[start - 1].norm == "when" and openers.length_at(clause, start - 1) > 1
    )
    rest = [word.norm for word in clause[start : start + 2]]
    # "was diagnosed in May" and "am on lithium" have only lost their "I".
    if len(rest) == 2 and rest[0] in ("am", "was", "have", "did") and rest[1] not in _ASKED_OF:
        return clause[-1].norm == "?"
    if _goes_on(clause, start):
        return clause[-1].norm == "?"
    return (openers.length_at(clause, start) > 0 and rest[:1] != ["which"]) or _is_which(
        clause, start
    )


_ASKED_OF = frozenset(["i", "you", "we", "he", "she", "it", "they", "the", "my", "that", "there"])


def _goes_on(words: Words, index: int) -> bool:
    """Whether a verb here has its subject further back: "(she's six) has a nut allergy"."""
    return cues("grammar.predicates").length_at(words, index) > 0


def _is_which(clause: Words, start: int) -> bool:
    """ "which flowers...", as opposed to "..., which is why"."""
    rest = [word.norm for word in clause[start : start + 2]]
    return rest[:1] == ["which"] and (
        clause[-1].norm == "?" or rest[-1] not in ("is", "i", "means")
    )


def is_request(clause: Words) -> bool:
    ordered = cues("grammar.imperatives").length_at(clause, skip_adverbs(clause)) > 0
    return ordered or is_question(clause)


def _opens_clause(words: Words, index: int, after_comma: bool) -> bool:
    index = skip_adverbs(words, index) if after_comma else index
    lists = ("grammar.subjects", "grammar.question_openers", "grammar.imperatives")
    return not _goes_on(words, index) and any(cues(name).length_at(words, index) for name in lists)


def _is_break(words: Words, index: int, start: int) -> bool:
    word, before = words[index], words[index - 1]
    lead = words[max(index - 3, 0) : index]
    if cues("grammar.leads_on").closes(lead) or cues("grammar.excepting").closes([before, word]):
        return _opens_clause(words, index + (before.norm != ":"), False)
    spaced_dash = before.norm == "-" and before.end < word.start
    if (before.norm in _HARD_MARKS and not word.is_mark) or spaced_dash:
        return True
    if cues("grammar.always_break").length_at(words, index):
        return True
    joiner = cues("grammar.conjunctions").length_at(words, index)
    if before.norm == ",":
        unspaced = UNSPACED.match(word.norm) is not None
        listing = word.norm in ("and", "or", "plus")
        return (
            unspaced or bool(joiner and not listing) or _opens_clause(words, index + joiner, True)
        )
    if not joiner:
        return False
    # "my sister and I" is one subject, and a run of joining words is one break.
    short_subject = word.norm == "and" and index - start <= 3 and words[start].norm in ("my", "me")
    if short_subject or skip_adverbs(words[start:index]) == index - start:
        return False
    return (word.norm in ("so", "while") and not _is_degree(words, index)) or (
        _opens_clause(words, index + joiner, False)
    )


def _is_degree(words: Words, index: int) -> bool:
    """ "so thirsty" and "a while", as opposed to the joining words."""
    return words[index - 1].norm in (
        "am",
        "is",
        "are",
        "'s",
        "was",
        "me",
        "been",
        "get",
        "a",
        "not",
    )


def clauses(words: Words, unbroken: Collection[int] = ()) -> list[Span]:
    """The clauses of a sentence. None starts at a position in `unbroken`."""
    spans: list[Span] = []
    start = 0
    for index in range(1, len(words)):
        if index - start >= _LONGEST or (index not in unbroken and _is_break(words, index, start)):
            spans.append(Span(start, index))
            start = index
    return [*spans, Span(start, len(words))]
