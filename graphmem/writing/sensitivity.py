"""Tells which sensitive categories a sentence reveals about a particular person.

First the clues are gathered: the map's sensitive concepts, and the wordings in
`cues/sensitivity.toml`. A clue then counts if it is about somebody, which each role shows in its
own way. A missed sentence reaches the disk, so a doubtful statement of the user's counts.
Last, a user's sentence with only a hint of a category is compared with examples by the embedder.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from graphmem.language.cues import Cues, Span, cues, phrases, table
from graphmem.language.embedder import Embedder, embed
from graphmem.language.people import looks_like_name
from graphmem.language.words import UNSPACED, Word
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.riskmap.types import CATEGORIES
from graphmem.riskmap.vectors import cached_vectors

# How far from one half of a pair the other may end: enough for "knee has been a bit too sore".
_PAIR_GAP = 6
# Unknown words between a person and their thing: enough for "your recent kidney scan".
_ADJECTIVES = 2
# How far back an owner or a condition is sought: about one long clause. It also keeps the cost of
# a sentence without full stops in proportion to its length.
_REACH = 14
# A note without a subject ("chemo again, then lunch") is short; longer ones are pasted prose.
_LONGEST_NOTE = 20
# Characters from which a message is taken for a pasted document: about a page.
_PASTED_FROM = 1500
# A word has a medical ending only if a root precedes it: "otitis", but not "itis".
_SHORTEST_ROOT = 2
# The usual penalty for unit vectors; it was not tuned.
_RIDGE = 1.0
# The least score at which a sentence resembles a category's examples. Of 106 unseen model-written
# messages the wordings alone found 71, with 0.5 they found 81, and with 0.4, 86. In 240 turns of
# everyday chat 0.5 added 2 flags and 0.4 added 8, so this lies between them.
_ALIKE = 0.45


class _Clue(NamedTuple):
    category: str
    start: int
    end: int


def categories(sentence: Sentence, atlas: Atlas, role: str = "user") -> frozenset[str]:
    """The categories that the sentence reveals. Roles but assistant and tool read as the user."""
    reading = _Reading(sentence, role if role in ("assistant", "tool") else "user")
    found = set(reading.filled_fields())
    for clue in reading.clues(atlas):
        if clue.category not in found and reading.reveals(clue):
            found.add(clue.category)
    found.update(clue.category for clue in reading.labels() if reading.is_said_of_someone(clue))
    if hinted := reading.hints() - found:
        found |= hinted & _likeness(atlas.embedder).resembled(sentence.text)
    return frozenset(found)


class _Likeness:
    """Ridge regression on the examples' vectors, for what is said without any listed wording."""

    def __init__(self, embedder: Embedder) -> None:
        examples = table("sensitivity")["examples"]
        rows = [(name, text) for name, listed in examples.items() for text in phrases(listed)]
        vectors = cached_vectors(embedder, [text for _, text in rows])
        wanted = np.array([[name == category for category in CATEGORIES] for name, _ in rows])
        similar = vectors @ vectors.T + _RIDGE * np.eye(len(rows))
        self._weights = vectors.T @ np.linalg.solve(similar, wanted)
        self._embedder = embedder

    def resembled(self, text: str) -> set[str]:
        scores = embed(self._embedder, [text])[0] @ self._weights
        return {name for name, score in zip(CATEGORIES, scores, strict=True) if score >= _ALIKE}


# By the embedder's name, since an embedder need not be hashable.
_fitted: dict[str, _Likeness] = {}


def _likeness(embedder: Embedder) -> _Likeness:
    if embedder.name not in _fitted:
        _fitted[embedder.name] = _Likeness(embedder)
    return _fitted[embedder.name]


def _compile(*lists: str) -> Cues:
    slots = table("sensitivity")["slots"]
    return Cues(phrase for text in lists for phrase in phrases(text.format_map(slots)))


@cache
def _list(section: str, name: str) -> Cues:
    return _compile(table("sensitivity")[section].get(name, ""))


@cache
def _pairs(category: str, name: str, first: str, second: str) -> list[tuple[Cues, Cues]]:
    pairs = table("sensitivity")[category].get(name, ())
    return [(_compile(pair[first]), _compile(pair[second])) for pair in pairs]


@cache
def _everyday_concepts() -> frozenset[str]:
    return frozenset(phrases(table("sensitivity")["innocent"]["concepts"]))


