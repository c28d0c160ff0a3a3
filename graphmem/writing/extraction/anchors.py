"""Ties a mention to the person whose it is: "my X", "I take X", "X keeps me up"."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from graphmem.language.cues import Cues, Span, cues, phrases, table
from graphmem.language.dates import lengths, number
from graphmem.language.people import STRANGER, USER, Person
from graphmem.language.words import UNSPACED, Word
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.clause import Clause, is_function_word
from graphmem.writing.extraction.presumption import presumed_owner

_THINGS = ("medicine", "animal", "possession", "person", "event", "plant")
_MOST_MODIFIERS = 4
LISTED = "listed"  # Stands for the verb of an entry in a list.


@dataclass(frozen=True, slots=True)
class Anchor:
    owners: tuple[Person, ...]
    start: int  # Where the words that make the claim begin.
    how: Literal["possessive", "verb", "implied"]
    verb: str = ""


@cache
def kind_cues(section: str, kind: str) -> Cues:
    """A section's phrases for one kind of concept, with those for any kind."""
    file, name = section.split(".")
    lists = table(file)[name]
    return Cues(phrases(f"{lists.get(kind, '')}|{lists.get('any', table(file).get('any', ''))}"))


@cache
def _between_subject_and_verb() -> Cues:
    claims, stance, grammar = table("claims"), table("stance"), table("grammar")
    texts = [claims["lead_ins"], stance["unreal"], stance["negation"], stance["not_ended"]]
    texts += [grammar["adverbs"], grammar["auxiliaries"], *stance["ends_before"].values()]
    skipped = phrases("|".join([*texts, "started | start | stop | quit | come | get"]))
    return Cues(
        p for p in skipped if p not in ("and", "plus") and "i/we" not in p and " i/" not in p
    )


def anchor(clause: Clause, mention: Mention) -> Anchor | None:
    if mention.is_cue or mention.scattered:
        return _implied(clause, mention)
    after = clause.after(mention.end)
    describes = cues("claims.about_it").opens(after) and not (
        cues("claims.owner_nouns").opens(after) and cues("claims.copulas").within(clause.words)
    )
    describes = describes and not cues("claims.mine_too").within(clause.later(mention.end))
    if describes or _modifies_another_noun(clause, mention):
        return None
    if tied := _listed(clause, mention) or possessive(clause, mention) or _by_verb(clause, mention):
        return tied
    owner = presumed_owner(clause, mention)
    return Anchor((owner,), clause.start, "implied") if owner else None


def _listed(clause: Clause, mention: Mention) -> Anchor | None:
    """ "Current meds: warfarin", "my son's medications are..."."""
    for span in kind_cues("claims.labels", mention.kind).find(clause.before(mention.start)):
        start, end = clause.start + span.start, clause.start + span.end
        is_label = not cues("claims.any").length_at(clause.all, start)
        if is_label and is_noun_phrase(clause, end, mention):
            start -= clause.norm(start - 1) in ("current", "regular", "daily", "medical")
            owner = _possessor(clause, start) or (
                USER if start <= clause.first + 2 * (clause.subject == USER) else None
            )
            if owner:
                return Anchor((owner,), end, "verb", LISTED)
    return None


def _modifies_another_noun(clause: Clause, mention: Mention) -> bool:
    if mention.kind == "occupation":
        return clause.norm(mention.end) in cues("claims.sought")
    if mention.kind != "practice" or clause.ends_phrase(mention.end):
        return False
    follows = any(
        mention.end <= m.start <= mention.end + 1
        for m in clause.mentions
        if m.kind in ("food", "place")
    )
    is_said = cues("claims.copulas").closes(clause.before(mention.start))
    return not cues("claims.practice_heads").opens(clause.after(mention.end)) and (
        follows or not is_said
    )


def _looks_like_verb(word: Word) -> bool:
    inflected = word.norm.endswith(("s", "ing")) and not word.norm.endswith(("ss", "ous"))
    return inflected and len(word.norm) > 3 and word.norm not in cues("claims.adjectives")


def _has_job_noun(clause: Clause, mention: Mention) -> bool:
    """ "my nursing job" is the user's job, and "my nurse" is not."""
    return any(clause.norm(i) in cues("claims.job_nouns") for i in (mention.end - 1, mention.end))


