"""Allergies that are told by their signs: "shrimp makes my throat close"."""

from collections.abc import Iterator

from graphmem.language.cues import cues
from graphmem.language.people import STRANGER, USER, Person
from graphmem.language.words import span_text
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.stance import is_imagined, is_negated
from graphmem.writing.extraction.statement import Statement

ALLERGENS = ("food", "substance", "medicine", "animal", "plant", "product")
# To take a medicine or a pet for an allergen loses the fact that it is taken or kept.
_LIKELY_FROM, _SURE_FROM = 0.55, 0.8


def has_symptoms(clause: Clause) -> bool:
    return cues("claims.aversions.symptoms").within(clause.surroundings)


def _sufferer(clause: Clause) -> Person:
    animals = {m.end for m in clause.mentions if m.kind == "animal"}
    people = (r for r in clause.people if not r.is_carer and r.end not in animals)
    named = (r.person for r in people if r.person and r.person != STRANGER)
    return next(named, clause.carried if clause.carried != STRANGER else None) or USER


def _is_allergen(clause: Clause, mention: Mention) -> bool:
    is_here = cues("claims.aversions.symptoms").within(clause.words)
    if not evidence.is_weighable(clause):
        is_real = not (is_negated(clause.words) or is_imagined(clause, mention.start))
        return is_here and is_real and mention.kind == "food" and not clause.is_request
    notes = [f"symptoms: {'here' if is_here else has_symptoms(clause)}"]
    is_doubtful = mention.kind in ("medicine", "animal") or (
        evidence.is_long(clause) and not is_here
    )
    least = _SURE_FROM if is_doubtful else _LIKELY_FROM
    return evidence.probability("allergen", clause, mention, notes) >= least


def reactions(clause: Clause, taken: set[int]) -> Iterator[Statement]:
    """Adds the positions of what it finds to `taken`."""
    named = [m for m in clause.mentions if m.kind in ALLERGENS and not (m.is_cue or m.scattered)]
    named = [m for m in named if clause.norm(m.start) not in cues("claims.aversions.remedies")]
    named = [m for m in named if clause.norm(m.end - 1) not in cues("claims.aversions.no_thing")]
    if not (named := [m for m in named if taken.isdisjoint(m.positions)]) or clause.is_in_document:
        return
    near = clause.words if evidence.is_long(clause) else clause.surroundings
    if cues("stance.outgrew").within(clause.surroundings):
        return
    has_signs = not clause.is_request and cues("claims.aversions.signs").within(near)
    if not (has_symptoms(clause) or has_signs):
        return
    for mention in [m for m in named if _is_allergen(clause, m)]:
        taken.update(mention.positions)
        term = span_text(clause.sentence.source, clause.all[mention.start : mention.end])
        yield Statement(
            subject=_sufferer(clause), relation="allergic_to", concept=mention.concept, term=term
        )
