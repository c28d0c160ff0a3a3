"""Weighs what no rule could link to the map: is it a circumstance, a plan, or the day's news?"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import dropwhile

from graphmem.language.cues import cues
from graphmem.language.embedder import embed
from graphmem.language.people import STRANGER, USER
from graphmem.language.words import Words, sentences, span_text
from graphmem.riskmap.atlas import Atlas
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.stance import is_imagined
from graphmem.writing.extraction.statement import Stance, Statement, Timing
from graphmem.writing.extraction.timing import coming_moment, planned
from graphmem.writing.extraction.unlinked import is_chatter, is_only_a_name, plan_in, points_at_text

# Of `Likeness.circumstance`, chosen on the facts of data/benchmark's development split and
# data/cases, against 1,200 everyday turns. A false hunch soon fades, so the first is low: it
# passes two in three of the facts that no rule read, and one other sentence in 30 turns. The
# second, also for plans, passes half of the facts that are told as episodes, and 9% of the others.
_FACT_FROM, _LASTING_FROM = -0.2, 0.1
_LENGTHS = range(3, 45)  # Words and marks.


def _is_personal(words: Words) -> bool:
    return any(cues(name).within(words) for name in ("people.first", "people.own", "people.here"))


def _has_cue(words: Words, name: str, *, outside: str) -> bool:
    spared = {index for span in cues(outside).find(words) for index in range(*span)}
    return any(span.start not in spared for span in cues(name).find(words))


def _is_wished(words: Words) -> bool:
    """A suspicion or a tendency tells of the user's life, as a wish does not."""
    return _has_cue(words, "stance.unreal", outside="stance.telling")


def _tells(clause: Clause) -> bool:
    is_idle = is_chatter(clause) and not cues("stance.telling").within(clause.words)
    is_idle = is_idle or is_only_a_name(clause)
    return not (clause.is_request or clause.is_asked_within or is_idle)


def _hangs_on(clause: Clause) -> bool:
    """ "...if I get a better deal" means nothing without the clause before it."""
    is_dependent = (
        cues("grammar.dependent").opens(clause.words) and clause.norm(clause.start) != "so"
    )
    return clause.start > 0 and is_dependent


def unread(clauses: Sequence[Clause], now: datetime) -> Statement | None:
    """A sentence that gave no statement, if it may still tell something of the user."""
    told = list(dropwhile(_hangs_on, filter(_tells, clauses)))
    if not told or told[0].is_in_document:
        return None
    first, sentence = told[0], told[0].sentence
    words = sentence.words[first.start : told[-1].end]
    is_personal = _is_personal(words)
    # A note that opens a message has lost its "I": "splurged on an oled".
    is_note = not first.last_sentence and cues("claims.unlinked.notes").opens(words)
    is_comment = first.norm(first.first) in cues("claims.unlinked.comments")
    names_something = any(clause.mentions for clause in told) and not is_comment
    due = coming_moment(words, now) if is_personal else None
    if (
        len(words) not in _LENGTHS
        or (first.subject == STRANGER and not is_personal)
        or not (is_personal or is_note or names_something)
        or not evidence.is_weighable(first)
        or "[removed]" in sentence.text
        or words[-1].norm == "?"
        or points_at_text(words)
        or cues("claims.forget").opens(words)
        or (_is_wished(words) and not (due and cues("stance.intending").within(words)))
        or (not due and _is_fleeting(words))
        or any(is_imagined(clause, clause.end - 1) for clause in told)
    ):
        return None
    subject = first.subject if first.subject and first.subject != STRANGER else USER
    text = span_text(sentence.source, words)
    return Statement(
        subject=subject,
        relation="states",
        text=text,
        term=plan_in(words, sentence.source, now) if due else "",
        lasting=False,
        timing=Timing(due=due),
    )


def _is_fleeting(words: Words) -> bool:
    return _has_cue(words, "claims.unlinked.fleeting", outside="claims.unlinked.not_fleeting")


def _is_open(said: Statement) -> bool:
    is_episode = said.relation == "states" and said.stance is Stance.HOLDS and not said.lasting
    return is_episode and bool(said.timing.due or not any(map(_is_fleeting, sentences(said.text))))


def _weighed(said: Statement, score: float) -> Statement:
    if not said.timing.due:
        return replace(said, lasting=score >= _LASTING_FROM)
    if score < _LASTING_FROM:
        return replace(said, term="")
    return replace(said, relation="plans", lasting=True, timing=planned(said.timing.due))


def with_hunches(
    statements: list[Statement], hunches: Sequence[Statement], atlas: Atlas
) -> list[Statement]:
    """ "My spleen was removed" is told like an episode, and lasts."""
    # A plan that is to be forgotten may have been kept as a plan or as a remark.
    dropped = [s for s in statements if s.stance is Stance.FORGET and s.relation == "states"]
    statements = [*statements, *(replace(s, relation="plans") for s in dropped if s.term)]
    episodes = {said for said in statements if _is_open(said)}
    if not (texts := [said.text for said in (*episodes, *hunches)]):
        return statements
    scores = atlas.bridges.likeness(embed(atlas.embedder, texts)).circumstance
    score = dict(zip(texts, scores.tolist(), strict=True))
    return [
        *(_weighed(said, score[said.text]) if said in episodes else said for said in statements),
        *(_weighed(said, score[said.text]) for said in hunches if score[said.text] >= _FACT_FROM),
    ]
