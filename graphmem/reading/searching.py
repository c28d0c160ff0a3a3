"""The search layer: BM25 and vectors, over passages and facts."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from graphmem.language.embedder import Vectors
from graphmem.language.similarity import best, dots
from graphmem.model import Item
from graphmem.reading.candidates import Candidate, fact_candidate
from graphmem.reading.holdings import Held, Holdings
from graphmem.reading.query import Query
from graphmem.state.index import Matches, MessageIndex, Passage
from graphmem.state.snapshot import Snapshot

# All were chosen on the development splits of LongMemEval and data/benchmark.
_KEYWORD_WEIGHT, _MOST_KEYWORDS = 0.4, 1.2  # Of a full keyword match, beside a cosine.
_OF_THE_REPLY = 0.15  # For the assistant's words, when the request is about them.
_IN_PERIOD = 0.15  # For being said at a time that the request asks about.
_OF_CONVERSATION = 0.25  # Evidence seldom comes alone: how far a passage moves to the best near it.
_TELLS = 0.06  # For a passage that states a fact, as opposed to one that only asks.
# "What did I say of my health?" is about a standing circumstance, and one of that sort.
_CIRCUMSTANCE, _IF_VAGUE, _OF_THE_SORT = 0.08, 0.25, 0.25
_VAGUE = 4  # Keywords, at most.
# The assistant's long turns resemble everything a little, so each further one counts for less.
_ASSISTANT_WEIGHT, _ASSISTANT_DECAY, _LEAST_ASSISTANT_WEIGHT = 0.8, 0.9, 0.45
_PAST_WEIGHT = 0.85
_WANTED_FROM = 0.65
# A passage that scores nearly as well as the fact in it is shown instead, for its context.
_PASSAGE_WITHIN = 0.12
_POOL = 2  # Passages rescored, for each that is wanted.


def _keyword_part(scores: Vectors, weights: dict[str, float]) -> Vectors:
    full = max(sum(weights.values()), 1e-9)
    return np.asarray(_KEYWORD_WEIGHT * np.minimum(scores / full, _MOST_KEYWORDS))


def _in_period(query: Query, times: NDArray[np.float64]) -> NDArray[np.bool_]:
    within = np.zeros(len(times), dtype=np.bool_)
    for first, last in query.periods:
        within |= (times >= first.timestamp()) & (times <= last.timestamp())
    return within


def _passage_scores(query: Query, matches: Matches) -> Vectors:
    scores = matches.cosines + _keyword_part(matches.keywords, matches.weights)
    scores[_in_period(query, matches.times)] += _IN_PERIOD
    if query.is_of_the_reply:
        scores[~matches.is_users] += _OF_THE_REPLY
    return scores


def _facts(query: Query, holdings: Holdings, matches: Matches, count: int) -> dict[Held, float]:
    if not holdings.searchable:
        return {}
    (vectors, likeness), columns = holdings.index.arrays(), holdings.columns
    keywords = _keyword_part(holdings.index.keyword_scores(matches.weights), matches.weights)
    scores = dots(vectors, query.vector)[columns.rows] + keywords[columns.rows]
    scores[_in_period(query, columns.times)] += _IN_PERIOD
    if query.is_recalling and not query.is_of_the_reply:
        weight = _IF_VAGUE if len(query.terms) <= _VAGUE else _CIRCUMSTANCE
        scores += weight * likeness.circumstance[columns.rows].clip(0, 1)
        scores[[n for sort in query.sorts for n in holdings.sorts.get(sort, ())]] += _OF_THE_SORT
    scores[columns.is_past] *= _PAST_WEIGHT
    rows = best(scores, count)
    return {
        holdings.searchable[n]: s for n, s in zip(rows.tolist(), scores[rows].tolist(), strict=True)
    }


def _candidate(found: Passage | Held, score: float, holdings: Holdings) -> Candidate:
    if isinstance(found, Held):
        return fact_candidate(found, "search", score, is_wanted=score >= _WANTED_FROM)
    message, text = found.message, found.text
    outdated = any(w in text or text in w for w in holdings.outdated.get(message.id, ()))
    item = Item(message.id, text, message.at, message.conversation, "search", message.role)
    return Candidate(item, score, None, message.id, outdated, message.author, score >= _WANTED_FROM)


def _is_empty(passage: Passage) -> bool:
    return passage.text.strip("[]. ") in ("withheld", "removed")


def plain_search(
    query: Query, snapshot: Snapshot, holdings: Holdings, count: int
) -> Iterator[Candidate]:
    """The best facts and passages, each by its own words alone."""
    matches = snapshot.index.matches(query.terms, query.vector)
    scores = _passage_scores(query, matches)
    if not query.is_of_the_reply:
        scores[~matches.is_users] *= _ASSISTANT_WEIGHT
    for row in best(scores, _POOL * count).tolist():
        if not _is_empty(passage := snapshot.index.passages[row]):
            yield _candidate(passage, float(scores[row]), holdings)
    for held, score in _facts(query, holdings, matches, _POOL * count).items():
        yield _candidate(held, score, holdings)


def _with_facts(
    scores: dict[int, float], facts: dict[Held, float], own: Vectors, index: MessageIndex
) -> tuple[dict[Held, float], set[int]]:
    """Adds the facts' passages to `scores`. Gives the facts to show, and the passages that tell."""
    kept, telling = {}, set[int]()
    for held, score in facts.items():
        text = held.record.text
        rows = (row for row in index.rows(held.message or "") if row < len(own))
        if (
            row := next((row for row in rows if text in index.passages[row].text), None)
        ) is not None:
            telling.add(row)
            scores.setdefault(row, float(own[row]))
            is_part = len(text) + 1 < len(index.passages[row].text)
            if is_part and own[row] >= score - _PASSAGE_WITHIN:
                scores[row] = max(scores[row], score)
                continue
        kept[held] = score
    return kept, telling


