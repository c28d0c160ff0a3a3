"""Tells a fact from a denial, a wish, a question, an ending and something long over."""

from datetime import datetime, timedelta
from itertools import takewhile

from graphmem.language.clauses import skip_adverbs
from graphmem.language.cues import Span, cues
from graphmem.language.dates import moments
from graphmem.language.people import STRANGER, USER, Person
from graphmem.language.words import Words
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.anchors import (
    LISTED,
    Anchor,
    anchor,
    kind_cues,
    possessive,
    subject_of,
)
from graphmem.writing.extraction.ceasing import ending_verb, ends_nothing, has_happened
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.statement import Stance

# "I took it in May" is over by now; "I took it on Monday" may well go on.
_RECENT = timedelta(days=30)


def judge(
    clause: Clause, mention: Mention, now: datetime, *, is_for_life: bool = False
) -> tuple[Stance, Anchor] | None:
    """What the clause says of the mention, and of whom. None if it is nobody's."""
    tied = anchor(clause, mention)
    if is_imagined(clause, mention.start):
        return (Stance.UNREAL, tied) if tied else None
    if tied and tied.verb == LISTED and not is_negated(clause.all[tied.start : mention.start]):
        return Stance.HOLDS, tied
    if not mention.is_cue and not mention.scattered:
        told = _ending(clause, mention, tied) or _denial(clause, mention, tied)
        if told and told[0] is not Stance.HOLDS and ends_nothing(clause, mention):
            return Stance.UNREAL, told[1]
        if told:
            return told
    if not tied:
        return None
    is_over = not is_for_life and _is_over(clause, mention, tied, now)
    real = _is_asserted(clause, mention, tied) and not is_over
    return Stance.HOLDS if real else Stance.UNREAL, tied


def _is_hearsay(clause: Clause, index: int) -> bool:
    lead = clause.before(index)
    if cues("people.hearsay").within(lead):
        return True
    if not cues("people.followed").within(lead):
        return False
    is_own = cues("people.followed").length_at(clause.all, clause.first) > 0
    others = (r for r in clause.people if r.start < index and r.person != USER)
    return not is_own or any(others) or any(w.norm in ("who", "that", "with") for w in lead)


def is_imagined(clause: Clause, index: int) -> bool:
    earlier = clause.earlier(index)
    is_owned = cues("people.own").within(clause.all[max(index - 3, 0) : index])
    hearsay = _is_hearsay(clause, index) and not is_owned
    invented = cues("claims.creative").within(earlier) and not (
        is_owned or cues("claims.not_creative").within(earlier)
    )
    # "if I got a new sofa, would my cat scratch it" supposes the sofa and not the cat.
    presupposed = clause.norm(index - 1) in cues("people.own") and not any(
        word.norm in ("suppose", "imagine", "hypothetically", "say") for word in earlier
    )
    supposed = cues("stance.supposing").within(earlier) and not presupposed
    return hearsay or invented or supposed or cues("stance.only_asking").within(clause.later(index))


def is_negated(words: Words) -> bool:
    spared = {i for span in cues("stance.not_a_negation").find(words) for i in range(*span)}
    return any(span.start not in spared for span in cues("stance.negation").find(words))


def _own_lead(clause: Clause, mention: Mention, tied: Anchor) -> Words:
    """The words that govern the mention, without an earlier verb's: "I don't drive and take X"."""
    start = clause.start if tied.how == "possessive" else min(tied.start, mention.start)
    start -= 2 * (clause.norm(start - 1) == "of" and clause.norm(start - 2) in ("neither", "none"))
    if mention.scattered:
        own = set(mention.positions)
        return [clause.all[i] for i in range(start, min(mention.end, clause.end)) if i not in own]
    return clause.all[start : mention.start]


