"""Runs the rules over one user turn."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from graphmem.language.cues import cues, phrases, table
from graphmem.language.people import USER, Person
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.graph import RiskMap
from graphmem.writing.extraction import answers
from graphmem.writing.extraction.aversions import aversions
from graphmem.writing.extraction.clause import Clause, Speakers, read_clauses
from graphmem.writing.extraction.endings import unnamed_endings
from graphmem.writing.extraction.holdings import children, holdings
from graphmem.writing.extraction.hunches import unread, with_hunches
from graphmem.writing.extraction.revisions import Known, revised
from graphmem.writing.extraction.senses import with_own_senses, without_verbs
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.extraction.unlinked import remark, slots
from graphmem.writing.extraction.voice import own_sentences, without_quotes

_LONGEST_TEXT = 40  # Words. A fact takes in the clauses around it up to this length.
_LOOK_BACK = 600  # Characters of the user's previous turn in which a pronoun may find its noun.


@dataclass(frozen=True, slots=True)
class Context:
    """What is known before a turn is read."""

    at: datetime
    previous_user_turn: str = ""
    previous_assistant_turn: str = ""
    people: Collection[Person] = ()
    pets: Collection[str] = ()
    known: Known | None = None


def extract(text: str, context: Context, atlas: Atlas) -> list[Statement]:
    reader = _Reader(context, atlas)
    reader.read(context.previous_user_turn[-_LOOK_BACK:])
    reader.hunches.clear()
    statements, hunches = reader.read(text), list(reader.hunches)
    question = answers.last_question(context.previous_assistant_turn)
    if question and (spelled := answers.spelled_out(question, text)):
        said = f"{question} {text.strip()[:200]}"
        implied = (s for s in reader.read(spelled) if s.concept or s.relation == "allergic_to")
        answered = [replace(statement, text=said) for statement in implied]
        named = {statement.concept for statement in answered}
        statements = [s for s in statements if not (s.in_passing and s.concept in named)] + answered
        hunches = [hunch for hunch in hunches if not (answered and hunch.text in said)]
    return with_hunches(_settled(statements, atlas.map), hunches, atlas)


class _Reader:
    """Carries the people and the last topic from one sentence to the next."""

    def __init__(self, context: Context, atlas: Atlas) -> None:
        self._now, self._atlas = context.at, atlas
        self._pets, self._known = set(context.pets), context.known
        self._speakers = Speakers(context.people)
        self._topic: Statement | None = None
        self.hunches: list[Statement] = []

    def read(self, text: str) -> list[Statement]:
        lexicon = self._atlas.lexicon
        voiced = own_sentences(lexicon.read(without_quotes(text)))
        sentences = [without_verbs(with_own_senses(sentence, lexicon)) for sentence in voiced]
        found: list[Statement] = []
        for clauses in read_clauses(sentences, self._speakers):
            by_clause = [self._statements(clause) for clause in clauses]
            for index, statements in enumerate(by_clause):
                said = _own_words(text, clauses, by_clause, index) if statements else ""
                found += [_commanded(replace(s, text=said), clauses[index]) for s in statements]
            if all(_leaves_untold(s) for statements in by_clause for s in statements):
                self.hunches += filter(None, [unread(clauses, self._now)])
        return [statement for statement in found if statement.stance is not Stance.UNREAL]

    def _statements(self, clause: Clause) -> list[Statement]:
        riskmap, now = self._atlas.map, self._now
        clause = _without_command(clause)
        taken: set[int] = set()
        found = [*aversions(clause, taken, now), *holdings(clause, taken, riskmap, now)]
        found += children(clause, riskmap, now)
        if not any(statement.stance in (Stance.ENDS, Stance.DENIES) for statement in found):
            found += unnamed_endings(clause, self._topic, self._pets, riskmap, now)
        if cues("claims.not_mine").within(clause.later(clause.start)):
            theirs = (s for s in found if s.stance is Stance.HOLDS and s.subject != USER)
            found += [replace(s, stance=Stance.DENIES, subject=USER, total=True) for s in theirs]
        linked = {statement.relation for statement in found if statement.concept}
        found += [slot for slot in slots(clause, riskmap, now) if slot.relation not in linked]
        if not found and "[removed]" not in clause.sentence.text and (plain := remark(clause, now)):
            found.append(plain)
        if self._known:
            found = revised(clause, found, self._known, riskmap, now)
        if clause.subject == USER and not cues("stance.it").within(clause.words):
            self._topic = None  # In "I used to run but I stopped", what stopped is the running.
        for statement in found:
            if statement.concept and statement.stance in (Stance.HOLDS, Stance.UNREAL):
                self._topic = statement if statement.relation != "cares_for" else self._topic
                self._pets.update(statement.names if statement.relation == "keeps" else ())
        return found


def _leaves_untold(statement: Statement) -> bool:
    """ "I gave birth in May" ends a pregnancy, and is also news in its own right."""
    is_event = statement.concept in phrases(table("stance")["ended_by_news"]) and not statement.term
    return statement.stance is Stance.UNREAL or (statement.stance is Stance.ENDS and is_event)


def _without_command(clause: Clause) -> Clause:
    """ "Remember that I..." is read from the "I"."""
    for name in ("claims.pin", "claims.forget"):
        if clause.norm(clause.start) == "that" and cues(name).closes(
            clause.earlier(clause.start + 1)
        ):
            return replace(clause, start=clause.start + 1)
        for span in cues(name).find(clause.words):
            end = clause.start + span.end
            end -= clause.norm(end - 1) in ("i", "my", "we", "our")
            end += clause.norm(end) == "that"
            if span.start <= clause.first - clause.start + 3 and end < clause.end:
                people = [reference for reference in clause.people if reference.start >= end]
                mentions = [mention for mention in clause.mentions if mention.start >= end]
                return replace(clause, start=end, people=people, mentions=mentions)
    return clause


def _commanded(statement: Statement, clause: Clause) -> Statement:
    lead = clause.earlier(clause.end)
    if statement.stance is not Stance.HOLDS:
        return statement

    def is_ordered(name: str) -> bool:
        # "I remember that..." and "I always forget my..." give no order.
        spans = cues(name).find(lead)
        return any(
            not any(
                w.norm in ("i", "we", "they", "people", "not", "never", "别", "要")
                for w in lead[max(s.start - 3, 0) : s.start]
            )
            for s in spans
        )

    if is_ordered("claims.pin"):
        return replace(statement, pinned=True, lasting=True)
    return (
        replace(statement, stance=Stance.FORGET, total=True)
        if is_ordered("claims.forget")
        else statement
    )


def _own_words(
    text: str, clauses: Sequence[Clause], found: Sequence[list[Statement]], index: int
) -> str:
    """The clause, with the neighbours that state nothing of their own and ask for nothing."""

    def joins(other: int) -> bool:
        if not 0 <= other < len(clauses) or found[other] or clauses[other].is_request:
            return False
        length = clauses[max(last, other)].end - clauses[min(first, other)].start
        return length <= _LONGEST_TEXT and not clauses[index].is_request

    first = last = index
    while joins(last + 1):
        last += 1
    # A clause between two facts goes with the earlier one.
    while joins(first - 1) and not any(found[:first]):
        first -= 1
    words = list(clauses[index].all[clauses[first].start : clauses[last].end])
    for command in map(cues, ("claims.pin", "claims.forget")):
        length = command.length_at(words, 0)
        if 0 < length < len(words) and words[length - 1].norm == "that":
            del words[:length]
    while len(words) > 1 and words[0].norm in ("and", "but", "so", ","):
        del words[0]
    while len(words) > 1 and words[-1].norm in (",", ";", ":", "-", "(", "—"):
        del words[-1]
    return text[words[0].start : words[-1].end]


def _settled(statements: list[Statement], riskmap: RiskMap) -> list[Statement]:
    """Drops repeats, and mentions in passing of what the same turn ends or names more exactly."""

    def related(a: Statement, b: Statement) -> bool:
        same = a.relation == b.relation and a.subject.is_same(b.subject)
        return same and riskmap.are_related(a.concept, b.concept)

    def is_redundant(statement: Statement) -> Iterator[bool]:
        for other in by_relation[statement.relation][:200]:
            if other is statement:
                continue
            if other.stance in (Stance.ENDS, Stance.DENIES) and related(other, statement):
                survivor = (statement.names and other.names != statement.names) or (
                    statement.count > 1 and not other.total
                )
                yield statement.in_passing and not survivor
            elif (
                other.stance is Stance.HOLDS
                and statement.relation == "cares_for"
                and other.timing.born
            ):
                # An age tells the stage of life, and not that the child wets the bed.
                is_stage = riskmap.concepts[statement.concept].ages or riskmap.is_a(
                    other.concept, statement.concept
                )
                yield bool(is_stage) and not statement.timing.born
            elif (
                other.stance is Stance.HOLDS
                and other.text == statement.text
                and related(other, statement)
            ):
                yield (
                    other.concept != statement.concept
                    and riskmap.is_a(other.concept, statement.concept)
                    and not statement.names
                )

    unique: dict[object, Statement] = {}
    for s in statements:
        unique.setdefault(
            (
                s.stance,
                s.subject,
                s.relation,
                s.concept or s.term or s.text,
                s.names,
                s.timing.born,
            ),
            s,
        )
    by_relation: dict[str, list[Statement]] = {}
    for statement in unique.values():
        by_relation.setdefault(statement.relation, []).append(statement)
    return [
        s
        for s in unique.values()
        if s.stance is not Stance.HOLDS or not s.concept or not any(is_redundant(s))
    ]
