"""Keeps what sounds like a standing circumstance of the user's, where no rule could say which."""

from collections.abc import Sequence
from dataclasses import replace

from graphmem.language.cues import cues
from graphmem.language.embedder import embed
from graphmem.language.people import STRANGER, USER
from graphmem.language.words import sentences, span_text
from graphmem.riskmap.atlas import Atlas
from graphmem.writing.extraction import evidence
from graphmem.writing.extraction.clause import Clause
from graphmem.writing.extraction.stance import is_imagined
from graphmem.writing.extraction.statement import Stance, Statement

# Of `Likeness.circumstance`, chosen on the development split of data/benchmark and everyday turns.
_FACT_FROM, _LASTING_FROM = 0.1, 0.4
_LENGTHS = range(4, 45)  # Words and marks.


def unread(clauses: Sequence[Clause]) -> Statement | None:
    """A sentence that gave no statement, if it may still tell something of the user."""
    told = [clause for clause in clauses if not clause.is_request]
    if not told or told[0].is_in_document or told[0].subject == STRANGER:
        return None
    first, sentence = told[0], told[0].sentence
    words = sentence.words[first.start : told[-1].end]
    is_personal = cues("people.first").within(words) or cues("people.own").within(words)
    if (
        len(words) not in _LENGTHS
        or not (is_personal or any(clause.mentions for clause in told))
        or not evidence.is_weighable(first)
        or "[removed]" in sentence.text
        or cues("stance.unreal").within(words)
        or cues("claims.unlinked.fleeting").within(words)
        or any(is_imagined(clause, clause.end - 1) for clause in told)
    ):
        return None
    text = span_text(sentence.source, words)
    return Statement(subject=first.subject or USER, relation="states", text=text)


def _may_last(said: Statement) -> bool:
    is_episode = said.relation == "states" and said.stance is Stance.HOLDS and not said.lasting
    if not is_episode or said.timing.due:
        return False
    return not any(map(cues("claims.unlinked.fleeting").within, sentences(said.text)))


def with_hunches(
    statements: list[Statement], hunches: Sequence[Statement], atlas: Atlas
) -> list[Statement]:
    """ "My spleen was removed" is told like an episode, and lasts."""
    episodes = {said for said in statements if _may_last(said)}
    if not (texts := [said.text for said in (*episodes, *hunches)]):
        return statements
    scores = atlas.bridges.likeness(embed(atlas.embedder, texts)).circumstance
    score = dict(zip(texts, scores.tolist(), strict=True))
    return [
        *(
            replace(said, lasting=score[said.text] >= _LASTING_FROM) if said in episodes else said
            for said in statements
        ),
        *(
            replace(said, lasting=score[said.text] >= _LASTING_FROM)
            for said in hunches
            if score[said.text] >= _FACT_FROM
        ),
    ]
