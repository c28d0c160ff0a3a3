"""Finds the people that a sentence mentions, and how near to the user they are."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from graphmem.language.cues import Cues, cues, phrases, table, words_of
from graphmem.language.spelling import is_english
from graphmem.language.words import UNSPACED, Words

Circle = Literal["self", "household", "other", "stranger"]


@dataclass(frozen=True, slots=True)
class Person:
    circle: Circle
    role: str = ""
    name: str = ""

    @property
    def label(self) -> str:
        return "user" if self.circle == "self" else self.name.title() or self.role

    def is_same(self, other: "Person") -> bool:
        if "self" in (self.circle, other.circle):
            return self.circle == other.circle
        if self.name and other.name:
            return self.name == other.name
        return bool(self.role) and other.role in (self.role, *covered_roles(self.role))


USER = Person("self")
STRANGER = Person("stranger")


@dataclass(frozen=True, slots=True)
class Reference:
    """Words that stand for a person. With no `person`, a pronoun that is yet to be resolved."""

    start: int
    end: int
    person: Person | None
    is_carer: bool = False
    is_possessive: bool = False  # "my dads knee", typed without the apostrophe.


@cache
def covered_roles(role: str) -> tuple[str, ...]:
    return tuple(phrases(table("people")["covers"].get(role, "")))


def fits_pronoun(person: Person, pronoun: str) -> bool:
    opposite = "he" if pronoun in ("she", "her", "她") else "she"
    return person.role not in cues(f"people.pronouns.{opposite}")


@cache
def _roles() -> tuple[Cues, list[tuple[Person, Cues]]]:
    circles: tuple[Circle, ...] = ("household", "other")
    roles = [(circle, *role) for circle in circles for role in table("people")[circle].items()]
    everyone = Cues(phrase for _, _, text in roles for phrase in phrases(text))
    return everyone, [(Person(circle, role), Cues(phrases(text))) for circle, role, text in roles]


def looks_like_name(words: Words, index: int, text: str) -> bool:
    """Capitalised away from the start of a sentence, or no English word at all."""
    if not 0 <= index < len(words):
        return False
    word = words[index]
    if not (word.norm.isalpha() and len(word.norm) > 1) or UNSPACED.match(word.norm):
        return False
    typed = text[word.start : word.end]
    return (typed.istitle() and index > 0) or (len(typed) > 2 and not is_english(word.norm))


def _role_at(words: Words, start: int, end: int, text: str, taken: Collection[int]) -> Reference:
    person = next(p for p, wording in _roles()[1] if wording.length_at(words, start) == end - start)
    lead = start
    for index in range(start - 1, max(start - 6, -1), -1):
        word = words[index].norm
        if word in ("my", "our", "the", "a", "an", "his", "her", "their", "your", "this", "我"):
            lead = index
            break
        breaks = words_of("grammar", "prepositions", "pronouns", "auxiliaries")
        if word in (",", "and", "'s") or word in breaks:
            break
    lead = start if words[start].norm in ("my", "our") else lead
    determiner = words[lead].norm if lead < start else ""
    of_another = determiner in ("his", "her", "their", "your") or words[start - 1].norm == "'s"
    of_another = of_another or [w.norm for w in words[max(start - 2, 0) : start]] == ["'s", "new"]
    had = lead > 0 and words[lead - 1].norm in ("have", "got", "had", "of")
    anyone = determiner in ("a", "an", "this") and person.circle == "household" and not had
    if (of_another and start > 0) or anyone:
        return Reference(lead, end, STRANGER)
    closes = end < len(words) and words[end].norm == ","
    if closes and lead == 2 and words[1].norm == "," and _may_be_a_name(words, 0, text):
        return Reference(0, end, Person(person.circle, person.role, words[0].norm))
    after = end + (end < len(words) and words[end].norm == ",")
    if after not in taken and looks_like_name(words, after, text):
        return Reference(lead, after + 1, Person(person.circle, person.role, words[after].norm))
    return Reference(lead, end, person)


def _others(
    words: Words, text: str, known: Collection[Person], taken: Collection[int]
) -> Iterator[Reference]:
    named = {person.name: person for person in known if person.name}
    for index, word in enumerate(words):
        norm = word.norm
        if norm in cues("people.first"):
            yield Reference(index, index + 1, USER)
        elif norm in cues("people.third"):
            yield Reference(index, index + 1, None)
        elif norm in named:
            yield Reference(index, index + 1, named[norm])
        elif index in taken:
            continue
        elif length := cues("people.carers").length_at(words, index):
            yield Reference(index, index + length, USER, is_carer=True)
        elif length := cues("people.strangers").length_at(words, index):
            yield Reference(index, index + length, STRANGER)
        elif _is_unknown_subject(words, index, taken):
            yield Reference(index, index + 1, STRANGER)
        elif cues("people.known_from").length_at(words, index + 1) and _may_be_a_name(
            words, index, text
        ):
            end = index + 1 + cues("people.known_from").length_at(words, index + 1)
            yield Reference(index, end, Person("other", name=norm))
        elif _is_named_subject(words, index, text):
            yield Reference(index, index + 1, Person("other", name=norm))


def _is_named_subject(words: Words, index: int, text: str) -> bool:
    """A capitalised word that is the subject of a verb: "Ines has", "Ines's"."""
    following = words[index + 1].norm if index + 1 < len(words) else ""
    verbs = ("is", "has", "'s", "can", "does", "takes", "was", "got", "keeps", "uses")
    return following in verbs and _may_be_a_name(words, index, text)


def _may_be_a_name(words: Words, index: int, text: str) -> bool:
    word = words[index]
    lists = ("adverbs", "pronouns", "determiners", "question_openers", "auxiliaries", "subjects")
    return (
        text[word.start : word.end].istitle()
        and word.norm not in words_of("grammar", *lists)
        and (index == 0 or words[index - 1].norm not in ("my", "our", "the", "a", "in", "at"))
    )


def _bare_possessives(words: Words, inside: Collection[int]) -> Iterator[Reference]:
    for index, word in enumerate(words):
        if index in inside or not word.norm.endswith("s") or len(word.norm) <= 2:
            continue
        if word.norm[:-1] in _roles()[0]:
            bare = [word._replace(norm=word.norm[:-1])]
            person = next(person for person, wording in _roles()[1] if wording.opens(bare))
            start = index - (index > 0 and words[index - 1].norm in cues("people.own"))
            yield Reference(start, index + 1, person, is_possessive=True)


def _is_unknown_subject(words: Words, index: int, taken: Collection[int]) -> bool:
    """ "Our mayor uses...": someone, though no list has them."""
    is_described = index + 2 in taken and words[index + 1].norm in ("is", "'s")
    if not (is_described or cues("people.acts").length_at(words, index + 1)):
        return False
    lead = [word.norm for word in words[max(index - 2, 0) : index]]
    is_determined = any(word in ("my", "our", "the", "a", "this", "'s") for word in lead)
    noun = words[index].norm
    return (
        is_determined
        and noun.isalpha()
        and noun not in words_of("grammar", "adverbs", "pronouns", "auxiliaries")
        and noun not in cues("people.not_people")
        and index not in taken
    )


def references(
    words: Words, text: str, known: Collection[Person] = (), taken: Collection[int] = ()
) -> list[Reference]:
    """Every mention of a person, left to right. Words at `taken` name something else."""
    found = [_role_at(words, *span, text, taken) for span in _roles()[0].find(words)]
    found += _bare_possessives(words, {index for r in found for index in range(r.start, r.end)})
    inside = {index for reference in found for index in range(reference.start, reference.end)}
    found += [other for other in _others(words, text, known, taken) if other.start not in inside]
    return sorted(found, key=lambda reference: (reference.end, reference.start))