def _is_asserted(clause: Clause, mention: Mention, tied: Anchor) -> bool:
    lead = _own_lead(clause, mention, tied)
    if tied.how == "possessive":
        described = clause.all[tied.start : mention.start]
        first = cues("stance.unreal").within(lead) and any(
            w.norm in ("first", "own", "future", "next", "dream") for w in described
        )
        return not first and not any(
            word.norm in ("future", "dream", "imaginary", "fake") for word in described
        )
    if cues("stance.giving_up").closes(lead) and clause.speaks_of_self:
        return True  # Wanting to stop something takes for granted that it goes on.
    if is_negated(lead) or cues("stance.unreal_after").within(clause.after(mention.end)):
        return False
    own_clause = tied.start > clause.first and clause.norm(tied.start - 1) not in ("if", "whether")
    governing = (
        clause.all[max(tied.start - 2, clause.start) : mention.start]
        if own_clause
        else clause.before(mention.start)
    )
    if cues("stance.unreal").within(governing) and not tied.verb.startswith("as a"):
        return False
    if clause.is_request and tied.how == "verb":
        embedded = cues("claims.reported").closes(clause.before(tied.start))
        relative = any(word.norm == "who" for word in lead) or tied.verb == "with"
        of_ours = relative and clause.norm(tied.start) in cues("people.own")
        in_order = (
            clause.norm(tied.start) == "i"
            and clause.norm(tied.start + 1) in ("am", "have")
            and not clause.asks
        )
        return embedded or of_ours or in_order or tied.verb.startswith("as a")
    return True


def _is_over(clause: Clause, mention: Mention, tied: Anchor, now: datetime) -> bool:
    lead, later = clause.before(mention.start), clause.later(mention.end)
    described = clause.all[max(mention.start - 2, clause.start) : mention.start]
    lived = mention.kind in ("animal", "person")
    if cues("stance.former").closes(described) and not (
        described[-1].norm == "old" and (lived or mention.kind in ("possession", "condition"))
    ):
        return (
            described[-1].norm != "first"
            or tied.how != "possessive"
            or cues("stance.past_verbs").within(clause.words)
        )
    if lived and cues("stance.mourning").within(lead) and clause.norm(mention.start - 1) == "my":
        return True
    past = cues("stance.past_verbs").within(lead if tied.how == "verb" else clause.words)
    dated = any(now - moment.last > _RECENT for moment in moments(clause.words, now, future=False))
    long_ago = cues("stance.long_ago").within(clause.nearby) and not any(
        w.norm == "still" for w in later
    )
    if (
        (past or tied.how == "implied")
        and cues("stance.recovered").within(later)
        and (past or long_ago or dated)
    ):
        return True
    phrase = takewhile(lambda word: word.norm != ",", clause.after(mention.end))
    if cues("stance.still").within([*lead, *phrase]):
        return False
    if (
        tied.how == "implied"
        and mention.kind != "condition"
        and cues("stance.long_ago").within(clause.words)
    ):
        return long_ago and (
            mention.kind != "situation" or all(w.norm != "last" for w in clause.words)
        )
    if not past:
        return False
    around = clause.nearby
    if mention.kind == "condition" and tied.verb in ("had", "", "underwent", "survived"):
        # A stroke or an implant stays with you; what one had as a child, as a rule, does not.
        return long_ago and not dated and not any(word.norm == "ago" for word in around)
    if mention.kind == "event":
        return not cues("dates.until").within(clause.words) and not any(
            w.norm in ("booked", "scheduled", "next") for w in clause.words
        )
    plain_past = (
        tied.how == "verb" or clause.norm(mention.start - 1) in ("on", "a")
    ) and _is_plain_past(lead, mention)
    return long_ago or (dated and (plain_past or tied.verb == "took")) or plain_past


def _is_plain_past(lead: Words, mention: Mention) -> bool:
    """ "I had a cat" and "I was on lithium", but not "I was put on lithium"."""
    said = {word.norm for word in lead}
    over = {"was", "did", "were", "owned", "worked", "lived", "spent", "kept"} | (
        {"had"} if mention.kind != "medicine" else set()
    )
    return bool(said & over) and not cues("stance.began").within(lead)


def _owners(clause: Clause, mention: Mention, tied: Anchor | None, verb: int) -> tuple[Person, ...]:
    if owned := possessive(clause, mention):
        return owned.owners
    for reference in clause.people:
        if verb < reference.start < mention.start and clause.norm(reference.start) in (
            "me",
            "her",
            "him",
        ):
            return (reference.person or USER,)
    subject = subject_of(clause, verb)
    return subject[0] if subject else tied.owners if tied else ()


