"""When two claims are one, when one replaces another, and what an ending is about.

These look at structure only. Mere similarity of wording never ends a fact.
"""

import re

from graphmem.language.words import fold, stem
from graphmem.riskmap.graph import RiskMap
from graphmem.state import standing
from graphmem.store.records import Claim, EndingRecord, FactRecord
from graphmem.writing.extraction.statement import ANY_RELATION

SINGLE_VALUED = ("named", "aged", "lives_in", "works_at")
OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
# "Stopped the amoxicillin" ends "on antibiotics", but not "on medication".
_WIDEST_ENDED_CLASS = 140


def wording(text: str) -> str:
    """A key that ignores letter case, punctuation and endings."""
    return " ".join(map(stem, re.findall(r"\w+", fold(text))))


def same_subject(one: FactRecord | EndingRecord, other: FactRecord | EndingRecord) -> bool:
    if one.circle == other.circle == "self":
        return one.author == other.author
    return one.author == other.author and standing.person(one).is_same(standing.person(other))


def same_thing(one: Claim, other: Claim) -> bool:
    if one.concept and other.concept:
        return one.concept == other.concept
    initials = (one.term[:1] + other.term[:1]).lower()
    if len(initials) == 2 and initials.isascii() and initials.isalnum() and len({*initials}) == 2:
        return False  # A stem keeps its first letter, and a user may have thousands of terms.
    return bool(one.term) and wording(one.term) == wording(other.term)


def are_two(one: Claim, other: Claim) -> bool:
    """Pets and children with different names are different, whatever else they share."""
    if not (one.names and other.names):
        return False
    names = [{*claim.names} - {"child"} for claim in (one, other)]
    return all(names) and not (
        names[0] <= names[1] or names[1] <= names[0] or _share_a_pet(one, other)
    )


def _share_a_pet(one: Claim, other: Claim) -> bool:
    return one.relation == "keeps" and not {*one.names}.isdisjoint(other.names)


def restates(new: FactRecord, old: FactRecord, riskmap: RiskMap, *, in_passing: bool) -> bool:
    if new.relation != old.relation or not same_subject(new, old) or are_two(new, old):
        return False
    if new.relation == "states":
        return wording(new.text) == wording(old.text)
    grown = standing.concept(old, riskmap, new.stated_at) if old.born else old.concept
    is_vaguer = riskmap.is_a(grown, new.concept) and (
        in_passing or new.relation in ("keeps", "cares_for")
    )
    return is_vaguer or (grown == new.concept if old.born else same_thing(new, old))


def replaces(new: FactRecord, old: FactRecord, riskmap: RiskMap) -> bool:
    """Whether `new`, if it is the later of the two, takes the place of `old`."""
    if not same_subject(new, old):
        return False
    if OPPOSITES.get(new.relation) == old.relation:
        return same_thing(new, old)
    if new.relation != old.relation or same_thing(new, old):
        return False
    if new.relation in SINGLE_VALUED:
        return True
    if not new.replaces or riskmap.is_a(new.concept, old.concept):
        return False
    if new.relation == "works_as":
        return not riskmap.is_a(old.concept, new.concept) and all(
            _is_a_trade(f, riskmap) for f in (new, old)
        )
    if riskmap.is_a(old.concept, new.concept):
        return new.relation == "observes"  # "Vegetarian now" is no longer vegan.
    return are_alternatives(new, old, riskmap)


def are_alternatives(one: Claim, other: Claim, riskmap: RiskMap) -> bool:
    if one.concept not in riskmap.concepts or other.concept not in riskmap.concepts:
        return False
    return not {*riskmap.family(one.concept)}.isdisjoint(riskmap.family(other.concept))


def _is_a_trade(fact: FactRecord, riskmap: RiskMap) -> bool:
    """One is "a nurse" or "a teacher", but "on nights" or "under an NDA" beside that."""
    named_so = re.search(rf"\b(an?|as)\s+(\w+\s+){{0,2}}{re.escape(fact.term)}", fact.text, re.I)
    return bool(named_so) and (not fact.concept or riskmap.is_a(fact.concept, "job"))


def is_about(ending: EndingRecord, fact: FactRecord, riskmap: RiskMap) -> bool:
    if ending.relation == ANY_RELATION:
        return same_subject(ending, fact)
    if ending.relation != fact.relation or ending.author != fact.author:
        return False
    if ending.relation == "keeps" and ending.names and fact.names:
        return _share_a_pet(ending, fact)
    if not same_subject(ending, fact):
        return False
    if same_thing(ending, fact) or riskmap.is_a(fact.concept, ending.concept):
        return True
    names_a_member = not ending.denial and riskmap.is_a(ending.concept, fact.concept)
    return (
        names_a_member
        and fact.relation in ("takes", "keeps")
        and len(riskmap.members(fact.concept)) <= _WIDEST_ENDED_CLASS
    )
