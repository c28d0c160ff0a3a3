"""When a fact began, when it is expected to end, and when it is certainly over."""

from datetime import datetime, timedelta

from graphmem.language.cues import cues
from graphmem.language.dates import lengths, moments
from graphmem.language.words import Words
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.statement import Timing

# A passing state lapses this long after it was due, or after its whole length again if that is
# longer. The margins are wide because a needless alert costs less than a missing one.
_AFTER_A_STATED_END = timedelta(days=30)
_AFTER_A_GUESSED_END = timedelta(days=180)
_ONE_DOSE = timedelta(days=2)


def past_moment(words: Words, now: datetime) -> datetime | None:
    """The latest that something described as past can have happened."""
    found = [m for m in moments(words, now, future=False) if m.first <= now]
    return min(found[0].last, now) if found else None


def _is_past(words: Words) -> bool:
    """By its first verb: "I got it in May", but not "I'm getting it checked in May"."""
    for index, word in enumerate(words):
        if cues("dates.done").length_at(words, index) or word.norm.endswith("ed"):
            return word.norm != "need"
        if word.norm in cues("grammar.auxiliaries"):
            return False
    return False


def coming_moment(words: Words, now: datetime) -> datetime | None:
    """When something that is told of as still to come will have happened."""
    if _is_past(words) or cues("claims.unlinked.habit").within(words):
        return None
    return next((m.last for m in moments(words, now, future=True) if m.last > now), None)


def planned(due: datetime) -> Timing:
    return Timing(None, due, due + _AFTER_A_STATED_END)


def _stated_end(words: Words, now: datetime, is_event: bool) -> datetime | None:
    for moment in moments(words, now, future=True):
        lead = words[max(moment.start - 4, 0) : moment.start]
        if moment.last >= now and (is_event or cues("dates.until").within(lead)):
            return moment.last
    for span in lengths(words):
        lead, rest = words[: span.start], words[span.end :]
        ahead = any(word.norm in ("next", "another") for word in lead[-2:])
        for_a_while = cues("dates.for_a_while").closes(lead) and not cues("dates.so_far").within(
            words
        )
        # "CDL for 12 years" tells how long it has been; a course is counted in days or weeks.
        if ahead or (
            span.length < timedelta(days=200) and (for_a_while or cues("dates.course").opens(rest))
        ):
            return now + span.length
    return None


def timing(
    clause: Clause, mention: Mention, lasts: timedelta | None, verb: str, now: datetime
) -> Timing:
    words = clause.words
    is_event = mention.kind == "event"
    behind = cues("dates.behind").within(words) and not is_event
    begins = (
        past_moment(words, now)
        if behind and (lasts or any(w.norm in ("since", "started") for w in words))
        else None
    )
    for span in lengths(words):
        along = span.end + clause.start == mention.start or clause.norm(
            span.end + clause.start
        ) in ("along", "post", "into")
        if along and lasts and mention.kind == "condition":
            begins = now - span.length
    due = _stated_end(words, now, is_event)
    if not due and (lasts or is_event):
        due = _stated_end(clause.all[clause.end : clause.end + 8], now, False)
    if (
        mention.kind == "medicine"
        and verb == "took"
        and not due
        and not cues("claims.unlinked.habit").within(words)
    ):
        return Timing(begins, now + _ONE_DOSE, now + _AFTER_A_STATED_END)
    if due:
        lapses = (
            due + max(_AFTER_A_STATED_END, lasts or timedelta(0)) if lasts or is_event else None
        )
        return Timing(begins, due, lapses)
    if lasts:
        start = begins or now
        upcoming = None if behind else _stated_end(words, now, True)
        due = (upcoming or start) + lasts
        return Timing(begins, due, due + max(_AFTER_A_GUESSED_END, lasts))
    return Timing(begins)
