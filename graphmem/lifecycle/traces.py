"""Recognises a fact where it was repeated or echoed, in other words than its own."""

from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto

from graphmem.language.cues import cues
from graphmem.language.passages import keywords, terms
from graphmem.language.people import looks_like_name
from graphmem.language.words import fold, sentences, stem
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.store.records import FactRecord

_ECHO_SHARE = 0.6  # Of a fact's keywords, in one sentence.
_PROBE = 4  # Letters of a word that survive any ending.
_ROLES = ("son", "daughter", "child")


class Trace(Enum):
    NONE = auto()
    MENTION = auto()  # The same thing is named, but perhaps not as the user's.
    ECHO = auto()


def _own_words(fact: FactRecord) -> set[str]:
    return {
        *keywords(" ".join([fact.term, fact.name, *(n for n in fact.names if n not in _ROLES)]))
    }


def _rare_words(text: str) -> Iterator[str]:
    for words in sentences(text):
        for index, word in enumerate(words):
            if looks_like_name(words, index, text) or (word.norm.isdigit() and len(word.norm) > 4):
                yield stem(word.norm)


class Traces:
    """What gives one fact away. Words that another fact needs are left to that fact."""

    def __init__(
        self, fact: FactRecord, texts: Collection[str], others: Iterable[FactRecord], atlas: Atlas
    ) -> None:
        self._map = atlas.map
        named = [other for other in others if other.term or other.name or other.names]
        folded = fold(" ".join([*texts, fact.term]))
        sharing = (
            o
            for o in named
            if any(fold(w)[:_PROBE] in folded for w in (*o.term.split(), o.name, *o.names) if w)
        )
        self.spared = {word for other in sharing for word in _own_words(other)}
        is_spared = any(other.concept == fact.concept for other in named)
        self.is_shared = bool(fact.concept) and is_spared
        self._concept = fact.concept if fact.concept in atlas.map.concepts and not is_spared else ""
        self._term = set() if self._concept else {*keywords(fact.term)} - self.spared
        names = (word for word in _own_words(fact) - {*keywords(fact.term)})
        self._rare = {*names, *(word for text in texts for word in _rare_words(text))} - self.spared
        self._wordings = [found for text in texts if len(found := {*keywords(text)}) > 1]
        concept = atlas.map.concepts.get(self._concept)
        labels = [*concept.names, *concept.entries("chinese"), fact.term] if concept else []
        self._probes = {
            word[: _PROBE - 1] for word in (*self._rare, *self._term, *keywords(" ".join(labels)))
        }

    def spare(self, text: str) -> None:
        """An edit's new words are no trace of the old."""
        self._rare -= {*keywords(text)}
        self._term -= {*keywords(text)}

    def may_be_in(self, text: str) -> bool:
        """A quick test that lets most messages go unread."""
        folded = fold(text)
        return any(probe in folded for probe in self._probes) or any(
            sum(word[: _PROBE - 1] in folded for word in wording) >= _ECHO_SHARE * len(wording)
            for wording in self._wordings
        )

    def positions(self, sentence: Sentence) -> set[int]:
        """The words of the sentence that give the fact away."""
        words, telling = sentence.words, self._rare | self._term
        own = (m for m in sentence.mentions if self._map.is_a(m.concept, self._concept))
        named = {p for m in own if m.concept == self._concept for p in m.positions}
        typed = (
            (i, {stem(w.norm), stem(fold(sentence.source[w.start : w.end]))})
            for i, w in enumerate(words)
        )
        return named | {index for index, stems in typed if stems & telling}

    def in_sentence(self, sentence: Sentence, *, is_near: bool) -> Trace:
        """`is_near` if it belongs to an exchange in which the fact was stated."""
        said = {*terms(sentence.words), *keywords(sentence.text)}
        echoes = any(
            len(said & w) >= max(2, _ECHO_SHARE * len(w)) and said & w - self.spared
            for w in self._wordings
        )
        is_personal = any(
            cues(f"people.{name}").within(sentence.words) for name in ("first", "own", "second")
        )
        if said & self._rare or (echoes and (is_near or (is_personal and not self.is_shared))):
            return Trace.ECHO
        is_named = any(m.concept == self._concept for m in sentence.mentions)
        if not is_named and not (self._term and self._term <= said):
            return Trace.NONE
        is_sensitive = is_named and self._map.concepts[self._concept].category
        return Trace.ECHO if is_near or is_personal or is_sensitive else Trace.MENTION
