"""A second opinion on whether a mention is true of someone now, for the cases that rules miss."""

from graphmem.language.cues import cues
from graphmem.language.people import STRANGER, USER
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.anchors import LISTED, Anchor
from graphmem.writing.extraction.clause import Clause, is_function_word
from graphmem.writing.extraction.presumption import likeliest_owner
from graphmem.writing.extraction.statement import Stance

Verdict = tuple[Stance, Anchor] | None

# The model overrules the rules only when it is this sure. A lost fact costs more than a false one.
_ADDS_FROM, _OVERRULES_FROM = 0.6, 0.85
_DROPS_BELOW, _DROPS_A_CLAIM_BELOW, _DROPS_IF_WARY_BELOW = 0.35, 0.2, 0.08


def _described(verdict: Verdict) -> list[str]:
    if not verdict:
        return ["rules: nobody's"]
    stance, tied = verdict
    circle = tied.owners[0].circle if tied.owners else ""
    return [f"rules: {stance.value} {tied.how}", f"rules: {stance.value} {circle}"]


def _is_whole(clause: Clause, mention: Mention) -> bool:
    """Whether the message is one clause that ends with the mention, and so can hide nothing."""
    is_alone = clause.start == 0 and not (clause.last_sentence or clause.next_sentence)
    return is_alone and all(word.is_mark for word in clause.all[mention.end :])


def _is_form(clause: Clause, mention: Mention) -> bool:
    """ "Allergies: peanuts" and "allergic to nothing but peanuts" are too terse for the model."""
    own = {clause.norm(position) for position in mention.positions}
    return not mention.concept and not own.isdisjoint((":", "except", "but", "besides"))


def _is_asked_for(clause: Clause, mention: Mention) -> bool:
    """ "Which vaccinations or medications do I need?" asks for the things that it names."""
    lead = clause.before(mention.start)
    spans = cues("grammar.asking_for").find(lead)
    between = lead[spans[-1].end :] if spans else ()
    is_object = any(
        is_function_word(w) and w.norm not in cues("grammar.list_marks") for w in between
    )
    return clause.asks and bool(spans) and not is_object and not cues("people.own").within(between)


def weigh(
    clause: Clause, mention: Mention, verdict: Verdict, *, is_for_life: bool = False
) -> Verdict:
    """The rules' verdict, or its opposite. A mention with no concept is a phrase for an allergy."""
    stance, tied = verdict or (Stance.UNREAL, None)
    if tied and (tied.verb == LISTED or _is_form(clause, mention)):
        return verdict
    is_ending = stance in (Stance.ENDS, Stance.DENIES)
    is_own = tied is not None and clause.subject == USER
    if not evidence.is_weighable(clause) or (
        is_ending and is_own and not evidence.may_go_on(clause)
    ):
        return verdict
    holds = evidence.probability("holds", clause, mention, _described(verdict))
    if tied and stance is Stance.HOLDS and STRANGER not in tied.owners:
        if is_for_life and is_own and cues("stance.long_ago").within(clause.words):
            return verdict  # The model takes "years ago" to mean that it is over.
        least = _DROPS_BELOW if tied.how == "implied" else _DROPS_A_CLAIM_BELOW
        is_plain = tied.how != "implied" and (
            evidence.is_long(clause) or _is_whole(clause, mention)
        )
        least = _DROPS_IF_WARY_BELOW if is_plain or not mention.concept else least
        return verdict if holds >= least else (Stance.UNREAL, tied)
    least = _OVERRULES_FROM if is_ending else _ADDS_FROM
    if evidence.is_long(clause) or (tied and STRANGER in tied.owners):
        least = _OVERRULES_FROM
    is_not_held = mention.kind == "occupation" and (
        clause.norm(mention.start - 1) == "the" or clause.norm(mention.end) in cues("claims.sought")
    )
    if holds < least or clause.is_in_document or is_not_held or _is_asked_for(clause, mention):
        return verdict
    if tied and STRANGER not in tied.owners:
        return Stance.HOLDS, tied
    owner = likeliest_owner(clause, mention)
    return Stance.HOLDS, Anchor((USER if owner == STRANGER else owner,), clause.start, "implied")
