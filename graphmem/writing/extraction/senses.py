"""Mends the mentions of names that have several senses, before the rules read them."""

from dataclasses import replace
from itertools import groupby

from graphmem.language.clauses import clauses, is_request, skip_adverbs
from graphmem.language.cues import cues
from graphmem.language.words import Words, span_text
from graphmem.riskmap.lexicon import Lexicon, Mention, Sentence

# For the other kinds the request is the best evidence: "I have a Jaguar, which oil does it take?".
_KINDS = ("condition", "medicine", "occupation", "person", "situation", "event")


def _is_own(words: Words) -> bool:
    opening = words[skip_adverbs(words) :]
    return cues("people.first").opens(opening) or cues("people.own").opens(opening)


def without_verbs(sentence: Sentence) -> Sentence:
    """The map has "on lithium" as a name, to tell it from the metal. The rules need the verb."""

    def trimmed(mention: Mention) -> Mention:
        is_name = mention.kind == "medicine" and not (mention.is_cue or mention.scattered)
        has_verb = sentence.words[mention.start].norm in cues("senses.verbs_in_names")
        lead = sentence.words[: mention.start]
        has_taker = cues("people.first").closes(lead) or cues("people.third").closes(lead)
        is_longer = is_name and has_verb and has_taker and len(mention.positions) > 1
        return replace(mention, positions=mention.positions[1:]) if is_longer else mention

    return replace(sentence, mentions=list(dict.fromkeys(map(trimmed, sentence.mentions))))


def with_own_senses(sentence: Sentence, lexicon: Lexicon) -> Sentence:
    """A request can pull a name to the wrong sense: "I'm a dentist, what's for dinner?"."""
    runs = groupby(clauses(sentence.words), lambda span: is_request(sentence.words[slice(*span)]))
    statements = [list(run) for asks, run in runs if not asks]
    mentions = dict.fromkeys(sentence.mentions)
    for run in statements:
        words = sentence.words[(start := run[0].start) : run[-1].end]
        if len(words) == len(sentence.words) or not _is_own(words):
            continue
        alone = lexicon.read(span_text(sentence.source, words))
        if len(alone) == 1 and len(alone[0].words) == len(words):
            for mention in alone[0].mentions:
                positions = tuple(start + position for position in mention.positions)
                if mention.kind in _KINDS:
                    mentions.setdefault(replace(mention, positions=positions))
    return replace(sentence, mentions=sorted(mentions, key=lambda m: (m.positions, m.is_cue)))
