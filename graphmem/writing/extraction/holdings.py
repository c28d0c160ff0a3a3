"""Statements that name a concept of the map: a pet, a medicine, an illness, a job."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from graphmem.language.cues import cues, phrases, table
from graphmem.language.dates import ages, number
from graphmem.language.people import STRANGER, USER, Person, looks_like_name
from graphmem.language.words import span_text
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.lexicon import Mention
from graphmem.riskmap.types import KINDS
from graphmem.writing.extraction.anchors import Anchor, subject_of
from graphmem.writing.extraction.clause import Clause, is_function_word
from graphmem.writing.extraction.stance import is_imagined, judge
from graphmem.writing.extraction.statement import Stance, Statement, Timing
from graphmem.writing.extraction.timing import past_moment, timing
from graphmem.writing.extraction.weighing import weigh

# Worth knowing as typed facts even where the map has no risk for them.
_ALWAYS_LINKED = ("condition", "medicine", "animal", "occupation", "practice", "situation")
_CHILDREN = ("daughter", "son", "child")
_MINDED = ("grandchild", "niece", "nephew")


def holdings(
    clause: Clause, taken: set[int], riskmap: RiskMap, now: datetime
) -> Iterator[Statement]:
    """Words at `taken` belong to an allergy or a dislike, and are not held."""
    openings = list(_openings(clause, riskmap))
    is_expecting = any(mention.concept == "pregnancy" for mention in openings)
    unborn = (m for m in clause.mentions if is_expecting and clause.norm(m.end - 1) == "baby")
    taken = taken | {position for mention in unborn for position in mention.positions}
    for mention in (*clause.mentions, *openings):
        relation = KINDS[mention.kind] or ("owns" if mention.kind in ("plant", "product") else None)
        if not relation or (
            not taken.isdisjoint(mention.positions)
            and mention.kind not in ("condition", "practice")
        ):
            continue
        is_typed = mention.kind in _ALWAYS_LINKED or riskmap.is_a(mention.concept, "plant")
        if _is_a_feeling(clause, mention) or _is_a_time_of_life(clause, mention):
            continue
        if not is_typed and not riskmap.exposures(relation, mention.concept):
            continue
        judged_as = replace(mention, kind="possession") if mention.kind == "product" else mention
        histories = phrases(table("stance")["for_life"])
        is_for_life = any(riskmap.is_a(mention.concept, history) for history in histories)
        judged = judge(clause, judged_as, now, is_for_life=is_for_life)
        if not (judged := weigh(clause, judged_as, judged, is_for_life=is_for_life)):
            continue
        stance, tied = judged
        for owner in tied.owners:
            is_pet = owner.role in riskmap.concepts and riskmap.kind(owner.role) == "animal"
            if is_pet and mention.kind == "animal" and stance in (Stance.ENDS, Stance.DENIES):
                owner = USER  # In "the kitten got adopted", it is the user who stops keeping it.
            is_unnamed = owner == STRANGER and clause.norm(clause.first) in cues("people.third")
            if is_unnamed and mention.is_cue and mention.kind == "person":
                owner = USER  # "Her first tooth is coming through" is said of one's own.
            if owner != STRANGER and not riskmap.is_a(mention.concept, owner.role):
                yield _statement(clause, mention, relation, stance, tied, owner, riskmap, now)
            elif owner == STRANGER:
                yield Statement(stance=Stance.UNREAL, relation=relation)


def _is_a_feeling(clause: Clause, mention: Mention) -> bool:
    """ "Tips for calming my anxiety" tells of no disorder, though "I have anxiety" does."""
    if len(mention.positions) > 1 or clause.norm(mention.start) not in cues("claims.feelings"):
        return False
    return cues("claims.soothing").within(clause.before(mention.start)[-3:])


def _is_a_time_of_life(clause: Clause, mention: Mention) -> bool:
    """ "As a child" is about the speaker, who need have none."""
    is_after = cues("stance.at_an_age").closes(clause.before(mention.start))
    return mention.kind == "person" and is_after and clause.ends_phrase(mention.end)


def _openings(clause: Clause, riskmap: RiskMap) -> Iterator[Mention]:
    for concept in table("claims")["openings"]:
        for span in cues(f"claims.openings.{concept}").find(clause.words):
            start = clause.start + span.start
            if concept in riskmap.concepts and subject_of(clause, start):
                yield Mention(concept, riskmap.kind(concept), (start,), is_cue=True)


def _statement(
    clause: Clause,
    mention: Mention,
    relation: str,
    stance: Stance,
    tied: Anchor,
    owner: Person,
    riskmap: RiskMap,
    now: datetime,
) -> Statement:
    lead = clause.all[max(mention.start - 3, clause.start) : mention.start]
    last = clause.norm(mention.end - 1)
    plural = not mention.is_cue and last.endswith("s") and not last.endswith(("ss", "us"))
    counts = [int(n) for word in lead if (n := number(word.norm)) and word.norm not in ("a", "an")]
    names = _pet_names(clause, mention) if mention.kind == "animal" else ()
    one_of = any(word.norm == "of" for word in lead) and any(
        w.norm == "one" for w in clause.before(mention.start)
    )
    if stance is Stance.HOLDS:
        when = timing(clause, mention, riskmap.concepts[mention.concept].lasts, tied.verb, now)
    else:
        when = Timing(past_moment(clause.words, now))
    changed = (
        "claims.change" if mention.kind in ("occupation", "practice") else "claims.strong_change"
    )
    if mention.kind == "person" and owner.role in _CHILDREN:
        owner = USER  # "my son is a toddler"
    return Statement(
        stance=stance,
        subject=owner,
        relation=relation,
        concept=mention.concept,
        term=""
        if mention.scattered
        else span_text(clause.sentence.source, clause.all[mention.start : mention.end]),
        names=names,
        count=max(len(names), max([2, *counts[-1:]]) if plural else 1)
        if mention.kind == "animal"
        else 1,
        total=not one_of
        and (plural or stance is Stance.DENIES or cues("stance.everything").within(lead)),
        in_passing=tied.how != "verb",
        replaces=cues(changed).within(clause.words)
        and tied.how == "verb"
        and not cues("claims.besides").within(clause.words),
        corrects=tied.verb == "meant",
        timing=when,
    )


def _pet_names(clause: Clause, mention: Mention) -> tuple[str, ...]:
    """ "Miso, my cat", "my cat Miso", "two cats, luna and pickle", "a dog called Rex"."""
    words, source = clause.all, clause.sentence.source
    if mention.is_cue or mention.scattered:
        return ()

    def is_word(index: int) -> bool:
        if not 0 <= index < len(words) or not words[index].norm.isalpha():
            return False
        word = words[index]
        return (
            not is_function_word(word)
            and word.norm not in cues("grammar.adverbs")
            and word.norm not in cues("people.own")
        )

    def norm(index: int) -> str:
        return words[index].norm if 0 <= index < len(words) else "."

    owner = next(
        (i for i in range(mention.start - 1, mention.start - 4, -1) if norm(i) in ("my", "our")), 0
    )
    if owner == 2 and norm(1) in (",", "is") and is_word(0):
        return (norm(0),)
    index = mention.end + (norm(mention.end) == "'s")
    introduced = cues("claims.named").length_at(words, index)
    set_off = norm(index) in (",", "(", ":", "-")
    index += introduced or set_off
    index += norm(index) in ('"', "'")
    names = []
    while is_word(index):
        closed = not norm(index + 1).isalpha() or norm(index + 1) == "and"
        verb_next = norm(index + 1) in ("is", "has", "died", "keeps", "passed", "was") and not norm(
            index
        ).endswith(("s", "ed", "ing", "ly"))
        if not (
            introduced or looks_like_name(words, index, source) or (set_off and closed) or verb_next
        ):
            break
        names.append(norm(index))
        if norm(index + 1) not in ("and", ",") or not norm(mention.end - 1).endswith("s"):
            break
        index += 2
    return tuple(names)


def children(clause: Clause, riskmap: RiskMap, now: datetime) -> Iterator[Statement]:
    """A child with an age. The stage of life is worked out afresh on each day that it is needed."""
    for reference in clause.people:
        child = reference.person
        is_minded = (
            child and child.role in _MINDED and cues("people.lives_with").within(clause.nearby)
        )
        if not child or not (
            is_minded or (child.role in _CHILDREN and child.circle == "household")
        ):
            continue
        if is_imagined(clause, reference.start) or cues("stance.plain_denial").closes(
            clause.before(reference.start)
        ):
            continue
        determined = clause.norm(reference.start) in (
            "my",
            "our",
            "the",
            "she",
            "he",
            "a",
            "an",
            "我",
        )
        later = [
            r.start
            for r in clause.people
            if r.start > reference.end and r.person not in (child, STRANGER)
        ]
        own = clause.all[reference.start : min([reference.end + 10, *later])]
        if (not determined and reference.start > clause.first) or any(
            w.norm in ("was", "were") for w in own
        ):
            continue
        for old in ages(own):
            if stage := riskmap.stage_of_life(old):
                names = tuple(
                    filter(None, (child.role if child.role in _CHILDREN else "", child.name))
                )
                yield Statement(
                    relation="cares_for", concept=stage, names=names, timing=Timing(born=now - old)
                )
