"""Tells what a long request is about from what it only mentions on the way."""

from functools import cache

from graphmem.language.cues import cues
from graphmem.language.embedder import Vectors, embed
from graphmem.reading.request import Proposal, Request
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.types import Risk
from graphmem.state.standing import CRITICAL

# In a request this short, whatever is named is the point.
_SHORT = 24  # Words.
_NOTE = 8  # Words. A shorter question is mostly a plan with its "I" left out.
_DONE_OR_MET = ("activity", "event", "place", "animal", "topic")
# The least cosine between a named thing and a longer request. Both were chosen on everyday turns
# from LongMemEval, apart from the two background histories.
_CENTRAL, _CENTRAL_IF_CRITICAL = 0.45, 0.33


class Focus:
    def __init__(self, request: Request, vector: Vectors, atlas: Atlas) -> None:
        self._request, self._vector, self._map = request, vector, atlas.map
        self._embed = cache(lambda text: embed(atlas.embedder, [text])[0])
        words = sum(not word.is_mark for s in request.sentences for word in s.words)
        self._is_short = words <= _SHORT
        is_personal = request.has("requests.acting") or request.has("requests.practical")
        is_question = any(
            len(s.words) > _NOTE and cues("requests.inquiring").opens(s.words)
            for s in request.sentences
        )
        self._is_impersonal = is_question and not (is_personal or request.people)

    def is_on(self, proposal: Proposal, risk: Risk, fit: float) -> bool:
        """`fit` is how well the risk's own wording matches the request."""
        concept = self._map.concepts[proposal.concept]
        # Nobody names a particular medicine for colour.
        if self._request.is_draft or (concept.kind == "medicine" and not concept.open):
            return True
        # "How do penguins learn to swim?" sends nobody into the water.
        if self._is_impersonal and concept.kind in _DONE_OR_MET:
            return False
        if self._is_short:
            return True
        is_critical = risk.rank == CRITICAL
        if not (is_critical or proposal.is_asked):
            return False
        least = _CENTRAL_IF_CRITICAL if is_critical else _CENTRAL
        if fit >= least:
            return True
        term, question = self._request.proposals[proposal]
        contexts = [self._vector, *([self._embed(question)] if question else [])]
        # The user's own word always resembles its sentence, so it vouches only for the gravest.
        names = [self._embed(name) for name in (concept.label, *[term] * is_critical) if name]
        return any(float(name @ context) >= least for name in names for context in contexts)