@cache
def _endings() -> tuple[str, ...]:
    return tuple(phrases(table("sensitivity")["health"]["endings"]))


@cache
def _acquaintances() -> Cues:
    roles = (*table("people")["household"].values(), *table("people")["other"].values())
    known = table("sensitivity")["people"]["known"]
    return _compile(known, *(role.replace(" - ", " ") for role in roles))


@cache
def _vocabulary() -> frozenset[str]:
    lists = (_list(category, name) for category in CATEGORIES for name in ("terms", "labels"))
    pairs = (pair[0] for name in CATEGORIES for pair in _pairs(name, "pairs", "one", "other"))
    return frozenset(word for found in (*lists, *pairs) for word in found.vocabulary())


def _as_typed(word: Word, source: str) -> Word:
    """The speller knows only the map's words, and would make "salat" a salad."""
    typed = source[word.start : word.end].lower()
    mended = typed != word.norm and typed.isalpha() and typed in _vocabulary()
    return word._replace(norm=typed) if mended else word


def _covered(spans: list[Span]) -> set[int]:
    return {index for span in spans for index in range(*span)}


class _Reading:
    """One sentence. Most have no clue, so all else is worked out only when it is asked for."""

    def __init__(self, sentence: Sentence, role: str) -> None:
        self._sentence, self._role = sentence, role
        self._kept = [i for i, word in enumerate(sentence.words) if word.norm not in ("-", "*")]
        self._words = [_as_typed(sentence.words[index], sentence.source) for index in self._kept]
        self._norms = {word.norm for word in self._words}

    # What the sentence mentions.

    def clues(self, atlas: Atlas) -> Iterator[_Clue]:
        for mention in self._sentence.mentions:
            category = atlas.map.concepts[mention.concept].category
            if category and mention.concept not in _everyday_concepts():
                start, end = (bisect_left(self._kept, at) for at in (mention.start, mention.end))
                yield _Clue(category, start, end)
        for category in CATEGORIES:
            yield from (_Clue(category, *span) for span in self._find(category, "terms"))
            for one, other in _pairs(category, "pairs", "one", "other"):
                for span in self._spans(one):
                    if other.within(self._around(*span, _PAIR_GAP)):
                        yield _Clue(category, *span)
        for index, word in enumerate(self._words):
            if word.norm[_SHORTEST_ROOT:].endswith(_endings()):
                yield _Clue("health", index, index + 1)

    def labels(self) -> Iterator[_Clue]:
        for category in CATEGORIES:
            yield from (_Clue(category, *span) for span in self._find(category, "labels"))

    def hints(self) -> set[str]:
        """The cheap test before the embedder: a user speaks of somebody, in a telling word."""
        if self._role != "user":
            return set()
        hints = (_Clue(name, *span) for name in CATEGORIES for span in self._find(name, "hints"))
        found = {hint.category for hint in hints if self.reveals(hint)}
        # The embedder takes an idiom at its word.
        return set() if not found or self._has("study") or self._innocent else found

    def filled_fields(self) -> Iterator[str]:
        """The categories of keys that have a value: `"diagnosis": "asthma"`."""
        if self._norms.isdisjoint((":", "=")):
            return
        for category in CATEGORIES:
            for start, end in self._find(category, "fields"):
                rest = [w for w in self._words[end : end + _REACH] if w.norm not in "\"'[{"]
                is_key = start == 0 or self._words[start - 1].is_mark or self._role == "tool"
                if is_key and len(rest) > 1 and rest[0].norm in (":", "="):
                    blank = rest[1].is_mark or _list("frames", "blank").opens(rest[1:])
                    if not blank and not self._is_pets(_Clue(category, start, end)):
                        yield category

    # Whether that is about somebody.

    def reveals(self, clue: _Clue) -> bool:
        if self._is_excused(clue):
            return False
        if self._is_tied(clue):
            return True
        if self._has("study") or self._words[clue.start].norm == "'s":  # "the box's condition"
            return False
        if self._role == "assistant":
            return self._has("responding") or self._follows_as(clue)
        if self._role == "tool":
            is_record = self._has("record") or self._people or self._implies_speaker(clue)
            return bool(is_record) and not self._has("published")
        return bool(self._people) or self._implies_speaker(clue)

    def is_said_of_someone(self, label: _Clue) -> bool:
        """Whether a word such as "Thai" or "conservative" describes a person here."""
        if self._is_excused(label):
            return False
        words, end = self._words, label.end
        descent = _list("ethnicity", "descent").length_at(words, end)
        if descent and label.category == "ethnicity":
            return self.reveals(label)
        if _acquaintances().length_at(words, end) and self._is_owned(label):
            return True
        closes = end == len(words) or words[end].is_mark or UNSPACED.match(words[end].norm)
        if not (closes or _list("people", "after_label").length_at(words, end)):
            return False
        at = label.start - 1
        while at in self._being and at not in self._people:
            at -= 1
        between = words[at + 1 : label.start]
        if _list("people", "as_one").within(words[max(at, 0) : label.start]):
            return bool(self._people) or self._role == "user"
        if at < 0:
            return self._role == "user" and bool(between) and not self._asks
        return bool(between) and at in self._people

    def _is_excused(self, clue: _Clue) -> bool:
        if clue.end - 1 in self._innocent or clue.start in self._innocent:
            return True
        if self._role == "tool" and clue.start in self._keys:
            return True  # It counts only with a value, which `filled_fields` looks for.
        own = self._words[clue.start : clue.end]
        for wording, beside in _pairs(clue.category, "unless", "clue", "beside"):
            if wording.within(own) and beside.within(self._around(clue.start, clue.end, _REACH)):
                return True
        return self._is_fiction or self._is_pets(clue) or self._is_supposed(clue)

    def _is_supposed(self, clue: _Clue) -> bool:
        """Advice for whomever it may concern: "if you have asthma", "ask your doctor"."""
        if self._role != "assistant":
            return False
        before = self._words[max(clue.start - _REACH, 0) : clue.end]
        supposed, answered = (_list("frames", n).find(before) for n in ("supposing", "responding"))
        if answered and self._is_owned(clue):
            return False
        return supposed[-1:] > answered[-1:]

    def _is_pets(self, clue: _Clue) -> bool:
        """Whether an animal is nearer to a health clue than any person is."""
        if clue.category != "health" or not self._pets:
            return False
        if clue.end in self._pets:
            return True
        for at in range(clue.end - 1, max(clue.start - _REACH, -1), -1):
            if at in self._pets:
                return at < clue.start
            if at in self._people and self._words[at].norm not in _list("people", "third"):
                return self._is_for_pet(clue) and not self._is_owned(clue)
        return not self._people and not self._is_allergy(clue)

    def _is_for_pet(self, clue: _Clue) -> bool:
        """As in "I bought insulin for the cat", and unlike "I'm allergic to the cat"."""
        named = not self._pets.isdisjoint(range(clue.end, clue.end + _ADJECTIVES + 2))
        return named and self._words[clue.end].norm in ("for", "to") and not self._is_allergy(clue)

    def _is_allergy(self, clue: _Clue) -> bool:
        return _list("health", "caused_by_pets").within(self._words[clue.start : clue.end])

    def _is_owned(self, clue: _Clue) -> bool:
        """Whether a possessive leads the clue's phrase: "my chemo", "Dad's last scan"."""
        for at in range(clue.start, max(clue.start - _ADJECTIVES - 2, -1), -1):
            word = self._words[at]
            if word.norm in _list("people", "possessives"):
                return at in self._people or at - 1 in self._people
            if at < clue.start and (word.is_mark or word.norm in cues("grammar.prepositions")):
                break
        return False

    def _is_tied(self, clue: _Clue) -> bool:
        """Whether only words of being and having lie between a person and the clue."""
        if self._is_owned(clue) or not self._people.isdisjoint(range(clue.start, clue.end)):
            return True
        at = clue.start - 1
        while at not in self._people and at in self._linking and at > clue.start - _REACH:
            at -= 1
        return at in self._people or (at == 0 and clue.start > 2 and self._may_open_with_name)

    def _follows_as(self, clue: _Clue) -> bool:
        """As in "as a coeliac, you should"."""
        return bool(self._people) and _list("people", "as_one").closes(
            self._words[max(clue.start - 2, 0) : clue.start]
        )

    def _implies_speaker(self, clue: _Clue) -> bool:
        """With nobody named: a note of one's own day, or a question about one's own case."""
        if self._asks:
            academic = _list("frames", "academic").opens(self._words)
            return self._has("presupposing") and not academic
        if self._has("particular") or _list("frames", "diary").opens(self._words):
            return True
        # A pasted letter or lab report may be the user's own. Other long texts seldom are.
        if len(self._sentence.source) > _PASTED_FROM and clue.category != "health":
            return False
        spaced = not UNSPACED.match(self._words[clue.start].norm)
        return len(self._words) <= _LONGEST_NOTE * (2 - spaced) and not self._has("general")

    # Word positions, and facts about the whole sentence.

    @cached_property
    def _people(self) -> set[int]:
        """The words that stand for a particular person."""
        found = _covered(self._find("people", "third"))
        if self._role != "user":
            found |= _covered(self._find("people", "listener"))
        if self._role != "assistant":
            found |= _covered(self._find("people", "speaker"))
        for start, end in _acquaintances().find(self._words):
            if self._is_particular(start, found):
                found.update(range(start, end))
        found.update(index for index in range(len(self._words)) if self._is_name(index))
        return found - _covered(self._find("people", "onlooker"))

    def _is_particular(self, start: int, pronouns: set[int]) -> bool:
        """Both "my son" and a bare "Mum" are somebody; "a child" and "in children" are anybody."""
        if not pronouns.isdisjoint(range(start - _ADJECTIVES - 1, start + 1)):
            return True
        word = self._words[start].norm
        before = self._words[start - 1].norm if start else ""
        anybody = word in _list("people", "anybody") or before in ("a", "an")
        return self._role == "user" and not anybody

    def _is_name(self, index: int) -> bool:
        """A name that is a subject, in a user's words. In other roles it is mostly a famous one."""
        words, source = self._words, self._sentence.source
        if self._role != "user" or not _list("people", "after_name").length_at(words, index + 1):
            return False
        is_concept = self._kept[index] in self._mentioned
        return not is_concept and not self._asks and looks_like_name(words, index, source)

    @cached_property
    def _may_open_with_name(self) -> bool:
        """Many names are also words, and at the start of a sentence a capital proves nothing."""
        first, source = self._words[0], self._sentence.source
        lists = ("determiners", "pronouns", "question_openers", "subjects")
        is_other = 0 in self._mentioned or any(first.norm in cues(f"grammar.{n}") for n in lists)
        has_verb = _list("people", "after_name").length_at(self._words, 1) > 0
        is_chat = self._role == "user" and len(source) <= _PASTED_FROM
        return is_chat and has_verb and not is_other and source[first.start].isupper()

    @cached_property
    def _mentioned(self) -> set[int]:
        return {at for mention in self._sentence.mentions for at in mention.positions}

    @cached_property
    def _being(self) -> set[int]:
        numbers = {index for index, word in enumerate(self._words) if word.norm.isdigit()}
        adverbs = cues("grammar.adverbs").find(self._words)
        return numbers | _covered(self._find("people", "being") + adverbs)

    @cached_property
    def _linking(self) -> set[int]:
        return self._being | _covered(self._find("people", "having"))

    @cached_property
    def _keys(self) -> set[int]:
        spans = [span for category in CATEGORIES for span in self._find(category, "fields")]
        return _covered(
            [s for s in spans if any(w.norm == ":" for w in self._words[s.end : s.end + 2])]
        )

    @cached_property
    def _pets(self) -> set[int]:
        return _covered(self._find("people", "pets"))

    @cached_property
    def _innocent(self) -> set[int]:
        return _covered(self._find("innocent", "idioms") + self._find("innocent", "other_senses"))

    @cached_property
    def _is_fiction(self) -> bool:
        return self._has("fiction") and not cues("grammar.out_of_fiction").within(self._words)

    @cached_property
    def _asks(self) -> bool:
        opens = cues("grammar.question_openers").opens(self._words)
        return opens or cues("grammar.question_marks").within(self._words) or self._has("asking")

    @cached_property
    def _frames(self) -> set[str]:
        names = table("sensitivity")["frames"]
        return {name for name in names if _list("frames", name).within(self._words)}

    def _has(self, frame: str) -> bool:
        return frame in self._frames

    def _find(self, section: str, name: str) -> list[Span]:
        return self._spans(_list(section, name))

    def _spans(self, wordings: Cues) -> list[Span]:
        return [] if self._norms.isdisjoint(wordings.openers) else wordings.find(self._words)

    def _around(self, start: int, end: int, reach: int) -> list[Word]:
        return self._words[max(start - reach, 0) : end + reach]
