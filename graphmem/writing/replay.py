"""Tells a new message from one that is retried, replayed, or was erased."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum, auto

from graphmem.language.messages import Message
from graphmem.store import schema
from graphmem.store.records import MessageRecord
from graphmem.store.space import Space

# Within this time, the same words are taken for a retry rather than for something said again.
RETRY_WINDOW = timedelta(days=1)
_SHORT = 24  # Characters. "Yes" and "thanks" recur in any conversation.


class Verdict(Enum):
    NEW = auto()
    KNOWN = auto()
    ERASED = auto()
    IF_IT_CHANGES = auto()  # The same words as before: new only if they would change a fact.


@dataclass(frozen=True, slots=True)
class Arrival:
    message: Message
    fingerprint: str
    verdict: Verdict
    copies: tuple[MessageRecord, ...]  # Already in the store.


def fingerprint(message: Message, conversation: str | None) -> str:
    time = message.at and message.at.astimezone(UTC).isoformat()
    parts = json.dumps([conversation, message.role, message.text, time])
    return hashlib.blake2b(parts.encode(), digest_size=12).hexdigest()


def unbury(space: Space, author: str, fingerprints: Collection[str]) -> None:
    columns = schema.tombstones.c
    for row in space.rows_among(columns.fingerprint, fingerprints):
        same = columns.fingerprint == row["fingerprint"]
        space.delete(schema.tombstones, same, columns.author == author)


def bury(space: Space, author: str, strict_until: Mapping[str, datetime]) -> None:
    """A tombstone for each fingerprint stops a replay, and for a time even the words said alone."""
    unbury(space, author, strict_until)
    rows = (
        {"fingerprint": key, "author": author, "strict_until": until}
        for key, until in strict_until.items()
        if key
    )
    space.insert(schema.tombstones, rows)


def sift(
    space: Space,
    author: str,
    messages: Sequence[Message],
    conversation: str | None,
    at: datetime | None,
    now: datetime,
) -> list[Arrival]:
    prints = [fingerprint(message, conversation) for message in messages]
    copies: dict[str, list[MessageRecord]] = defaultdict(list)
    for row in space.rows_among(schema.messages.c.fingerprint, prints):
        if row["author"] == author:
            copies[row["fingerprint"]].append(MessageRecord(**row))
    rows = space.rows_among(schema.tombstones.c.fingerprint, prints)
    erased = {row["fingerprint"]: row["strict_until"] for row in rows if row["author"] == author}
    # One turn with nothing known after it may be the user repeating themselves. More is a history.
    is_one_turn = not any(key in copies or key in erased for key in prints[1:])
    arrivals: list[Arrival] = []
    fresh: set[str] = set()
    reached = 0  # The position in the store up to which the messages so far retrace it.
    for message, key in zip(messages, prints, strict=True):
        may_repeat = is_one_turn and not arrivals and message.role == "user" and not message.at
        is_short = len(message.text) < _SHORT
        later = [copy.position for copy in copies.get(key, ()) if copy.position > reached]
        reached = min(later, default=reached)
        # A second "Yes" answers another question.
        is_said_again = is_short and not message.at and bool(fresh or not later)
        verdict = Verdict.KNOWN
        if key in erased:
            told_anew = may_repeat and len(messages) == 1 and conversation is None and not at
            verdict = Verdict.NEW if told_anew and erased[key] <= now else Verdict.ERASED
        elif (key not in copies and key not in fresh) or is_said_again:
            verdict = Verdict.NEW
        elif may_repeat and at:
            verdict = Verdict.KNOWN if any(copy.at == at for copy in copies[key]) else Verdict.NEW
        elif may_repeat:
            is_old = all(now - copy.stored_at > RETRY_WINDOW for copy in copies[key])
            if is_old or conversation is None or len(message.text.split()) < 3:
                verdict = Verdict.IF_IT_CHANGES
        if verdict is Verdict.NEW:
            fresh.add(key)
        arrivals.append(Arrival(message, key, verdict, tuple(copies.get(key, ()))))
    return arrivals