def _is_a_sign(clause: Clause, mention: Mention, verb: Span) -> bool:
    """Whether the map has the ending as a cue for the concept: "a melanoma removed"."""
    signs = (m for m in clause.mentions if m.is_cue and m.concept == mention.concept)
    return any(verb.start in sign.positions or verb.end - 1 in sign.positions for sign in signs)


def _ending(clause: Clause, mention: Mention, tied: Anchor | None) -> tuple[Stance, Anchor] | None:
    verb = ending_verb(clause, mention)
    rest = clause.after(mention.end)
    if (
        not verb
        and tied
        and is_negated(clause.before(mention.start))
        and cues("stance.anymore").opens(rest[skip_adverbs(rest) :])
    ):
        governs = tied.how != "possessive" or kind_cues("claims.holding", mention.kind).closes(
            clause.before(tied.start)
        )
        return (Stance.ENDS, tied) if governs and not clause.asks else None
    if not verb:
        return None
    if _is_a_sign(clause, mention, verb):
        return None
    owners = _owners(clause, mention, tied, verb.start)
    others = (
        r
        for r in clause.people
        if r.end <= mention.start and not r.is_carer and clause.norm(r.start) != "they"
    )
    is_anyones = clause.norm(mention.start - 1) in ("a", "an") and verb.start >= mention.end
    if owners == (STRANGER,) and clause.norm(verb.start - 1) == "they":
        owners = ()  # Doctors and officials.
    if (
        not owners
        and not is_anyones
        and all(r.person == USER or r.start >= mention.start for r in others)
    ):
        owners = (USER,)
    if not owners:
        return None
    is_replaced = clause.norm(mention.start - 1) == "old" and any(
        w.norm == "new" for w in clause.nearby
    )
    if has_happened(clause, verb) and not is_replaced:
        said = clause.all[verb.start : verb.end]
        mistaken = any(
            w.norm.startswith(("misdiagnos", "ruled", "mistake", "negative")) for w in said
        )
        return Stance.DENIES if mistaken else Stance.ENDS, Anchor(owners, clause.start, "verb")
    # Wanting to stop something takes for granted that it goes on.
    is_own = tied is not None or (clause.speaks_of_self and not clause.asks)
    return (Stance.HOLDS, Anchor(owners, clause.start, "possessive")) if is_own else None


def _denial(clause: Clause, mention: Mention, tied: Anchor | None) -> tuple[Stance, Anchor] | None:
    if clause.asks or (tied and tied.how == "possessive"):
        return None
    lead = clause.before(mention.start)
    if not is_negated(lead if not tied else _own_lead(clause, mention, tied)):
        return None
    trimmed = list(lead)
    while trimmed and trimmed[-1].norm in (
        "a",
        "an",
        "any",
        "on",
        "taking",
        "actually",
        "really",
        "even",
        "more",
    ):
        trimmed.pop()
    plain = cues("stance.plain_denial").closes(trimmed)
    after = clause.after(mention.end)
    closed = (
        not after
        or after[0].is_mark
        or after[0].norm in ("and", "or")
        or cues("stance.after_denial").opens(after)
    )
    closed = closed and not (after and after[0].norm == "for")
    if not tied:
        bare = len(trimmed) - skip_adverbs(trimmed) == 1 or (
            len(trimmed) > 1 and trimmed[-2].norm == ","
        )
        corrects = cues("claims.correction").within(clause.nearby) and trimmed[-1].norm == "not"
        about_home = cues("stance.after_denial").opens(after) or trimmed[-1].norm == "not"
        if not ((bare and about_home) or corrects):
            return None
        tied = Anchor(
            (clause.carried if clause.start and clause.carried and not corrects else USER,),
            clause.start,
            "verb",
        )
    doubtful = cues("stance.unreal").within(lead) or cues("stance.resumed").within(
        clause.later(mention.end)
    )
    return Stance.DENIES if plain and closed and not doubtful else Stance.UNREAL, tied