def possessive(clause: Clause, mention: Mention) -> Anchor | None:
    if mention.kind == "occupation" and not _has_job_noun(clause, mention):
        return None
    ages = {
        i for span in lengths(clause.before(mention.start)) for i in range(span.start, span.end)
    }
    modifiers = 0
    for index in range(mention.start + 1, clause.start, -1):
        word = clause.all[index - 1]
        if owner := _possessor(clause, index):
            return Anchor((owner,), index - 1, "possessive")
        in_age = index - 1 - clause.start in ages or word.norm in ("-", "old")
        if index > mention.start or in_age or (number(word.norm) and word.norm not in ("a", "an")):
            continue
        modifiers += 1
        is_verb = _looks_like_verb(word) or kind_cues("claims.holding", mention.kind).closes([word])
        person = clause.person_ending(index)
        is_person = person and not (
            mention.kind in ("animal", "person") and modifiers == 1 and not person.is_carer
        )
        if is_function_word(word) or is_verb or is_person or modifiers > 2:
            return None
    return None


def _possessor(clause: Clause, index: int) -> Person | None:
    """The owner, if the word before `index` is "my", "her" or a person's "'s"."""
    word = clause.norm(index - 1)
    if cues("people.own").closes(clause.before(index)):
        return USER
    if (bare := clause.person_ending(index)) and bare.is_possessive:
        return bare.person
    if word in ("'s", "的"):
        reference = clause.person_ending(index - 1)
        if reference and clause.norm(index - 2) in ("she", "he"):
            return None
        is_verb = clause.norm(index) in ("a", "an", "on", "been", "got", "allergic", "not")
        if reference and not is_verb:
            return STRANGER if reference.is_carer else reference.person
        return None if is_verb or clause.norm(index - 2) in ("it", "that", "what") else STRANGER
    if word in ("his", "her", "their", "your") and (reference := clause.person_ending(index)):
        return reference.person
    return None


def is_noun_phrase(clause: Clause, start: int, mention: Mention) -> bool:
    """Whether only modifiers and earlier items of a list stand between `start` and the mention."""
    others = [m for m in clause.mentions if start <= m.start < mention.start and not m.scattered]
    taken = {position for other in others for position in other.positions}
    if cues("claims.not_of").within(clause.all[max(start - 1, clause.start) : mention.start]):
        return False
    modifiers = 0
    for index in range(start, mention.start):
        word = clause.all[index]
        treats = word.norm == "for" and mention.kind == "condition" and index - 1 in taken
        if word.norm in cues("grammar.list_marks") or treats:
            if _starts_another_verb(clause, index + 1, mention):
                return False
            modifiers = 0
        elif (
            index in taken
            or word.norm in cues("grammar.gaps").vocabulary()
            or word.norm in ("-", "(", ")", ".", ":", "%", "of", "no", "not")
            or word.norm in cues("grammar.determiners")
            or number(word.norm)
            or (word.norm in cues("grammar.adverbs") and not is_function_word(word))
        ):
            continue
        else:
            modifiers += 1
            opens_with_verb = index == start and word.norm.endswith(("ing", "ed", "ught", "ade"))
            new_object = (
                opens_with_verb
                and word.norm not in cues("claims.adjectives")
                and (
                    word.norm.endswith("ing")
                    or clause.norm(index + 1) in cues("grammar.determiners")
                )
            )
            person = clause.person_ending(index + 1) and mention.kind not in ("person", "animal")
            if is_function_word(word) or new_object or modifiers > _MOST_MODIFIERS:
                return False
            if person and word.norm not in ("old", "yo"):
                return False
    return True


def _starts_another_verb(clause: Clause, index: int, mention: Mention) -> bool:
    """ "I have a flat and want a cat": after "and" comes a verb, and not the next item."""
    if index >= mention.start or any(m.start == index for m in clause.mentions):
        return False
    word = clause.all[index]
    verbs = (
        "stance.unreal",
        "claims.aversions.likes_before",
        "claims.aversions.dislikes_before",
        "grammar.imperatives",
    )
    takes_object = clause.norm(index + 1) in cues("grammar.determiners") and not is_function_word(
        word
    )
    listed = any(cues(name).length_at(clause.all, index) for name in verbs)
    return (
        listed
        or takes_object
        or word.norm in ("need", "needs")
        or (_looks_like_verb(word) and word.norm.endswith("ing"))
    )


