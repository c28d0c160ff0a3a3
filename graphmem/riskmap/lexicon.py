"""Finds the map's concepts in a text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple

from graphmem.language.cues import CLOSING_WORDS, cues
from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.language.phrases import Match
from graphmem.language.words import UNSPACED, Word, Words, sentences, span_text
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.names import Entry, Names
from graphmem.riskmap.senses import Senses

# The least `Senses.margin` at which a name that ends in `?` counts. On 51 model-written
# sentences this kept nine in ten of the meant senses, and dropped two in three of the others.
_SENSE_MARGIN = -0.05
# "Python" and "Turkey", capitalised in mid-sentence, have to win outright.
_CAPITALISED_MARGIN = 0.01
_VOUCHED = -1.0  # After "allergic to", a food is a food.
# Concepts that share a name are often two views of one thing, so a close second counts too.
_CLOSE_SENSES = 0.13
# A name for doing something with a thing does not hide the thing: "cooking with wine".
_DOINGS = ("activity", "event", "situation")
_SENTENCES_AT_ONCE = 256  # Enough to fill the embedder's batches.


@dataclass(frozen=True, slots=True)
class Mention:
    """A concept, found at some word positions by one of its names or cues."""

    concept: str
    kind: str
    positions: tuple[int, ...]
    is_cue: bool = False
    scattered: bool = False

    @property
    def start(self) -> int:
        return self.positions[0]

    @property
    def end(self) -> int:
        return self.positions[-1] + 1


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence of `source`, with its typos mended and its concepts found."""

    source: str
    words: list[Word]
    mentions: list[Mention]

    @property
    def text(self) -> str:
        return span_text(self.source, self.words)


# The mentions of each sentence, by its text as typed and its words as mended.
Readings = dict[tuple[str, str], tuple[Mention, ...]]

_readings: "ContextVar[tuple[Lexicon, Readings] | None]" = ContextVar("readings", default=None)


class _Found(NamedTuple):
    """The entries that share some words. If `least` has any, the sentence decides among them."""

    positions: tuple[int, ...]
    is_cue: bool
    scattered: bool
    entries: list[Entry]
    least: dict[Entry, float]
    sure: set[str]


def _is_sure(entry: Entry, least: float) -> bool:
    return not entry.ambiguous_name or least == _VOUCHED


