"""The map's names that come nearest to wording that it does not know."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphmem.language.passages import keywords
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.riskmap.names import named

_SHOWN = 5
_LONGEST_NAME = 3  # Words. Few names are longer.
_PHRASES_TRIED = 150  # Each is compared with every name, so a long text is cut short.
_LEAST_LIKENESS = 0.81  # One slip in six letters. At one in five, "live" was offered "olive".
_SHARES_A_WORD = 0.5  # Ranks a name that merely holds a word of the text below any spelled alike.
_RARE_WORD = 12  # Names. A word that is in more of them points to none.


class Name(NamedTuple):
    name: str
    id: str
    is_exact: bool  # It stands in the text, and so was read in another sense.

    def __str__(self) -> str:
        return f"{self.name} ({self.id}{', read here in another sense' * self.is_exact})"


def nearest_names(text: str, atlas: Atlas) -> list[Name]:
    """Names like a word or phrase of the text, the closest first, and one for each concept."""
    read = atlas.lexicon.read(text)
    found = {mention.concept for sentence in read for mention in sentence.mentions}
    written = [
        (name, concept.id)
        for concept in named(atlas.map.concepts.values(), atlas.map.risks)
        for name in (*concept.names, *concept.entries("chinese"))
    ]
    bare = [name.rstrip("?").lower() for name, _ in written]
    phrases = islice((each for sentence in read for each in _phrases(sentence)), _PHRASES_TRIED)
    scored = [match for phrase, is_known in phrases for match in _matches(phrase, is_known, bare)]
    best: dict[str, Name] = {}
    for score, index in sorted(scored, key=lambda match: (-match[0], len(bare[match[1]]))):
        name, id = written[index]
        if id not in found:
            best.setdefault(id, Name(name, id, score == 1 and name.endswith("?")))
    return list(best.values())[:_SHOWN]


def _phrases(sentence: Sentence) -> Iterator[tuple[str, bool]]:
    """Each phrase that is not part of a longer name, and whether it was found as a name."""
    words = [(position, w.norm) for position, w in enumerate(sentence.words) if not w.is_mark]
    spans = [set(mention.positions) for mention in sentence.mentions if not mention.scattered]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
            phrase = dict(words[start:end])
            has_content = keywords(words[start][1]) and keywords(words[end - 1][1])
            if has_content and not any(phrase.keys() < name for name in spans):
                yield " ".join(phrase.values()), any(name == phrase.keys() for name in spans)


def _is_half(word: str, name: str) -> bool:
    """One word says much about a name of two, and little about a longer one."""
    return name.count(" ") == 1 and word in name.split()


def _matches(phrase: str, is_known: bool, names: list[str]) -> list[tuple[float, int]]:
    """For wording that was understood, only its other senses are of interest."""
    least = 1 if is_known else _LEAST_LIKENESS
    alike = process.extract(phrase, names, scorer=OSA.normalized_similarity, score_cutoff=least)
    matches = [(score, index) for _, score, index in alike]
    if not is_known and " " not in phrase:
        holding = [i for i, name in enumerate(names) if phrase in name and _is_half(phrase, name)]
        if len(holding) <= _RARE_WORD:
            matches += [(_SHARES_A_WORD / len(holding), index) for index in holding]
    return matches
