"""Recognises a fact where it was repeated or echoed, in other words than its own."""

from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto

from graphmem.language.cues import cues
from graphmem.language.passages import keywords, terms
from graphmem.language.people import looks_like_name
from graphmem.language.spelling import is_english
from graphmem.language.words import fold, sentences, stem
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.store.records import FactRecord

_ECHO_SHARE = 0.6  # Of a fact's keywords, in one sentence.
_PROBE = 3  # Letters of a word that survive any ending.
_RARE_DIGITS = 5  # A shorter number may be a year, a dose or a price.
_ROLES = ("son", "daughter", "child")


class Trace(Enum):
    NONE = auto()
    MENTION = auto()  # The same thing is named, but perhaps not as the user's.
    ECHO = auto()


def _called(fact: FactRecord) -> list[str]:
    return [word for name in fact.names if name not in _ROLES for word in name.split()]


def _unusual_words(text: str, *, is_remark: bool = False) -> Iterator[tuple[str, bool]]:
    """Each with whether it tells of the fact wherever it stands: "Quillby", but not "Monday"."""
    for words in sentences(text):
        for index, word in enumerate(words):
            if word.norm.isdigit() and len(word.norm) >= _RARE_DIGITS:
                yield stem(word.norm), True
            elif looks_like_name(words, index, text):
                is_name = is_remark or text[word.start].isupper()
                yield stem(word.norm), is_name and not is_english(word.norm)


def _needed_by(others: Iterable[FactRecord], text: str) -> set[str]:
    """The words for the other facts' things and people, as far as they may be in the text."""
    folded = fold(text)
    listed = (" ".join([other.term, other.name, *_called(other)]) for other in others)
    sharing = (words for words in listed if any(w[:_PROBE] in folded for w in fold(words).split()))
    return {word for words in sharing for word in keywords(words)}


class Traces:
    """What gives one fact away. Words that another fact needs are left to that fact."""

    def __init__(
        self,
        fact: FactRecord,
        texts: Collection[str],
        others: Collection[FactRecord],
        atlas: Atlas,
        kept: str = "",
    ) -> None:
        """`kept` is an edit's new text, whose words are no trace of the old."""
        self.fact, self._atlas = fact, atlas
        self._spared = {*_needed_by(others, " ".join([*texts, fact.term])), *keywords(kept)}
        self._is_common = bool(fact.concept) and any(o.concept == fact.concept for o in others)
        concept = None if self._is_common else atlas.map.concepts.get(fact.concept)
        self._concept = concept.id if concept else ""
        self._term = set() if concept or self._is_common else {*keywords(fact.term)} - self._spared
        self._wordings = [found for text in texts if len(found := {*keywords(text)}) > 1]
        self._words = {word for text in texts for word in keywords(text)} - self._spared

        unusual = [pair for text in texts for pair in _unusual_words(text, is_remark=not fact.term)]
        rare = {word for word, tells in unusual if tells}
        rare |= {stem(word) for word in _called(fact) if not is_english(word)}
        # A colleague's name does not tell of her allergy, nor does a recipe of a cat called Pepper.
        self._subject = {*keywords(fact.name)}
        self._rare = rare - self._subject - self._spared
        self._names = {*map(stem, _called(fact))} - self._rare - self._spared
        self._details = {word for word, _ in unusual} - self._spared
        self.is_shared = not kept and (self._is_common or not rare.isdisjoint(self._spared))

        labels = [*concept.names, *concept.entries("chinese"), fact.term] if concept else []
        telling = (*self._rare, *self._names, *self._subject, *self._term)
        self._probes = {word[:_PROBE] for word in (*telling, *keywords(" ".join(labels)))}

    def sentences(self, text: str, *, is_reply: bool = False) -> list[Sentence]:
        """None if the text can hold no trace."""
        return list(self._atlas.lexicon.read(text)) if is_reply or self._may_be_in(text) else []

    def _may_be_in(self, text: str) -> bool:
        """A quick test that lets most messages go unread."""
        folded = fold(text)
        return any(probe in folded for probe in self._probes) or any(
            sum(word[:_PROBE] in folded for word in wording) >= _ECHO_SHARE * len(wording)
            for wording in self._wordings
        )

    def positions(self, sentence: Sentence) -> set[int]:
        """The words of the sentence that give the fact away."""
        telling = self._rare | self._names | self._term
        found = {p for m in sentence.mentions if m.concept == self._concept for p in m.positions}
        for index, word in enumerate(sentence.words):
            if telling & {stem(word.norm), stem(fold(sentence.source[word.start : word.end]))}:
                found.add(index)
        return found

    def is_named_in(self, sentence: Sentence) -> bool:
        """By a word that is the fact's alone."""
        capitalised = (word for word in sentence.words if sentence.source[word.start].isupper())
        return bool(self._rare & _said(sentence) or self._names & set(terms(list(capitalised))))

    def _is_taken_up_by(self, reply: Sentence, said: set[str]) -> bool:
        if self.fact.category:
            return bool(said & self._words)
        names = {word for word, _ in _unusual_words(reply.text)}  # "my cat miso"; "Oh Miso!"
        return bool(said & (self._names | self._details) or names & self._words)

    def in_sentence(self, sentence: Sentence, *, is_near: bool, is_reply: bool = False) -> Trace:
        """`is_near` in an exchange in which the fact was stated; `is_reply` straight after it."""
        said = _said(sentence)
        if self.is_named_in(sentence) or (is_reply and self._is_taken_up_by(sentence, said)):
            return Trace.ECHO
        is_personal = bool(said & self._subject) or any(
            cues(f"people.{name}").within(sentence.words) for name in ("first", "own", "second")
        )
        echoes = any(
            len(said & w) >= max(2, _ECHO_SHARE * len(w))
            and said & w - self._spared - self._subject
            for w in self._wordings
        )
        if echoes and (is_near or (is_personal and not self._is_common)):
            return Trace.ECHO
        is_named = any(mention.concept == self._concept for mention in sentence.mentions)
        if not is_named and not (self._term and self._term <= said):
            is_mention = said & (self._names | self._subject - self._spared)
            return Trace.MENTION if is_mention else Trace.NONE
        is_sensitive = is_named and self._atlas.map.concepts[self._concept].category
        return Trace.ECHO if is_near or is_personal or is_sensitive else Trace.MENTION


def _said(sentence: Sentence) -> set[str]:
    """As typed, and with its spelling mended."""
    return {*terms(sentence.words), *keywords(sentence.text)}