class Lexicon:
    def __init__(self, riskmap: RiskMap, names: Names, embedder: Embedder) -> None:
        self._map, self._embedder = riskmap, embedder
        self._index, self._speller = names
        self._senses = Senses(riskmap, embedder)

    def is_name(self, word: str) -> bool:
        return bool(self._index.named(word))

    def named(self, phrase: str) -> list[str]:
        """The concepts of which the whole phrase is a name, the unambiguous ones first."""
        words = [word for sentence in sentences(phrase) for word in sentence]
        whole = [
            match.value
            for match in self._index.find(self._speller.mend(words, phrase.lower()))
            if match.positions[0] == 0 and match.positions[-1] == len(words) - 1
        ]
        whole.sort(key=lambda entry: (entry.is_cue, entry.ambiguous_name))
        return [entry.concept for entry in whole]

    @contextmanager
    def reading_once(self, known: Readings | None = None) -> Iterator[Readings]:
        """Within the block each sentence is read once, and those that are `known` not at all."""
        token = _readings.set((self, readings := dict(known or {})))
        try:
            yield readings
        finally:
            _readings.reset(token)

    def read(self, text: str) -> list[Sentence]:
        return self.read_all([text])

    def read_all(self, texts: Sequence[str]) -> list[Sentence]:
        """The sentences of all the texts. Those that need the embedder go to it together."""
        shared = _readings.get()
        readings = shared[1] if shared and shared[0] is self else {}
        split = [(text, self._speller.mend(w, text)) for text in texts for w in sentences(text)]
        keys = [(span_text(text, ws), " ".join([w.norm for w in ws])) for text, ws in split]
        new = [
            pair for pair in dict(zip(keys, split, strict=True)).items() if pair[0] not in readings
        ]
        for start in range(0, len(new), _SENTENCES_AT_ONCE):
            chunk = new[start : start + _SENTENCES_AT_ONCE]
            found = {key: self._find(words, text) for key, (text, words) in chunk}
            unsure = [key[0] for key, groups in found.items() if any(g.least for g in groups)]
            vectors = dict(zip(unsure, embed(self._embedder, unsure), strict=True))
            for key, groups in found.items():
                readings[key] = self._mentions(groups, vectors.get(key[0]))
        return [Sentence(*one, [*readings[key]]) for key, one in zip(keys, split, strict=True)]

    def _find(self, words: Words, text: str) -> list[_Found]:
        rivals: dict[tuple[tuple[int, ...], bool, bool], list[Entry]] = defaultdict(list)
        for entry, positions, scattered in self._longest(self._index.find(words)):
            rivals[positions, entry.is_cue, scattered].append(entry)
        sure = {
            self._map.kind(entry.concept)
            for entries in rivals.values()
            for entry in entries
            if not entry.ambiguous_name and not entry.is_cue
        }
        found = []
        for (positions, is_cue, scattered), entries in rivals.items():
            name, least = max(entry.ambiguous_name for entry in entries), {}
            if name and not UNSPACED.match(name):
                least = {e: self._least_margin(e, words, positions, text, sure) for e in entries}
                if len({e.concept for e in entries}) == 1 and any(
                    _is_sure(*e) for e in least.items()
                ):
                    least = {}
            found.append(_Found(positions, is_cue, scattered, entries, least, sure))
        return found

    def _mentions(self, groups: list[_Found], sentence: Vectors | None) -> tuple[Mention, ...]:
        found = []
        for positions, is_cue, scattered, entries, least, sure in groups:
            if least and sentence is not None:
                name = max(entry.ambiguous_name for entry in entries)
                entries = self._meant(name, least, sentence, sure)
            found += [
                Mention(concept, self._map.kind(concept), positions, is_cue, scattered)
                for concept in dict.fromkeys(entry.concept for entry in entries)
            ]
        return tuple(sorted(found, key=lambda mention: (mention.positions, mention.is_cue)))

    def _meant(
        self, name: str, least: dict[Entry, float], sentence: Vectors, sure: set[str]
    ) -> list[Entry]:
        """Of the concepts that share an ambiguous name, those that the sentence bears out."""
        fits = {entry: self._senses.fit(name, entry.concept, sentence) for entry in least}
        best = max(fits, key=fits.__getitem__)

        def is_meant(entry: Entry) -> bool:
            is_alike = self._map.kind(entry.concept) == self._map.kind(best.concept)
            is_sure = _is_sure(entry, least[entry])
            if fits[entry] < fits[best] - _CLOSE_SENSES * (2 if is_alike or is_sure else 1):
                return False
            if is_sure or not (
                least[entry] > 0 or self._senses.is_contested(name, entry.concept, sentence, sure)
            ):
                return True
            return self._senses.margin(name, entry.concept, sentence) >= least[entry]

        return list(filter(is_meant, least))

    def _least_margin(
        self, entry: Entry, words: Words, positions: tuple[int, ...], text: str, sure: set[str]
    ) -> float:
        kind, at = self._map.kind(entry.concept), positions[0]
        before, end = words[max(at - CLOSING_WORDS, 0) : at], positions[-1] + 1
        is_allergen = cues("requests.stated_before").closes(before) or bool(
            cues("requests.stated_after").length_at(words, end)
        )
        is_taken = kind == "medicine" and cues("senses.taking").closes(before)
        # Lily may be a friend, but lilies are flowers.
        is_plural = (
            kind == "plant"
            and words[at].norm.endswith("s")
            and not entry.ambiguous_name.endswith("s")
        )
        if (
            is_taken
            or is_plural
            or (is_allergen and kind in ("food", "plant", "medicine", "substance", "animal"))
        ):
            return _VOUCHED
        if kind in sure and kind in ("food", "plant", "medicine"):
            return 3 * _SENSE_MARGIN  # "pecans and dates": its neighbour vouches for it.
        capitalised = at > 0 and text[words[at].start : words[at].end].istitle()
        owned = at > 0 and words[at - 1].norm in cues("people.own")
        is_kept = at == 0 or cues("senses.keeping").closes(before)
        if kind in ("animal", "person") and is_kept and not capitalised:
            # A pet does all manner of things, which pull the sentence towards other fields.
            return (5 if owned else 3) * _SENSE_MARGIN
        common_noun = kind in ("food", "plant", "animal", "activity")
        return _CAPITALISED_MARGIN if capitalised and common_noun and not owned else _SENSE_MARGIN

    def _longest(self, matches: list[Match[Entry]]) -> list[Match[Entry]]:
        """Drops each match that lies inside a longer name: a canna lily is no lily."""
        covering: dict[int, list[Match[Entry]]] = defaultdict(list)
        for match in matches:
            if len(match.positions) > 1 and not match.scattered and not match.value.is_cue:
                for position in match.positions:
                    covering[position].append(match)
        return [
            match
            for match in dict.fromkeys(matches)
            if not any(self._hides(other, match) for other in covering[match.positions[-1]])
            if not (match.scattered and self._borrows_a_plant(match, covering))
        ]

    def _borrows_a_plant(
        self, match: Match[Entry], covering: dict[int, list[Match[Entry]]]
    ) -> bool:
        """Whether a pattern such as `water + fig` took its word from another plant's name."""
        return self._map.kind(match.value.concept) == "plant" and any(
            self._map.kind(other.value.concept) == "plant"
            and not self._map.are_related(other.value.concept, match.value.concept)
            for position in match.positions
            for other in covering[position]
        )

    def _hides(self, longer: Match[Entry], match: Match[Entry]) -> bool:
        outer, inner = self._map.kind(longer.value.concept), self._map.kind(match.value.concept)
        if not set(match.positions) < set(longer.positions):
            # Of "fried oyster" and "oyster mushroom", the later holds the noun. So too with
            # "allergic to tree" and "tree nuts".
            runs_on = (
                not match.scattered
                and longer.positions[0] == match.positions[-1] > match.positions[0]
            )
            return runs_on and outer == "food" and inner in ("food", "condition")
        return outer not in _DOINGS or (
            outer == inner and (outer == "situation" or longer.value.concept == match.value.concept)
        )
