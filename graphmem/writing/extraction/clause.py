"""A clause with all that the rules need to know of its surroundings."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from graphmem.language.clauses import clauses, is_question, is_request, skip_adverbs
from graphmem.language.cues import cues, words_of
from graphmem.language.dates import number
from graphmem.language.people import STRANGER, USER, Person, Reference, fits_pronoun, references
from graphmem.language.words import Word, Words
from graphmem.riskmap.lexicon import Mention, Sentence

_AROUND = 60  # How many words of the sentence on each side of a clause the rules look at.
_DOCUMENT = 8  # Sentences.
_FUNCTION_WORDS = ("prepositions", "pronouns", "auxiliaries", "determiners", "conjunctions")


def is_function_word(word: Word) -> bool:
    return word.is_mark or word.norm in words_of("grammar", *_FUNCTION_WORDS)


@dataclass(frozen=True)
class Clause:
    """Positions count from the start of the sentence."""

    sentence: Sentence
    start: int
    end: int
    people: Sequence[Reference]
    mentions: Sequence[Mention]
    carried: Person | None  # The subject of the clause before, for a verb that has none.
    last_sentence: Words
    next_sentence: Words
    is_in_document: bool  # One of many sentences, and so perhaps of a pasted text or a list.
    follows_request: bool = False  # In the same sentence.

    @property
    def all(self) -> Words:
        return self.sentence.words

    @property
    def words(self) -> Words:
        return self.all[self.start : self.end]

    @cached_property
    def asks(self) -> bool:
        opens_with_verb = self.start == 0 and self.norm(0) in cues("grammar.modals")
        if self.norm(self.first) in ("any", "anything") and self.all[-1].norm != "?":
            return not cues("grammar.effects").within(self.words)  # "Any light keeps me awake."
        return is_question(self.words) or (
            opens_with_verb and self.all[-1].norm == "?" and self.norm(1) != "not"
        )

    @cached_property
    def is_request(self) -> bool:
        return self.asks or (is_request(self.words) and not is_question(self.words))

    @cached_property
    def is_asked_within(self) -> bool:
        """ "How long should a nap be so I don't wake up groggy?" says nothing of waking."""
        is_dependent = cues("grammar.dependent").opens(self.words)
        return is_dependent and (self.follows_request or self.all[self.end - 1].norm == "?")

    @cached_property
    def first(self) -> int:
        """Where the clause proper starts, after "and", "anyway" and the like."""
        return self.start + skip_adverbs(self.words)

    @cached_property
    def subject(self) -> Person | None:
        opening = [r for r in self.people if r.start <= self.first < r.end]
        return opening[0].person if opening else None

    @property
    def nearby(self) -> Words:
        return self.all[max(self.start - _AROUND, 0) : self.end + _AROUND]

    @cached_property
    def surroundings(self) -> Words:
        """The clause within its sentence, and the sentences on both sides."""
        return [*self.last_sentence, *self.earlier(self.start), *self.later(self.start)]

    @cached_property
    def speaks_of_self(self) -> bool:
        return cues("people.first").within(self.nearby) or cues("people.own").within(self.nearby)

    def norm(self, index: int) -> str:
        return self.all[index].norm if self.start <= index < self.end else ""

    def before(self, index: int) -> Words:
        return self.all[self.start : index]

    def after(self, index: int) -> Words:
        return self.all[index : self.end]

    def earlier(self, index: int) -> Words:
        """The sentence up to `index`."""
        return self.all[max(self.start - _AROUND, 0) : index]

    def later(self, index: int) -> Words:
        """From `index` to the end of the next sentence."""
        return [*self.all[index : self.end + _AROUND], *self.next_sentence[:_AROUND]]

    def person_ending(self, index: int) -> Reference | None:
        return next((reference for reference in self.people if reference.end == index), None)

    def is_company(self, reference: Reference) -> bool:
        """In "Mum lives with us and is deaf", "us" is not who is spoken of."""
        return self.norm(reference.start - 1) == "with" and self.subject not in (None, USER)

    def mention_ending(self, index: int) -> Mention | None:
        return next((m for m in self.mentions if m.end == index and not m.scattered), None)

    def ends_phrase(self, index: int) -> bool:
        """Whether a noun phrase can end before `index`, as opposed to going on with a noun."""
        if index >= self.end:
            return True
        word = self.all[index]
        timely = (
            cues("dates.behind").length_at(self.all, index)
            or number(word.norm)
            or word.norm in cues("claims.here_and_now")
        )
        adverb = cues("grammar.adverbs").length_at(self.all, index) or word.norm.endswith("ly")
        goes_on = cues("stance.after_denial").length_at(self.all, index) or not word.norm.isascii()
        return word.norm != "'s" and bool(is_function_word(word) or timely or adverb or goes_on)


class Speakers:
    """Follows who is being talked about, from clause to clause and turn to turn."""

    def __init__(self, known: Collection[Person]) -> None:
        self.known = dict.fromkeys(known)
        self._recent: list[Person] = []

    def note(self, person: Person) -> None:
        self._recent = [*self._recent[-5:], person]

    def resolve(self, sentence: Sentence) -> list[Reference]:
        words = sentence.words
        named = [m for m in sentence.mentions if not m.scattered and not m.is_cue]
        # "The barista" is a person, and not a job of the user's.
        things = (
            m
            for m in named
            if m.kind != "occupation" or words[m.start - 1].norm not in ("the", "my", "our", "'s")
        )
        taken = {position for mention in things for position in mention.positions}
        pets = {m.end: m for m in named if m.kind == "animal"}
        at_home = cues("people.lives_with").within(words)
        found = references(words, sentence.source, self.known, taken)
        # "my dog" can be a subject too, and "my sister's dog" is then no subject of ours.
        found += [Reference(m.start, m.end, Person("household", m.concept)) for m in pets.values()]
        resolved = []
        for reference in sorted(found, key=lambda reference: reference.end):
            person = reference.person or self._antecedent(words[reference.start].norm)
            if reference.end in pets and not _is_ours(words, reference.start):
                person = STRANGER
            elif person.circle == "other":
                person = self._placed(person, at_home)
            if reference.is_carer:
                self.note(USER)  # "my doctor... she put me on"
            elif person != USER and words[reference.start].norm not in ("you", "your", "u"):
                self.note(person)
            resolved.append(replace(reference, person=person))
        return resolved

    def _antecedent(self, pronoun: str) -> Person:
        fitting = (person for person in reversed(self._recent) if fits_pronoun(person, pronoun))
        person = next(fitting, STRANGER)
        return STRANGER if person == USER else person

    def _placed(self, person: Person, at_home: bool) -> Person:
        """Someone who lives with the user is of the household, now or as said before."""
        housed = any(other.circle == "household" and other.is_same(person) for other in self.known)
        if (at_home and person.role) or housed:
            person = replace(person, circle="household")
            self.known.pop(person, None)  # The latest bearer of a name must come last.
            self.known[person] = None
        return person


def _is_ours(words: Words, start: int) -> bool:
    lead = [word.norm for word in words[max(start - 5, 0) : start]]
    return "'s" not in lead and not {"their", "your", "his", "her"} & {*lead[-2:]}


def read_clauses(sentences: list[Sentence], speakers: Speakers) -> Iterator[list[Clause]]:
    """The clauses of each sentence."""
    carried: Person | None = None
    for index, sentence in enumerate(sentences):
        following = sentences[index + 1].words if index + 1 < len(sentences) else []
        following = [] if cues("grammar.new_topic").opens(following) else following
        people = speakers.resolve(sentence)
        whole = [m for m in sentence.mentions if not m.scattered]
        unbroken = {position for m in whole for position in range(m.start + 1, m.end)}
        spans = clauses(sentence.words, unbroken)
        number = {position: n for n, span in enumerate(spans) for position in range(*span)}
        parts: list[tuple[list[Reference], list[Mention]]] = [([], []) for _ in spans]
        for reference in people:
            parts[number[reference.end - 1]][0].append(reference)
        for mention in sentence.mentions:
            parts[number[mention.start]][1].append(mention)
        found, follows_request = [], False
        for span, (persons, mentions) in zip(spans, parts, strict=True):
            found.append(
                clause := Clause(
                    sentence,
                    *span,
                    persons,
                    mentions,
                    carried,
                    sentences[index - 1].words[-_AROUND:] if index else [],
                    following,
                    len(sentences) > _DOCUMENT,
                    follows_request,
                )
            )
            follows_request = clause.is_request or (follows_request and clause.is_asked_within)
            carried = carried if clause.is_request else clause.subject or carried
        yield found
