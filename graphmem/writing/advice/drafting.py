"""Turns the LLM's answer about one turn into drafts, and drops what cannot be trusted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from graphmem.errors import InputError
from graphmem.language.secrets import remove_secrets
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.graph import RiskMap
from graphmem.riskmap.types import MAX_REASON
from graphmem.state.view import View
from graphmem.store.records import FactRecord
from graphmem.writing import likeness, screening, stating
from graphmem.writing.advice.quotes import overlap
from graphmem.writing.advice.replies import Hazard, NewFact, Reply
from graphmem.writing.drafts import Draft
from graphmem.writing.extraction.statement import ANY_RELATION, Stance, Statement
from graphmem.writing.hearing import Advice, Heard

MOST_HAZARDS = 5  # For one fact. Each is one more chance of matching a request by accident.
_LONGEST_NAME = 80  # Characters, of a thing, a subject or a hazard.
# Where the map has no concept to give the category, the relation gives it.
_CATEGORY_OF = {"takes": "health", "has": "health", "observes": "religion"}


class Answer(NamedTuple):
    reply: Reply
    known: Mapping[str, FactRecord]  # By the id under which each was offered.


def is_unexplained(said: Statement, riskmap: RiskMap) -> bool:
    """A lasting fact for which the map knows no risk."""
    is_covered = said.concept and riskmap.worst(said.relation, said.concept)
    return said.stance is Stance.HOLDS and said.lasting and not is_covered


def advised(view: View, heard: Heard, answers: Sequence[Answer]) -> Heard:
    """The new drafts are among those kept, and are yet to be screened for consent."""
    atlas, screened = view.handle.atlas, heard.screened
    drafts = list(screened.kept)
    for fact in (fact for reply, _ in answers for fact in reply.facts):
        draft = _draft(replace(view, now=heard.at), fact, screened.kept)
        others = (other.statement for other in (*drafts, *screened.held_back))
        if draft and not any(_is_settled(draft.statement, said, atlas.map) for said in others):
            drafts.append(draft)
    hazards = [hazard for reply, _ in answers for hazard in reply.hazards]
    advice = Advice(
        offered={fact.id: fact.text for _, known in answers for fact in known.values()},
        contradicted={
            known[entry.id].id: entry.quote
            for reply, known in answers
            for entry in reply.contradictions
            if entry.id in known
        },
    )
    kept = [_with_hazards(draft, hazards, atlas) for draft in drafts]
    return replace(heard, screened=replace(screened, kept=kept), advice=advice)


def _draft(view: View, fact: NewFact, by_rules: Iterable[Draft]) -> Draft | None:
    atlas, is_remark = view.handle.atlas, fact.relation == "states"
    if max(len(fact.thing), len(fact.subject)) > _LONGEST_NAME:
        return None
    relation, thing = ("likes", "-") if is_remark else (fact.relation, fact.thing)
    try:  # As `remember` would read it, which resolves the subject and links the thing.
        stated = stating.statement(view, relation, thing, fact.subject or None, None)
    except InputError:
        return None
    if remove_secrets(stated.text).kinds:
        return None
    said = Statement(subject=stated.subject, relation="states") if is_remark else stated
    # In passing, it can neither reword a known fact nor bring back one that has just ended.
    said = replace(said, text=fact.quote, lasting=fact.lasting, in_passing=True, origin="llm")
    remarks = (d.statement for d in by_rules if d.statement.relation == "states")
    if remark := next((r for r in remarks if overlap(r.text, fact.quote)), None):
        timing = said.timing if said.timing.due else remark.timing
        said = replace(said, text=remark.text, pinned=remark.pinned, timing=timing)
    categories = screening.draft(said, atlas).categories
    if not is_remark:  # The thing's name is stored too, and may say more than the quote does.
        categories |= screening.draft(stated, atlas).categories
    if not said.concept and said.relation in _CATEGORY_OF:
        categories |= {_CATEGORY_OF[said.relation]}
    return Draft(said, categories)


def _is_settled(new: Statement, old: Statement, riskmap: RiskMap) -> bool:
    """What the rules made of the same thing stands, be it a fact, a denial or an ending."""
    if new.relation == "states" or old.relation == ANY_RELATION:
        return overlap(new.text, old.text)
    if new.concept and old.concept:
        is_same = riskmap.is_a(old.concept, new.concept) or (
            old.stance is not Stance.HOLDS and riskmap.is_a(new.concept, old.concept)
        )
    else:
        is_same = likeness.wording(new.term) == likeness.wording(old.term)
    is_same_claim = new.relation == old.relation and new.subject.is_same(old.subject)
    return is_same and (is_same_claim or overlap(new.text, old.text))


def _with_hazards(draft: Draft, hazards: Sequence[Hazard], atlas: Atlas) -> Draft:
    if not is_unexplained(draft.statement, atlas.map):
        return draft
    bridges: dict[str, dict[str, str]] = {}
    for entry in (entry for entry in hazards if overlap(entry.quote, draft.statement.text)):
        hazard, reason = _one_line(entry.hazard), _one_line(entry.reason)
        words = f"{hazard}. {reason}"
        # They are erased by their fact's category, so they may reveal no other.
        reveals = screening.categories_of_text(words, atlas) - draft.categories
        if 0 < len(hazard) <= _LONGEST_NAME and not reveals and not remove_secrets(words).kinds:
            bridges.setdefault(hazard.lower(), {"hazard": hazard, "reason": reason[:MAX_REASON]})
    return replace(draft, bridges=tuple(bridges.values())[:MOST_HAZARDS])


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