def subject_of(clause: Clause, verb: int) -> tuple[tuple[Person, ...], int] | None:
    """Who does the verb at this position, and where they are mentioned."""
    index = verb
    while index > clause.start:
        if reference := clause.person_ending(index):
            joined = clause.norm(reference.start - 1) in ("and", "和")
            other = clause.person_ending(reference.start - 1) if joined else None
            people = [r.person for r in (other, reference) if r and r.person]
            # "I have a sister and she..." has a verb before "and", so it is not one subject.
            together = other is not None and other.start <= clause.first
            return tuple(people if together else people[-1:]), reference.start
        word = clause.norm(index - 1)
        if word in ("and", ",", "plus", "or") and index - 1 > clause.first:
            appositive = clause.person_ending(index - 1) if word == "," else None
            named = appositive.person if appositive and appositive.start <= clause.first else None
            subject = named or clause.subject or (USER if _lacks_subject(clause) else None)
            if clause.norm(index) in ("who", "whos"):
                index -= 1
                continue
            return ((subject,), index) if subject else None
        if (word in ("who", "whos", "that") and index - 1 > clause.start) or clause.all[
            index - 1
        ].is_mark:
            index -= 1
            continue
        skipped = _between_subject_and_verb()
        step = next(
            (
                n
                for n in (3, 2, 1)
                if index - n >= clause.start
                and skipped.length_at(clause.all[:index], index - n) == n
            ),
            0,
        )
        if not step and word not in ("and", "plus"):
            return None
        index -= step or 1
    return _unspoken_subject(clause, verb)


def _lacks_subject(clause: Clause) -> bool:
    """Whether the clause opens with a verb, an age or a concept, as notes do."""
    word = clause.norm(clause.first)
    verbs = (kind_cues("claims.holding", kind) for kind in table("claims")["holding"])
    opens_with_verb = any(holding.length_at(clause.all, clause.first) for holding in verbs)
    return (
        opens_with_verb or word.isdigit() or any(m.start == clause.first for m in clause.mentions)
    )


def _unspoken_subject(clause: Clause, verb: int) -> tuple[tuple[Person, ...], int] | None:
    opening = clause.norm(min(clause.first, verb))
    rest = clause.after(verb + 1)
    # "having a cat is expensive" is about anyone.
    general = opening.endswith("ing") and any(
        w.norm in ("is", "sounds", "seems", "can", "must", "means") for w in rest
    )
    if general and not any(word.norm in ("me", "my") for word in rest):
        return None
    if opening in ("has", "is", "takes", "uses", "needs", "keeps", "gets", "wears", "who"):
        return ((clause.carried,), clause.start) if clause.carried else None
    goes_on = clause.start > 0 and clause.carried and clause.norm(clause.start) in ("and", "but")
    goes_on = goes_on or (UNSPACED.match(opening) and clause.carried)
    return (clause.carried if goes_on and clause.carried else USER,), clause.start


def _verb_fits(clause: Clause, verb: Span, mention: Mention) -> bool:
    words = clause.all[verb.start : verb.end]
    said = " ".join(word.norm for word in words)
    if said in ("to", "for"):
        return cues("claims.strong_change").within(clause.before(verb.start))
    if cues("claims.copulas").length_at(words, 0) == len(words) and mention.kind in _THINGS:
        is_child = mention.kind == "person" and said in ("is", "'s")
        return is_child or cues("claims.owner_nouns").opens(clause.after(mention.end))
    if cues("claims.having").length_at(words, 0) == len(words) and mention.kind == "occupation":
        return _has_job_noun(clause, mention)
    if said in ("need", "needs"):
        return mention.kind != "medicine" and clause.norm(verb.end) not in ("a", "an", "some", "to")
    # "I'm in a wheelchair", but not "I'm at the nurse" or "I work for a lawyer".
    return not (
        mention.kind == "occupation"
        and said.endswith(("for", "with"))
        and clause.norm(verb.end) in ("a", "an")
    )


def _by_verb(clause: Clause, mention: Mention) -> Anchor | None:
    found = kind_cues("claims.holding", mention.kind).find(clause.before(mention.start))
    for span in reversed(found):
        verb = Span(span.start + clause.start, span.end + clause.start)
        if not is_noun_phrase(clause, verb.end, mention) or not _verb_fits(clause, verb, mention):
            continue
        said = " ".join(clause.norm(index) for index in range(*verb))
        if patient := next((r for r in clause.people if verb.start < r.end <= verb.end), None):
            return Anchor((patient.person or STRANGER,), clause.start, "verb", said)
        # In "switched from X to Y", the subject is that of "switched".
        changes = (
            cues("claims.strong_change").find(clause.before(verb.start))
            if said in ("to", "for")
            else []
        )
        doer = clause.start + changes[0].start if changes else verb.start
        subject = subject_of(clause, doer) or _describes_subject(clause, verb, said)
        if subject := subject or _owner_of_subject(clause, verb, mention):
            return Anchor(*subject, "verb", said)
    return _corrected(clause, mention) or _own_verb(clause, mention)


