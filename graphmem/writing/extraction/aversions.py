"""Allergies, things avoided, likes and dislikes. They need no concept to be facts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from graphmem.language.cues import Span, cues
from graphmem.language.people import STRANGER
from graphmem.language.words import UNSPACED, span_text
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.anchors import Anchor, possessive, subject_of
from graphmem.writing.extraction.clause import Clause, is_function_word
from graphmem.writing.extraction.reactions import ALLERGENS, has_symptoms, reactions
from graphmem.writing.extraction.stance import is_imagined, is_negated, judge
from graphmem.writing.extraction.statement import Stance, Statement
from graphmem.writing.extraction.weighing import weigh

_BEFORE = {"allergic": "allergic_to", "avoids": "avoids", "dislikes": "dislikes", "likes": "likes"}
_AFTER = {"allergic": "allergic_to", "avoids": "avoids"}
_LONGEST_TERM = 4


@dataclass(frozen=True, slots=True)
class _Thing:
    start: int
    end: int
    concept: str = ""


def _cue(name: str, clause: Clause) -> Iterator[Span]:
    for span in cues(f"claims.aversions.{name}").find(clause.words):
        yield Span(span.start + clause.start, span.end + clause.start)


def _is_term_word(clause: Clause, index: int) -> bool:
    word = clause.norm(index)
    if (
        not word
        or word.isdigit()
        or is_function_word(clause.all[index])
        or word in cues("people.own")
    ):
        return False
    return (
        word not in cues("grammar.adverbs")
        and word not in cues("stance.after_denial")
        and word not in cues("grammar.list_marks")
        and word != "'s"
    )


def _things(clause: Clause, start: int, end: int, *, backwards: bool = False) -> list[_Thing]:
    """The concepts in one item of a list, or failing that its words."""
    named = [
        m
        for m in clause.mentions
        if start <= m.start and m.end <= end and not m.is_cue and not m.scattered
    ]
    named = [m for m in named if m.kind in ALLERGENS] or [
        m for m in named if m.kind in ("activity", "place")
    ]
    if named:
        # Of "raw shrimp" or "sulfa drugs", the first concept is the narrow one.
        nearest = named[-1] if backwards else named[0]
        return [
            _Thing(m.start, m.end, m.concept) for m in named if m.positions == nearest.positions
        ]
    kept = [i for i in range(start, end) if clause.norm(i) not in cues("claims.aversions.no_thing")]
    unspaced = bool(kept) and UNSPACED.match(clause.norm(kept[0])) is not None
    if not kept or len(kept) > _LONGEST_TERM + 2 * unspaced:
        return []
    return [_Thing(kept[-1] if backwards and not unspaced else kept[0], kept[-1] + 1)]


def _list_after(clause: Clause, index: int, limit: int) -> list[_Thing]:
    """ "shrimp, crab or most other shellfish"."""
    found: list[_Thing] = []
    inside = {p for m in clause.mentions if not m.scattered for p in range(m.start, m.end)}
    while index < limit:
        index += cues("grammar.gaps").length_at(clause.all, index)
        if found and clause.norm(index) in ("the", "my", "our"):
            break
        while clause.norm(index) in cues("grammar.determiners") or clause.norm(index) in (
            "most",
            "also",
            "especially",
            "like",
            "eating",
            "kinds",
            "types",
            "of",
            "to",
            "(",
            ":",
        ):
            index += 1
        end = index
        while end < limit and (
            end in inside or _is_term_word(clause, end) or (clause.norm(end) == "-" and end > index)
        ):
            end += 1
        things = _things(clause, index, end)
        is_subject = clause.norm(end) in cues("grammar.auxiliaries") or clause.norm(end) == "it"
        if found and is_subject and clause.norm(index - 1) == ",":
            break
        # Further on in a list, unknown words are likelier the next thought than the next item.
        is_item = (
            clause.ends_phrase(end)
            and end - index <= 2
            and clause.norm(end) not in cues("grammar.determiners")
            and clause.norm(end) not in cues("grammar.prepositions")
        )
        is_item = is_item and not any(
            clause.norm(i).endswith("ing") or clause.norm(i) in cues("claims.aversions.symptoms")
            for i in range(index, end)
        )
        found += [
            t
            for t in things
            if not found
            or (
                t.concept
                and t.start - index <= 1
                and not cues("claims.aversions.likes_before").length_at(clause.all, index)
            )
            or (is_item and not t.concept)
        ]
        joined = end
        while step := cues("grammar.list_marks").length_at(
            clause.all[:limit], joined
        ) or clause.norm(joined) in ("(", "especially", "like", "including"):
            joined += step
        if joined == end:
            break
        index = joined
    return found


def _list_before(clause: Clause, index: int) -> list[_Thing]:
    """ "a peanut and tree nut allergy"."""
    found: list[_Thing] = []
    index -= clause.norm(index - 1) == "-"
    while index > clause.start:
        mention = next(
            (
                m
                for m in clause.mentions
                if m.end == index and m.kind in ALLERGENS and not m.is_cue and not m.scattered
            ),
            None,
        )
        if mention:
            found.insert(0, _Thing(mention.start, index, mention.concept))
        elif (
            not found
            and _is_term_word(clause, index - 1)
            and not UNSPACED.match(clause.norm(index - 1))
        ):
            verb = clause.norm(index - 1) in cues("claims.holding.condition") or clause.norm(
                index - 1
            ) in cues("claims.any")
            found = (
                []
                if verb or clause.person_ending(index)
                else _things(clause, index - 1, index, backwards=True)
            )
        if not mention or not found:
            break
        index = found[0].start
        if clause.norm(index - 1) not in cues("grammar.list_marks"):
            break
        while clause.norm(index - 1) in cues("grammar.list_marks"):
            index -= 1
    return found


def _phrases(clause: Clause) -> Iterator[tuple[str, Span, list[_Thing]]]:
    """Each relation with the span of its whole phrase and its objects."""
    before = sorted(
        (span, relation)
        for name, relation in _BEFORE.items()
        for span in _cue(f"{name}_before", clause)
    )
    before = [
        (s, r)
        for s, r in before
        if not any(o.start <= s.start and s.end <= o.end and o != s for o, _ in before)
    ]
    for number, (span, relation) in enumerate(before):
        limit = before[number + 1][0].start if number + 1 < len(before) else clause.end
        if things := _list_after(clause, span.end, limit):
            yield relation, Span(span.start, things[-1].end), things
    for name, relation in (*_AFTER.items(), ("", "avoids")):
        for span in _cue(f"{name}_after" if name else "free", clause):
            if clause.norm(span.end - 1) == "no" and not clause.ends_phrase(span.end):
                continue  # "is no longer", "is no problem"
            denied = clause.norm(span.start - 1) == "不"
            things = _list_before(clause, span.start - denied)
            if cues("claims.aversions.not_had").opens(clause.after(span.end)):
                things = [thing for thing in things if thing.concept]
            is_food = any(
                m.start == thing.start and m.kind != "animal"
                for m in clause.mentions
                for thing in things
            )
            if not name and not (is_food and things[0].concept and clause.ends_phrase(span.end)):
                continue  # "gluten-free bread" says nothing of the speaker.
            if things:
                start = things[0].start - (clause.norm(things[0].start - 1) == "对")
                yield ("!" if denied else "") + relation, Span(start, span.end), things


def _judge_phrase(clause: Clause, span: Span, now: datetime) -> tuple[Stance, Anchor] | None:
    """The whole phrase is judged as if it were the name of an illness."""
    phrase = Mention("", "condition", tuple(range(*span)))
    others = [m for m in clause.mentions if m.end <= span.start or m.start >= span.end]
    reduced = replace(clause, mentions=[*others, phrase])
    if judged := judge(reduced, phrase, now):
        return judged
    inner = [
        r
        for r in clause.people
        if span.start <= r.start < span.end + 3 and r.person and r.person.circle != "stranger"
    ]
    subject = subject_of(clause, span.start)
    if (
        clause.is_request
        or not subject
        or cues("stance.unreal").within(clause.before(span.start))
        or is_imagined(clause, span.start)
    ):
        return None
    opens_with_verb = not any(m.start == span.start for m in clause.mentions)
    affected = [
        r.person for r in inner if r.person and clause.norm(r.start) in ("me", "her", "him", "my")
    ]
    if (opens_with_verb or affected) and not is_negated(clause.all[subject[1] : span.start]):
        return Stance.HOLDS, Anchor(
            tuple(affected[:1]) if not opens_with_verb else subject[0], clause.start, "verb"
        )
    return None


def aversions(clause: Clause, taken: set[int], now: datetime) -> Iterator[Statement]:
    """Adds the positions of what it finds to `taken`."""
    source = clause.sentence.source
    for relation, span, things in _phrases(clause):
        liked = relation in ("likes", "dislikes")
        is_simile = clause.norm(span.start) == "like" and clause.norm(span.start - 1).endswith(
            ("s", "ing", "ed")
        )
        if clause.norm(span.start) == "like" and clause.norm(span.start - 1) in (",", "(", "-"):
            continue  # "a few brands, like Seiko"
        if liked and (
            (
                is_simile
                and not clause.person_ending(span.start)
                and clause.norm(span.start - 1) != "always"
            )
            or possessive(clause, Mention("", "animal", (things[0].start,)))
            or clause.norm(span.start - 1) == "would"
        ):
            continue
        taken.update(position for thing in things for position in range(thing.start, thing.end))
        judged = _judge_phrase(clause, span, now)
        if relation == "allergic_to":
            judged = weigh(clause, Mention("", "condition", tuple(range(*span))), judged)
        if not judged:
            continue
        stance, tied = judged
        if liked and (
            not any(r.end <= span.start for r in clause.people)
            or cues("claims.unlinked.chatter").within(clause.words)
        ):
            continue
        if relation.startswith("!"):
            stance, relation = Stance.DENIES, relation[1:]
        if relation == "avoids" and stance is Stance.HOLDS and has_symptoms(clause):
            relation = "allergic_to"
        for owner in tied.owners:
            for thing in things:
                term = span_text(source, clause.all[thing.start : thing.end])
                said = Stance.UNREAL if owner == STRANGER else stance
                yield Statement(
                    stance=said,
                    subject=owner,
                    relation=relation,
                    concept=thing.concept,
                    term=term,
                    total=True,
                )
    yield from reactions(clause, taken)
    yield from _eats_again(clause, taken)


def _eats_again(clause: Clause, taken: set[int]) -> Iterator[Statement]:
    """ "I can eat eggs again" ends avoiding them, and an allergy to them."""
    if clause.is_request or not cues("claims.aversions.again").within(clause.words):
        return
    for span in _cue("can_again", clause):
        subject = subject_of(clause, span.start)
        lead = clause.before(span.start)
        if (
            not subject
            or is_negated(lead)
            or cues("stance.unreal").within(lead)
            or is_imagined(clause, span.start)
        ):
            continue
        able = clause.norm(span.start) in ("can", "reintroduced")
        for thing in _list_after(clause, span.end, clause.end):
            if thing.concept and thing.start not in taken:
                for relation in ("avoids", "allergic_to") if able else ("avoids",):
                    yield Statement(
                        stance=Stance.ENDS,
                        subject=subject[0][-1],
                        relation=relation,
                        concept=thing.concept,
                        total=True,
                    )
