"""Applies the words around a name: gluten-free pasta has no gluten, a coffee table no coffee."""

from functools import cache
from typing import NamedTuple

from graphmem.language.cues import Cues, cues, phrases, table
from graphmem.language.words import Words
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.lexicon import Mention, Sentence

_THINGS = ("food", "plant", "substance", "animal")
# "vegan" and "nut-free" describe the next few words: "a nut-free birthday party cake".
_QUALIFIER_REACH = 6


class Meant(NamedTuple):
    """A concept that a sentence is about, and what it is said to be without."""

    mention: Mention
    without: frozenset[str]


@cache
def _qualifiers() -> list[tuple[Cues, list[str]]]:
    entries = table("senses")["qualifiers"].items()
    return [(Cues(phrases(wording)), phrases(removed)) for wording, removed in entries]


def names_an_object(words: Words, mention: Mention) -> bool:
    """Whether the name only describes or imitates something else."""
    if mention.kind not in _THINGS or mention.scattered:
        return False
    after = words[mention.end : mention.end + 3]
    return (
        cues("senses.object_heads").opens(after)
        or (cues("senses.vessels").opens(after) and cues("senses.upkeep").within(words))
        or cues("senses.imitation").closes(words[: mention.start])
    )


def _left_out(words: Words, named: list[Mention]) -> dict[Mention, range]:
    """The mentions that say what is absent, each with the positions that it speaks for."""
    found: dict[Mention, range] = {}
    listed_until = -1
    for mention in named:
        lead = words[max(mention.start - 4, 0) : mention.start]
        lead = lead[:-1] if lead and lead[-1].norm in ("any", "the", "using") else lead
        between = words[listed_until : mention.start] if listed_until >= 0 else words
        continues = 0 < len(between) <= 2 and all(
            w.norm in (",", "or", "nor", "and") for w in between
        )
        if mention.kind not in (*_THINGS, "medicine", "product") or mention.scattered:
            continue
        if cues("senses.free_before").closes(lead) or (continues and between[-1].norm != ","):
            found[mention], listed_until = range(len(words)), mention.end
        elif cues("senses.free_after").opens(words[mention.end :]):
            found[mention] = range(len(words))
    return found


def meant(sentence: Sentence, riskmap: RiskMap) -> list[Meant]:
    """The concepts that a request or a draft really puts forward."""
    words = sentence.words
    named = [m for m in sentence.mentions if not m.is_cue and not names_an_object(words, m)]
    left_out = _left_out(words, named)
    removals = [(mention.concept, reach) for mention, reach in left_out.items()]
    for wording, removed in _qualifiers():
        for span in wording.find(words):
            reach = range(span.end, span.end + _QUALIFIER_REACH)
            removals += [(concept, reach) for concept in removed]
    carriers = table("senses")["carriers"]
    found = []
    for mention in named:
        absent = {concept for concept, reach in removals if mention.start in reach}
        absent |= {also for concept in absent for also in phrases(carriers.get(concept, ""))}
        # "no peanuts, but almonds are fine" leaves almonds in; "vegan cheese" is no cheese.
        if mention not in left_out:
            found.append(Meant(mention, frozenset(absent)))
    return found
