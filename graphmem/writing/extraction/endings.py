"""Endings that do not name what they end: "she died", "I came off it", "I gave birth"."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime

from graphmem.language.cues import Span, cues, table
from graphmem.language.people import STRANGER, USER, Person
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.lexicon import Mention
from graphmem.riskmap.types import KINDS
from graphmem.writing.extraction.anchors import subject_of
from graphmem.writing.extraction.ceasing import ending_verb, ends_nothing, has_happened
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.stance import is_imagined
from graphmem.writing.extraction.statement import ANY_RELATION, Stance, Statement, Timing
from graphmem.writing.extraction.timing import past_moment


def unnamed_endings(
    clause: Clause, topic: Statement | None, pets: Collection[str], riskmap: RiskMap, now: datetime
) -> Iterator[Statement]:
    """`topic` is what the user last said they have, for a pronoun to point to."""
    if clause.is_request or is_imagined(clause, clause.end - 1):
        return
    for statement in (
        *_by_event(clause, riskmap),
        *_by_name(clause, pets),
        *_of_person(clause, riskmap),
    ):
        yield replace(statement, timing=Timing(past_moment(clause.words, now)))
    if topic and topic.concept and _by_pronoun(clause, riskmap.kind(topic.concept), topic):
        when = Timing(past_moment(clause.words, now))
        yield replace(
            topic,
            stance=Stance.ENDS,
            timing=when,
            total=any(w.norm in ("them", "they") for w in clause.words),
        )


def _has_ended(clause: Clause, index: int, kind: str) -> bool:
    verb = ending_verb(clause, Mention("", kind, (index,)))
    is_whole = not ends_nothing(clause, Mention("", kind, (index,)))
    return verb is not None and is_whole and has_happened(clause, verb)


def _by_pronoun(clause: Clause, kind: str, topic: Statement) -> bool:
    kind = "condition" if topic.relation == "allergic_to" else kind
    pronouns = ("she", "he", "her", "him", "them", "they") if kind == "animal" else ("it", "them")
    for index in range(clause.start, clause.end):
        reference = clause.person_ending(index + 1)
        is_human = (
            reference
            and reference.person
            and reference.person not in (STRANGER, USER)
            and reference.person.role != topic.concept
        )
        if clause.norm(index) in pronouns and not is_human and _has_ended(clause, index, kind):
            return True
    # "I was on lithium but stopped", with no object at all.
    bare = clause.norm(clause.first + (clause.norm(clause.first) == "i"))
    alone = clause.ends_phrase(clause.first + 1 + (clause.norm(clause.first) == "i"))
    stops = (
        bare in ("stopped", "quit")
        and alone
        and kind in ("medicine", "practice", "occupation", "activity")
    )
    return stops and has_happened(clause, Span(clause.first, clause.first + 1))


def _by_name(clause: Clause, pets: Collection[str]) -> Iterator[Statement]:
    for index in range(clause.start, clause.end):
        people = (clause.person_ending(end) for end in (index, index + 1))
        is_human = any(
            r and r.person and r.person.circle == "other" and r.person.role for r in people
        )
        if clause.norm(index) in pets and not is_human and _has_ended(clause, index, "animal"):
            yield Statement(stance=Stance.ENDS, relation="keeps", names=(clause.norm(index),))


def _by_event(clause: Clause, riskmap: RiskMap) -> Iterator[Statement]:
    for concept in table("stance")["ended_by"]:
        for span in cues(f"stance.ended_by.{concept}").find(clause.words):
            verb = Span(clause.start + span.start, clause.start + span.end)
            people = [r.person for r in clause.people if r.end <= verb.start and r.person]
            subject = subject_of(clause, verb.start)
            owner = subject[0][-1] if subject else people[-1] if people else USER
            owner = USER if concept == "breastfeeding" else owner  # It is the baby who is weaned.
            long_ago = cues("stance.long_ago").within(clause.words) or any(
                w.norm in ("first", "after") and clause.norm(verb.start - 1) != ""
                for w in clause.before(verb.start)
            )
            long_ago = long_ago or any(
                w.norm in ("before", "previously", "first")
                or (w.norm.isdigit() and len(w.norm) == 4)
                for w in clause.after(verb.end)
            )
            is_modifier = clause.norm(verb.end - 1) == "baby" and not clause.ends_phrase(verb.end)
            if (
                concept in riskmap.concepts
                and not is_modifier
                and owner != STRANGER
                and not long_ago
                and has_happened(clause, verb)
            ):
                relation = KINDS[riskmap.kind(concept)] or "has"
                yield Statement(
                    stance=Stance.ENDS,
                    subject=owner,
                    relation=relation,
                    concept=concept,
                    total=concept != "injury",  # Of several, an all-clear does not say which.
                )


def _of_person(clause: Clause, riskmap: RiskMap) -> Iterator[Statement]:
    """When a housemate moves out, their cat and their allergy go with them."""
    for role in table("stance")["left_by"]:
        for span in cues(f"stance.left_by.{role}").find(clause.words):
            told = Span(clause.start + span.start, clause.start + span.end)
            if has_happened(clause, told) and not cues("stance.long_ago").within(clause.words):
                gone = Person("household", role)
                yield Statement(stance=Stance.ENDS, subject=gone, relation=ANY_RELATION, total=True)
    for reference in clause.people:
        person = reference.person
        if (
            not person
            or person in (USER, STRANGER)
            or (person.role in riskmap.concepts and riskmap.kind(person.role) == "animal")
        ):
            continue
        verb = reference.end + (clause.norm(reference.end) in ("just", "finally", "recently"))
        length = cues("stance.gone").length_at(clause.all, verb)
        matters = person.circle == "household" or clause.norm(verb) != "moved"
        matters = matters and not cues("stance.arrived").within(clause.after(verb)[:4])
        if length and matters and has_happened(clause, Span(verb, verb + length)):
            yield Statement(stance=Stance.ENDS, subject=person, relation=ANY_RELATION, total=True)