def _owner_of_subject(
    clause: Clause, verb: Span, mention: Mention
) -> tuple[tuple[Person, ...], int] | None:
    """ "My house uses a septic tank", "our internet has a data cap"."""
    is_mine = verb.start == clause.first + 2 and clause.norm(clause.first) in cues("people.own")
    is_thing = clause.norm(verb.start - 1) in cues("people.not_people")
    fits = mention.kind in ("possession", "situation")
    return ((USER,), clause.first) if is_mine and is_thing and fits else None


def _describes_subject(
    clause: Clause, verb: Span, said: str
) -> tuple[tuple[Person, ...], int] | None:
    """ "I'm a nurse with asthma", "what can I eat as a diabetic", "I live alone with two cats"."""
    before = [reference for reference in clause.people if reference.end <= verb.start]
    if said.startswith("as a") and before and before[-1].person == USER:
        return (USER,), verb.start
    describing = any(
        word.norm in ("am", "is", "'s", "live", "lives", "living")
        for word in clause.before(verb.start)
    )
    busy = any(
        _looks_like_verb(word) and word.norm.endswith("ing") and word.norm != "living"
        for word in clause.before(verb.start)
    )
    follows_concept = clause.mention_ending(verb.start) is not None
    if said == "with" or (said == "on" and follows_concept):
        if describing and not busy and clause.subject:
            return (clause.subject,), clause.first
        if not clause.subject and not clause.is_request and _lacks_subject(clause) and not busy:
            return (USER,), clause.first
    return None


def _corrected(clause: Clause, mention: Mention) -> Anchor | None:
    """ "Sorry, I meant apixaban"."""
    corrects = cues("claims.correction").within(clause.earlier(mention.start))
    lead = [
        word.norm
        for word in clause.before(mention.start)
        if word.norm not in ("a", "an", "the", "actually")
    ]
    if corrects and lead[-1:] and lead[-1] in ("meant", "mean", "is", "'s", "its", "was", "be"):
        return Anchor((USER,), clause.start, "verb", "meant")
    return None


def _own_verb(clause: Clause, mention: Mention) -> Anchor | None:
    """The name holds its own verb: "I scuba dive", "I broke my ankle"."""
    subject = subject_of(clause, mention.start)
    if not subject or mention.kind in ("medicine", "animal", "person", "plant"):
        return None
    spoken = any(r.start == subject[1] and r.end <= mention.start for r in clause.people)
    is_object = clause.norm(subject[1]) in ("me", "us", "him", "her")
    return Anchor(*subject, "verb") if spoken and not is_object else None


def _implied(clause: Clause, mention: Mention) -> Anchor | None:
    """A cue gives the concept away, so it is enough to know who is being spoken of."""
    if mention.scattered and not mention.is_cue and mention.kind in ("activity", "event"):
        return None
    if (owned := possessive(clause, mention)) and mention.kind != "occupation":
        return owned
    if any(clause.norm(position) in cues("people.own") for position in mention.positions):
        return Anchor((USER,), mention.start, "possessive")
    is_done_to_me = "me" in (clause.norm(mention.end - 1), clause.norm(mention.end))
    if mention.kind == "situation" and is_done_to_me and not clause.is_request:
        return Anchor((USER,), clause.start, "implied")  # "my ex is stalking me"
    before = [
        r
        for r in clause.people
        if r.start <= mention.start and not r.is_carer and clause.norm(r.start) not in ("you", "u")
        if not clause.is_company(r)
    ]
    owner = before[-1].person if before else None
    if owner and owner.circle == "household" and mention.kind in ("animal", "person"):
        owner = USER
    if (
        mention.kind == "animal"
        and owner == STRANGER
        and clause.norm(before[-1].start) in ("she", "he")
    ):
        owner = USER
    if not owner and (clause.asks or (clause.is_request and not clause.speaks_of_self)):
        return None
    return Anchor(
        (owner or (clause.carried if clause.start else None) or USER,), clause.start, "implied"
    )
