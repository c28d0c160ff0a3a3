"""Finds the words that end a mention, and whether they really end it."""

from graphmem.language.clauses import skip_adverbs
from graphmem.language.cues import Span, cues
from graphmem.riskmap.lexicon import Mention
from graphmem.writing.extraction.anchors import (
    is_noun_phrase,
    kind_cues,
    possessive,
)
from graphmem.writing.extraction.clause import Clause, is_function_word


def ending_verb(clause: Clause, mention: Mention) -> Span | None:
    """The words before or after the mention that say it has ended."""
    head = clause.ends_phrase(mention.end) or clause.norm(mention.end) in cues("stance.units")
    holding = kind_cues("claims.holding", mention.kind)
    owned = possessive(clause, mention)
    phrase = Mention(mention.concept, mention.kind, (owned.start,)) if owned else mention
    for span in reversed(
        kind_cues("stance.ends_before", mention.kind).find(clause.before(mention.start))
    ):
        start, end = span.start + clause.start, span.end + clause.start
        while end < phrase.start and (step := holding.length_at(clause.all[: phrase.start], end)):
            end += step
        switched_to = any(clause.norm(i) in ("to", "for", "with") for i in range(end, phrase.start))
        left_behind = clause.norm(start) in ("left", "out") and clause.norm(mention.end) in (
            "at",
            "in",
            "with",
            "early",
        )
        is_away = clause.norm(start) == "off" and clause.norm(start + 1) in ("on", "with", "sick")
        if (
            head
            and not is_away
            and not switched_to
            and not left_behind
            and is_noun_phrase(clause, min(end, phrase.start), phrase)
        ):
            return Span(start, end)
    after = mention.end
    puts = any(word.norm in ("put", "putting") for word in clause.before(mention.start))
    gave = any(word.norm in ("gave", "given", "give") for word in clause.before(mention.start))
    rest = [word.norm for word in clause.after(after)[:3]]
    if mention.kind in ("animal", "possession") and (
        (
            puts
            and mention.kind == "animal"
            and (rest[:2] == ["to", "sleep"] or rest[:1] == ["down"])
        )
        or (gave and rest[:1] in (["away"], ["to"], ["up"], ["back"]))
    ):
        return Span(after, after + 1)
    for index in range(after, min(after + 5, clause.end)):
        if length := kind_cues("stance.ends_after", mention.kind).length_at(
            clause.all[: clause.end], index
        ):
            has_object = clause.norm(index + length) in (
                "a",
                "an",
                "the",
                "my",
                "her",
                "his",
                "up",
                "out",
                "of",
                "all",
                "some",
            )
            has_object = has_object and clause.norm(index + length - 1) not in (
                "to",
                "with",
                "died",
            )
            is_adjective = clause.norm(index + length - 1) == "free" and (
                index > after or not clause.ends_phrase(index + length)
            )
            return None if has_object or is_adjective else Span(index, index + length)
        between = clause.all[index]
        is_filler = (
            skip_adverbs([between])
            or between.norm in cues("grammar.auxiliaries")
            or between.norm in cues("stance.units")
            or between.norm in ("to", "got")
        )
        is_name = (
            mention.kind == "animal"
            and index <= after + 1
            and between.norm.isalpha()
            and not clause.ends_phrase(index)
        )
        if (
            between.norm in ("and", "but")
            or (between.norm == "'s" and mention.kind == "animal")
            or not (is_filler or is_name)
        ):
            break
    return None


def has_happened(clause: Clause, verb: Span) -> bool:
    """False for an ending that is wished for, still to come, or taken back."""
    lead = clause.before(verb.start)
    had_to = cues("stance.did_after_all").closes(lead)
    is_infinitive = clause.norm(verb.start - 1) == "to"
    negates_itself = cues("stance.negation").within(clause.all[verb.start : verb.end])
    doubtful = (is_infinitive or cues("stance.not_ended").within(lead)) and not (
        had_to or negates_itself
    )
    planned = any(
        w.norm in ("tomorrow", "next", "soon") for w in clause.after(verb.end)
    ) and not cues("stance.past_verbs").within(lead)
    planned = (planned and not clause.norm(verb.start).endswith("ed")) or any(
        w.norm in ("coming", "getting", "tapering", "weaning", "going") for w in lead[-2:]
    )
    return not (clause.asks or doubtful or planned or is_resumed(clause, verb.end))


def is_resumed(clause: Clause, index: int) -> bool:
    """ "...but I'm back on it", though not "...but I still take the other one"."""
    own = {mention.concept for mention in clause.mentions}
    others = {
        m.start
        for m in clause.sentence.mentions
        if m.concept not in own and m.kind in ("medicine", "animal")
    }
    spans = cues("stance.resumed").find(clause.later(index))
    return any(others.isdisjoint(range(index + s.end - 1, index + s.end + 2)) for s in spans)


def ends_nothing(clause: Clause, mention: Mention) -> bool:
    """Whether what looks like an ending is of another such thing, or of only a part of this one."""
    is_spared = [clause.norm(clause.start), clause.norm(clause.start + 1)] == ["but", "not"]
    return (
        cues("stance.another").within(clause.before(mention.start)[-6:])
        or cues("stance.in_part").within(clause.words)
        or cues("stance.aspects").opens(clause.after(mention.end))
        or cues("stance.goes_on_after").within(clause.later(clause.end))
        or _negates_another_verb(clause, mention)
        or (is_spared and cues("stance.ceasing").within(clause.earlier(clause.start)))
    )


def _negates_another_verb(clause: Clause, mention: Mention) -> bool:
    """ "I no longer walk the dog" ends only the walks."""
    lead = clause.before(mention.start)
    negations = cues("stance.negation").find(lead)
    rest = lead[negations[-1].end :] if negations and mention.kind == "animal" else ()
    verbs = [
        w for w in rest if not is_function_word(w) and w.norm not in ("my", "our", "longer", "more")
    ]
    return bool(verbs) and not kind_cues("claims.holding", "animal").within(verbs)
