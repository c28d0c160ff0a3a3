"""What people say of themselves where no concept of the map fits."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from graphmem.language.cues import cues, table
from graphmem.language.dates import age, moments
from graphmem.language.people import STRANGER, USER
from graphmem.language.words import Words, span_text
from graphmem.riskmap.graph import RiskMap
from graphmem.writing.extraction.clause import Clause, is_function_word
from graphmem.writing.extraction.stance import is_imagined
from graphmem.writing.extraction.statement import Statement, Timing
from graphmem.writing.extraction.timing import coming_moment, past_moment

_LONGEST_VALUE, _LONGEST_PLAN = 5, 8  # Words.
_MINOR, _OF_AGE = "minor-user", timedelta(days=18 * 365)


def _is_plain_statement(clause: Clause) -> bool:
    unreal = cues("stance.unreal").within(clause.all[clause.start : clause.first + 4])
    return not (clause.is_request or unreal or is_imagined(clause, clause.end - 1))


def slots(clause: Clause, riskmap: RiskMap, now: datetime) -> Iterator[Statement]:
    """Facts that have one value at a time, so that a new value replaces the old."""
    if not _is_plain_statement(clause):
        return
    for relation in table("claims")["slots"]:
        for span in cues(f"claims.slots.{relation}").find(clause.words):
            if (
                clause.norm(clause.start + span.start) == "moved"
                and clause.start + span.start != clause.first
            ):
                continue
            start = end = clause.start + span.end
            while clause.norm(start) in ("a", "an", "the"):
                start = end = start + 1
            while (
                end < min(clause.end, start + _LONGEST_VALUE)
                and not is_function_word(clause.all[end])
                and (end == start or not clause.ends_phrase(end) or not clause.norm(end).isascii())
            ):
                end += 1
            # "I live in a flat" is no town, so it does not replace "I live in Leeds".
            described = (
                relation != "works_as" and clause.norm(start - 1) in ("a", "an")
            ) or clause.norm(start) in cues("people.own")
            if end > start and not described:
                term = span_text(clause.sentence.source, clause.all[start:end])
                yield Statement(relation=relation, term=term, replaces=True)
    opening = [clause.norm(clause.first + offset) for offset in (0, 1)]
    if opening[0] == "i" and opening[1] in ("am", "turned", "just"):
        old = age(clause.all[clause.first : min(clause.end, clause.first + 6)])
        if old and old.days > 3650:
            yield Statement(relation="aged", term=str(round(old.days / 365.25)), replaces=True)
            if old < _OF_AGE and _MINOR in riskmap.concepts:
                ends = now + _OF_AGE - old
                yield Statement(relation="is_in", concept=_MINOR, timing=Timing(None, ends, ends))


def is_chatter(clause: Clause) -> bool:
    words = (word for word in clause.after(clause.first) if not word.is_mark)
    bare = [word for word in words if word.norm not in cues("grammar.adverbs")]
    return cues("claims.unlinked.chatter").opens(bare)


def is_only_a_name(clause: Clause) -> bool:
    """ "My friend Alex", or "my mom's cookies?" at the end of a question."""
    named = (r.end for r in clause.people if r.start <= clause.first)
    rest = clause.after(max(named, default=clause.start))
    is_tail = clause.follows_request and clause.norm(clause.first) in cues("people.own")
    has_verb = any(w.norm != "'s" and w.norm in cues("grammar.auxiliaries") for w in clause.words)
    return all(word.is_mark for word in rest) or (
        is_tail and clause.norm(clause.end - 1) == "?" and not has_verb
    )


def points_at_text(words: Words) -> bool:
    """ "I get this error" is about what is pasted beside it."""
    return cues("claims.unlinked.pointing").within(words)


def plan_in(words: Words, source: str, now: datetime) -> str:
    """ "Flying to Peru", of "I'm flying to Peru in May"."""
    start, end = 0, len(words)
    while step := cues("claims.unlinked.before_a_plan").length_at(words, start):
        start += step
    end = next((m.start for m in moments(words, now, future=True) if m.start > start), end)
    end = min(end, start + _LONGEST_PLAN)
    while end > start and (is_function_word(words[end - 1]) or words[end - 1].norm == "next"):
        end -= 1
    return span_text(source, words[start:end] or words)


def remark(clause: Clause, now: datetime) -> Statement | None:
    """A lasting thing said of oneself or one's people, or else an episode."""
    owned = cues("people.own").length_at(clause.all, clause.first) > 0
    subject = clause.subject or (USER if owned else None)
    words = clause.all[clause.first : clause.end]
    if not subject or subject == STRANGER or not _is_plain_statement(clause):
        return None
    spoken = [word for word in words if not word.is_mark]
    bare = [word for word in spoken if word.norm not in cues("grammar.adverbs")]
    is_vague = 0 < len(spoken) < 6 and spoken[-1].norm in ("it", "that", "this", "you", "them")
    is_subordinate = clause.norm(clause.start) in ("when", "while") and clause.start > 0
    if len(spoken) < 3 or is_vague or is_subordinate or is_chatter(clause):
        return None
    if clause.is_asked_within or is_only_a_name(clause) or points_at_text(words):
        return None
    if subject.circle == "other" and not subject.role:
        return None  # A bare name may be anyone's, or a product's.
    opening = bare[1:5]
    in_progress = any(
        a.norm in ("am", "are", "is", "been") and b.norm.endswith("ing")
        for a, b in pairwise(opening)
    )
    past = any(word.norm.endswith("ed") for word in opening[:2]) and not any(
        w.norm in ("am", "is", "are") for w in opening[:1]
    )
    passing = in_progress or past or cues("claims.unlinked.passing").within(words)
    is_booked = cues("claims.unlinked.booked").opens(opening) and bool(coming_moment(words, now))
    passing = passing or is_booked
    lasting = not passing or cues("claims.unlinked.habit").within(words)
    begins = (
        None
        if lasting
        else past_moment(words, now)
        if not in_progress and cues("dates.behind").within(words)
        else None
    )
    due = None if lasting or begins or past else coming_moment(words, now)
    term = plan_in(words, clause.sentence.source, now) if due else ""
    return Statement(
        subject=subject, relation="states", term=term, lasting=lasting, timing=Timing(begins, due)
    )
