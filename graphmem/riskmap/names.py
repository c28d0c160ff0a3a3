"""Indexes the names and cues of the map's concepts."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from graphmem.language.cues import cues
from graphmem.language.phrases import PhraseIndex
from graphmem.language.spelling import Speller
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.types import LINKS, Concept, Risk

_MENDED_KINDS = ("medicine", "condition", "food", "plant", "animal", "substance", "practice")


class Entry(NamedTuple):
    concept: str
    is_cue: bool
    ambiguous_name: str


class Names(NamedTuple):
    phrases: PhraseIndex[Entry]
    speller: Speller


def index_names(riskmap: RiskMap) -> Names:
    concepts = named(riskmap.concepts.values(), riskmap.risks)
    return Names(_phrases(concepts), _speller(concepts))


def named(concepts: Collection[Concept], risks: Iterable[Risk]) -> list[Concept]:
    """A concept that is only for bridges is not named by its id, which could hide other names."""
    used = {id for risk in risks for id in (risk.condition, risk.hazard)}
    used.update(id for concept in concepts for link in LINKS for id in concept.entries(link))
    return [c for c in concepts if c.id in used or c.lists.keys() != {"said", "asked"}]


def _phrases(concepts: list[Concept]) -> PhraseIndex[Entry]:
    index: PhraseIndex[Entry] = PhraseIndex()
    shared: dict[Entry, Entry] = {}  # Most names of a concept have the same entry.
    for concept in concepts:
        for is_cue, names in (
            (False, (*concept.names, *concept.entries("chinese"))),
            (True, concept.entries("cues")),
        ):
            for name in names:
                bare = name.rstrip("?？")
                ambiguous = bare != name and " + " not in name
                entry = Entry(concept.id, is_cue, bare.lower() * ambiguous)
                index.add(bare, shared.setdefault(entry, entry))
    return index


def _speller(concepts: list[Concept]) -> Speller:
    mended, known = cues("claims.often_misspelled").vocabulary(), set[str]()
    for concept in concepts:
        words = " ".join(concept.names).lower().replace("?", "").replace("-", " ").split()
        (mended if concept.kind in _MENDED_KINDS else known).update(words)
        known.update(" ".join(concept.entries("cues")).lower().replace("/", " ").split())
    return Speller(mended, known)
