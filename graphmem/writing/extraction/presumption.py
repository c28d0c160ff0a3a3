"""People seldom name an illness, a medicine or "the dog" in passing unless it is their own.

So when no verb or possessive ties a mention to anyone, it is presumed to be the speaker's, or that
of the person just spoken of, unless the clause treats it as a topic or speaks in general.
"""

from graphmem.language.cues import cues
from graphmem.language.dates import number
from graphmem.language.people import STRANGER, USER, Person
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.clause import Clause, is_function_word

_INTIMATE = ("condition", "medicine")
_FRAGMENT = 7  # Words. A clause this short, with no subject, is a note about oneself.


def presumed_owner(clause: Clause, mention: Mention) -> Person | None:
    if clause.is_request or _is_topic(clause, mention) or not _suits_its_kind(clause, mention):
        return None
    if not (_person_in_view(clause, mention) or _is_personal(clause, mention)):
        return None
    owner = likeliest_owner(clause, mention)
    return None if owner == STRANGER else owner


def likeliest_owner(clause: Clause, mention: Mention) -> Person:
    """Whose it is, if it is anyone's."""
    carried = clause.carried if clause.start and not _has_self(clause) else None
    owner = _person_in_view(clause, mention) or carried or USER
    is_shared = owner.circle == "household" and mention.kind in ("animal", "person", "possession")
    return USER if is_shared else owner


def _has_self(clause: Clause) -> bool:
    return cues("people.first").within(clause.words) or cues("people.own").within(clause.words)


def _is_topic(clause: Clause, mention: Mention) -> bool:
    own = set(mention.positions)
    others = [clause.all[index] for index in range(clause.start, clause.end) if index not in own]
    return (
        (
            cues("claims.topical").within(others)
            and not cues("claims.mine_too").within(clause.later(mention.end))
        )
        or cues("claims.not_of").within(clause.before(mention.start))
        or cues("claims.unlinked.chatter").length_at(clause.all, clause.first) > 0
    )


def _is_head(clause: Clause, mention: Mention) -> bool:
    following = clause.norm(mention.end)
    return (
        clause.ends_phrase(mention.end)
        or following.endswith(("s", "ed", "ing"))
        or following in cues("claims.plain_verbs")
    )


def _suits_its_kind(clause: Clause, mention: Mention) -> bool:
    lead = [word.norm for word in clause.before(mention.start)[-3:]]
    opens = (
        all(
            number(w.norm) or not is_function_word(w)
            for w in clause.all[clause.first : mention.start]
        )
        and mention.start - clause.first <= 3
    )
    if mention.kind in _INTIMATE:
        return True
    if mention.kind in ("animal", "person"):
        known = (
            "the" in lead[-2:]
            or lead[-2:-1] in (["'s"], ["is"])
            or "new" in lead
            or (opens and any(number(w) and w != "a" for w in lead))
        )
        bare = mention.start == clause.first and not clause.norm(mention.end - 1).endswith("s")
        elsewhere = cues("claims.elsewhere").within(clause.words)
        at_home = cues("claims.at_home").within(clause.words)
        return (
            (known or bare or (at_home and clause.norm(mention.end - 1).endswith("s") and opens))
            and not elsewhere
            and (_is_head(clause, mention) or bare)
        )
    if mention.kind == "occupation":
        return (
            opens
            and (clause.ends_phrase(mention.end) and not clause.subject)
            and clause.norm(mention.end) not in cues("grammar.auxiliaries")
        )
    if mention.kind == "possession":
        return cues("claims.at_home").within(clause.words) or (opens and _is_head(clause, mention))
    if mention.kind == "event":
        return cues("claims.scheduled").within(clause.words)
    return (
        mention.kind in ("practice", "situation")
        and (_is_head(clause, mention) or opens)
        and (opens or not clause.subject or _has_self(clause))
        and not cues("claims.shopping").within(clause.before(mention.start))
    )


def _person_in_view(clause: Clause, mention: Mention) -> Person | None:
    """Whom the clause is about: its subject, or else whoever the thing happens to."""
    people = [
        r
        for r in clause.people
        if r.person
        and clause.norm(r.start) not in ("you", "u", "your")
        and not {*mention.positions} & {*range(r.start, r.end)}
    ]
    people = [
        r
        for r in people
        if not r.is_carer and not (clause.norm(r.start) in ("they", "their") and _has_self(clause))
    ]
    people = [r for r in people if not clause.is_company(r)]
    before = [r.person for r in people if r.end <= mention.start]
    after = [r.person for r in people if _is_affected(clause, mention, r.start)]
    if before:
        # "She's a cockapoo" is said of a pet.
        is_pet = mention.kind == "animal" and clause.norm(people[len(before) - 1].start) in (
            "she",
            "he",
        )
        return USER if is_pet and clause.norm(mention.start - 2) in ("'s", "is") else before[-1]
    return (
        after[0]
        if after and mention.kind in _INTIMATE and not _is_general(clause, mention)
        else None
    )


def _is_affected(clause: Clause, mention: Mention, person: int) -> bool:
    """ "Lithium makes my dad thirsty", but not "pregnant and just told my boss"."""
    between = {clause.norm(index) for index in range(mention.end, person)}
    return bool(between) and between.isdisjoint(("and", ",", "from", "like", "than", "told"))


def _is_general(clause: Clause, mention: Mention) -> bool:
    """ "Lithium is an element", as opposed to "lithium is working for me"."""
    subject = next(
        (m for m in clause.mentions if m.start == clause.first and m.end <= mention.start), mention
    )
    rest = clause.after(subject.end)
    states_a_truth = cues("claims.general").within(rest[:5])
    return states_a_truth and not (
        _has_self(clause) or cues("claims.here_and_now").within(clause.words)
    )


def _is_personal(clause: Clause, mention: Mention) -> bool:
    is_definite = clause.norm(mention.start - 1) == "the" and mention.kind in ("animal", "person")
    if _is_general(clause, mention) and not is_definite:
        return False
    if is_definite or _has_self(clause) or cues("claims.here_and_now").within(clause.words):
        return True
    commas = [index for index in range(clause.start, clause.end) if clause.norm(index) == ","]
    start = max((index for index in commas if index < mention.start), default=clause.start)
    end = min((index for index in commas if index >= mention.end), default=clause.end)
    spoken = [word for word in clause.all[start:end] if not word.is_mark]
    is_whole_message = (
        len(spoken) == len(mention.positions) == len([w for w in clause.all if not w.is_mark])
        and not clause.next_sentence
    )
    is_heading = clause.all[clause.end - 1].norm == ":"
    return (
        len(spoken) - len(mention.positions) <= _FRAGMENT
        and not is_heading
        and not clause.is_in_document
        and (not is_whole_message or len(spoken) > 1)
    )
