"""Finds the words of a draft that name something only to warn against it."""

from collections.abc import Sequence

from graphmem.language.clauses import clauses
from graphmem.language.cues import Span, cues
from graphmem.language.words import Words
from graphmem.riskmap.lexicon import Sentence


def _cues(name: str, words: Words) -> list[Span]:
    false = {i for span in cues(f"requests.warnings.not_{name}").find(words) for i in range(*span)}
    found = cues(f"requests.warnings.{name}").find(words)
    return [span for span in found if false.isdisjoint(range(*span))]


def _within_clause(words: Words) -> set[int]:
    warned: set[int] = set()
    turns = cues("requests.warnings.turns").find(words)
    for span in _cues("before", words):
        # The verb of "do not take X" is part of the warning; "skip X and take Y" has a second.
        later = (t.start for t in turns if t.start > span.end + 1 and _starts_anew(words, t.start))
        if words[span.start].norm in ("instead", "rather", "unlike", "without"):
            later = (i for i in range(span.end, len(words)) if words[i].norm == ",")
        warned.update(range(span.end, next(later, len(words))))
    for span in _cues("after", words):
        start = max(
            (t.end for t in turns if t.end <= span.start and words[t.start].norm == "but"),
            default=0,
        )
        warned.update(range(start, len(words)))
    return warned


def _starts_anew(words: Words, index: int) -> bool:
    replaced = words[index].norm == "with" and any(
        w.norm in ("replace", "swap") for w in words[:index]
    )
    joined = (
        words[index - 1].norm in (",", "and", "so", "just", "-") and words[index].norm != "with"
    )
    return replaced or joined or words[index].norm in ("but", "in")


def _within_sentence(words: Words) -> set[int]:
    warned: set[int] = set()
    previous = Span(0, 0)
    for span in clauses(words):
        clause = words[span.start : span.end]
        own = {span.start + index for index in _within_clause(clause)}
        # "Avoid these: lilies, tulips" runs on, and "lilies, which are toxic" points back.
        if span.start and words[span.start - 1].norm in (":", "(") and span.start - 1 in warned:
            is_turn = cues("requests.warnings.turns").opens(clause)
            own.update(() if is_turn else range(*span))
        points_back = any(
            word.norm in ("which", "they", "it", "these", "those", "them") for word in clause[:3]
        )
        if own and (points_back or words[span.start - 1].norm in (":", "(", "-")) and span.start:
            proposed = cues("requests.warnings.turns").opens(words[previous.start : previous.end])
            own.update(
                range(*previous) if not proposed and (_cues("after", clause) or points_back) else ()
            )
        warned |= own
        previous = span
    return warned


def warned_against(sentences: Sequence[Sentence]) -> list[set[int]]:
    """For each sentence, the positions of its words that stand inside a warning."""
    found: list[set[int]] = []
    under_warning = False
    for sentence in sentences:
        words, source = sentence.words, sentence.source
        line = source[
            source.rfind("\n", max(words[0].start - 2000, 0), words[0].start) + 1 : words[0].start
            + 4
        ].lstrip()
        is_item = line[:1].isdigit() or line[:2] in ("- ", "* ", "• ", "+ ")
        is_heading = line[:1] == "#" or (
            ":" in (word.norm for word in words[-3:]) and words[-1].is_mark
        )
        if is_heading or not is_item:
            under_warning = is_heading and bool(_cues("before", words) or _cues("after", words))
        found.append(
            set(range(len(words))) if is_item and under_warning else _within_sentence(words)
        )
    return found
