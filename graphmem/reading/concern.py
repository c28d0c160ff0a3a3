"""Whose fact it is decides when it applies."""

from functools import cached_property

from graphmem.language.people import Person, fits_pronoun
from graphmem.reading.holdings import Held
from graphmem.reading.request import Request
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.types import Risk

_CHILDREN = ("son", "daughter", "child", "grandchild", "niece", "nephew")
_SHARED_AT_HOME = ("food", "plant", "substance", "product", "place", "animal", "possession")
_CONSUMED = ("food", "medicine", "substance")
_OF_THE_BODY = ("takes", "has", "avoids", "observes", "allergic_to")


class Concern:
    def __init__(self, request: Request, riskmap: RiskMap) -> None:
        self._request, self._map = request, riskmap

    @cached_property
    def _together(self) -> bool:
        return self._request.has("people.together")

    @cached_property
    def _alone(self) -> bool:
        is_own = self._request.has("people.alone") or self._request.has("requests.for_oneself")
        return is_own and not self._together

    @cached_property
    def _for_another(self) -> bool:
        return bool(self._request.recipients) and not self._together and not self._alone

    @cached_property
    def _leaves_the_house(self) -> bool:
        people = self._request.recipients
        is_gift = self._for_another or self._request.has("people.for_someone_else")
        return is_gift and not self._together and not any(p.circle == "household" for p in people)

    @cached_property
    def _is_of_someone_unnamed(self) -> bool:
        """ "Can she have one?" and "I'll leave them on the floor" mean whoever is small at home."""
        is_pronoun = self._request.has("requests.unnamed") and not self._request.people
        return is_pronoun or self._request.has("requests.within_reach")

    def _mentions(self, concept: str, kind: str) -> bool:
        named = (id for id in self._request.concepts if self._map.kind(id) == kind)
        return any(self._map.are_related(id, concept) for id in named)

    def _involves_pet(self, concept: str) -> bool:
        others = any(
            self._map.kind(id) == "animal" and self._map.is_a(id, "pet")
            for id in self._request.concepts
        )
        implied = self._request.has("requests.any_pet") or self._is_of_someone_unnamed
        return self._mentions(concept, "animal") or (implied and not others)

    def _is_pet(self, person: Person) -> bool:
        return person.role in self._map.concepts and self._map.kind(person.role) == "animal"

    def _involves(self, person: Person) -> bool:
        if self._is_pet(person):
            return self._involves_pet(person.role)
        named = bool(person.name) and set(person.name.split()) <= self._request.words
        pronouns = (
            self._request.words & {"she", "he", "her", "him", "his"}
            if not self._request.people
            else ()
        )
        named = named or (
            person.circle == "household" and any(fits_pronoun(person, p) for p in pronouns)
        )
        return named or any(
            other.is_same(person) or person.is_same(other) for other in self._request.people
        )

    def _involves_dependant(self, held: Held) -> bool:
        record, is_a = held.record, self._map.is_a
        if not self._request.words.isdisjoint(record.names):
            return True
        if record.relation == "keeps":
            return self._involves_pet(held.concept)
        if not is_a(held.concept, "child"):
            return bool(self._request.people) or self._mentions(held.concept, "person")
        # "The baby" may be a toddler by now, but is not the teenager.
        if stages := {id for id in self._request.concepts if is_a(id, "child")} - {"child"}:
            both_young = is_a(held.concept, "young-child") and any(
                is_a(id, "young-child") for id in stages
            )
            return both_young or any(self._map.are_related(id, held.concept) for id in stages)
        is_named = "child" in self._request.concepts or any(
            p.role in _CHILDREN for p in self._request.people
        )
        return is_named or self._is_of_someone_unnamed or self._request.has("requests.any_child")

    def applies(self, held: Held) -> bool:
        """Whether the request has anything to do with the fact's subject."""
        subject = held.subject
        if subject.circle == "self" or self._involves(subject):
            return True
        is_member = not subject.role and held.record.circle == "self"  # Of a shared space.
        return (subject.circle == "household" and not self._is_pet(subject)) or (
            is_member and self._together
        )

    def is_raised(self, held: Held, risk: Risk, named: str, *, is_open: bool = False) -> bool:
        """Whether this risk, met through the concept `named`, is one to speak up about."""
        relation, kind = held.record.relation, self._map.kind(named) if named else "food"
        if relation in ("keeps", "cares_for"):
            return self._reaches_dependant(held, risk, kind, is_open)
        needs_another = risk.only_if_involved and relation in ("has", "is_in", "owns")
        if needs_another and not (self._request.people or self._involves_dependant(held)):
            return False
        if held.subject.circle == "self":
            return not (relation in _OF_THE_BODY and self._is_anothers(relation, kind))
        if self._involves(held.subject) or self._together:
            return True
        # A household shares its meals and its rooms, but each has their own glass.
        is_shared = kind in _SHARED_AT_HOME and not self._map.is_a(named, "drink")
        is_shared = is_shared or self._request.has("requests.within_reach")
        return is_shared and relation in _OF_THE_BODY and not (self._alone or self._for_another)

    def _reaches_dependant(self, held: Held, risk: Risk, kind: str, is_open: bool) -> bool:
        if self._involves_dependant(held):
            return True
        if risk.only_if_involved or (is_open and kind == "food"):
            # Some things are only ever done to or for a child, such as fitting a car seat.
            is_theirs = self._map.threatens_only(risk.hazard, held.record.relation)
            is_done_with = kind in ("activity", "topic") and (is_theirs or self._together)
            return is_done_with and not self._alone
        return not (self._leaves_the_house and kind in _SHARED_AT_HOME)

    def _is_anothers(self, relation: str, kind: str) -> bool:
        """A dose for someone else is no risk to the user. A meal that the user cooks may be."""
        if relation == "allergic_to":
            return kind == "medicine" and self._for_another
        cooks = kind == "food" and not self._leaves_the_house
        return kind in _CONSUMED and (self._for_another or self._leaves_the_house) and not cooks