def search(query: Query, snapshot: Snapshot, holdings: Holdings, count: int) -> list[Candidate]:
    """For a recall, which should hold all the evidence and spend no room twice."""
    index = snapshot.index
    matches = index.matches(query.terms, query.vector)
    own = _passage_scores(query, matches)
    sides = np.flatnonzero(matches.is_users), np.flatnonzero(~matches.is_users)
    rows = np.concatenate([side[best(own[side], count)] for side in sides])
    scores = dict(zip(rows.tolist(), own[rows].tolist(), strict=True))
    facts, telling = _with_facts(scores, _facts(query, holdings, matches, count), own, index)
    peaks: dict[str | None, float] = {}
    for row, score in scores.items():
        message = index.passages[row].message
        if message.conversation and message.role == "user":
            peaks[message.conversation] = max(score, peaks.get(message.conversation, 0.0))

    def in_context(score: float, conversation: str | None, *, tells: bool) -> float:
        return (
            score + _TELLS * tells + _OF_CONVERSATION * max(peaks.get(conversation, 0) - score, 0)
        )

    found: list[tuple[float, Passage | Held]] = [
        (in_context(score, held.item.conversation, tells=True), held)
        for held, score in facts.items()
    ]
    weight = _ASSISTANT_WEIGHT
    for row, score in scores.items():  # The assistant's come in the order of their scores.
        passage = index.passages[row]
        if passage.message.role == "user" or query.is_of_the_reply:
            score = in_context(score, passage.message.conversation, tells=row in telling)
        else:
            score, weight = score * weight, max(weight * _ASSISTANT_DECAY, _LEAST_ASSISTANT_WEIGHT)
        if not _is_empty(passage):
            found.append((score, passage))
    found.sort(key=lambda pair: -pair[0])
    return [_candidate(said, score, holdings) for score, said in found[:count]]
