"""A request as search and bridges see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from graphmem.language.cues import cues, table
from graphmem.language.dates import moments
from graphmem.language.embedder import Embedder, Vectors, embed
from graphmem.language.passages import keywords, terms
from graphmem.language.words import Words, sentences

_LONGEST_QUERY = 2000  # Characters. The model reads no further.
# "Four weeks ago" is said loosely, and a thing is often told of a day after it happened.
_LEAST_SLACK, _SLACK_SHARE = timedelta(days=1.5), 0.2


@dataclass(frozen=True, slots=True)
class Query:
    vector: Vectors
    terms: list[str]
    is_recalling: bool  # It asks what was said, and not for advice.
    is_of_the_reply: bool  # It asks what the assistant said.
    sorts: frozenset[str]  # The relations and categories that it asks about.
    periods: list[tuple[datetime, datetime]]  # The past times that it asks about.


def _has(read: Sequence[Words], name: str) -> bool:
    return any(map(cues(f"requests.recalling.{name}").within, read))


def _is_recalling(read: Sequence[Words]) -> bool:
    is_lone_question = len(read) == 1 and cues("requests.recalling.opens").opens(read[0])
    may_be = _has(read, "asks") or (is_lone_question and _has(read, "oneself"))
    return _has(read, "surely") or (may_be and not _has(read, "advice"))


def _periods(words: Words, now: datetime) -> Iterator[tuple[datetime, datetime]]:
    for moment in moments(words, now, future=False):
        if moment.first < now:
            slack = max(_LEAST_SLACK, _SLACK_SHARE * (now - moment.last))
            yield moment.first - slack, moment.last + slack


def _without_frame(text: str, read: Sequence[Words]) -> str:
    """ "Did I tell you where I work?" should match the work, and not the telling."""
    kept, position = [], 0
    for words in read:
        for span in cues("requests.recalling.frame").find(words):
            kept.append(text[position : words[span.start].start])
            position = words[span.end - 1].end
    rest = "".join([*kept, text[position:]]).strip()
    return rest if keywords(rest) else text


def read_query(text: str, embedder: Embedder, now: datetime) -> Query:
    # A long request usually ends with what it asks.
    part = _LONGEST_QUERY // 4
    short = text if len(text) <= _LONGEST_QUERY else f"{text[-part:]} {text[:part]}"
    read = sentences(short)
    is_of_the_reply = _has(read, "of_the_reply")
    # "You suggested the train. What should I pack?" wants the reply and advice as well.
    is_recalling = _is_recalling(read) or (is_of_the_reply and not _has(read, "advice"))
    if not is_recalling:
        vector, asked = embed(embedder, [short])[0], [t for words in read for t in terms(words)]
        return Query(vector, asked, False, is_of_the_reply, frozenset(), [])
    short = _without_frame(short, read)
    reckoning = cues("requests.recalling.reckoning")
    asked = [
        t for ws in sentences(short) for t in terms([w for w in ws if w.norm not in reckoning])
    ]
    sorts = table("requests")["recalling"]["sorts"]
    return Query(
        vector=embed(embedder, [short])[0],
        terms=asked or keywords(short),
        is_recalling=True,
        is_of_the_reply=is_of_the_reply,
        sorts=frozenset(sort for sort in sorts if _has(read, f"sorts.{sort}")),
        periods=[period for words in read for period in _periods(words, now)],
    )
