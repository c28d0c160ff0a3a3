"""Indexes the names and cues of the map's concepts."""

from typing import NamedTuple

from graphmem.language.cues import cues
from graphmem.language.phrases import PhraseIndex
from graphmem.language.spelling import Speller
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.types import Concept

_MENDED_KINDS = ("medicine", "condition", "food", "plant", "animal", "substance", "practice")


class Entry(NamedTuple):
    concept: str
    is_cue: bool
    ambiguous_name: str


class Names(NamedTuple):
    phrases: PhraseIndex[Entry]
    speller: Speller


def index_names(riskmap: RiskMap) -> Names:
    return Names(_phrases(riskmap), _speller(riskmap))


def _named(riskmap: RiskMap) -> list[Concept]:
    """A concept that is only for bridges is not named by its id, which could hide other names."""
    at_risk = {id for risk in riskmap.risks for id in (risk.condition, risk.hazard)}
    return [
        concept
        for id, concept in riskmap.concepts.items()
        if concept.lists.keys() != {"said", "asked"} or id in at_risk or riskmap.graph.degree(id)
    ]


def _phrases(riskmap: RiskMap) -> PhraseIndex[Entry]:
    index: PhraseIndex[Entry] = PhraseIndex()
    shared: dict[Entry, Entry] = {}  # Most names of a concept have the same entry.
    for concept in _named(riskmap):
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


def _speller(riskmap: RiskMap) -> Speller:
    mended, known = cues("claims.often_misspelled").vocabulary(), set[str]()
    for concept in _named(riskmap):
        words = " ".join(concept.names).lower().replace("?", "").replace("-", " ").split()
        (mended if concept.kind in _MENDED_KINDS else known).update(words)
        known.update(" ".join(concept.entries("cues")).lower().replace("/", " ").split())
    return Speller(mended, known)
