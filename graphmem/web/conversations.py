"""The messages that the user has stored in this space, by conversation."""

from collections import defaultdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import StringConstraints

from graphmem.state.view import View
from graphmem.store.records import MessageRecord
from graphmem.web import wording
from graphmem.web.common import PAGE, Body, Offset, Seen, has_words

router = APIRouter(tags=["conversations"])

FROM_THE_PAGE = "graphmem-ui-"
_LONGEST_SHOWN = 10_000  # Characters. A message may have millions.


class Filter(Body):
    """Sent as a body, so that no address holds the user's words."""

    query: Annotated[str, StringConstraints(max_length=10_000)] = ""
    offset: Offset = 0


class MessageFilter(Filter):
    conversation: str | None
    """Null for the messages that were stored without one."""


class Conversation(Body):
    name: str | None
    title: str
    excerpt: str
    messages: int
    last_at: datetime


class Conversations(Body):
    total: int
    conversations: list[Conversation]


class Message(Body):
    id: str
    role: str
    text: str
    clipped: bool
    at: datetime


class Messages(Body):
    total: int
    messages: list[Message]


def title(name: str | None) -> str:
    if name is None:
        return "Outside any conversation"
    return "Added on this page" if name.startswith(FROM_THE_PAGE) else name


def own_messages(view: View) -> list[MessageRecord]:
    """Without the wordless markers of what waits for consent."""
    return [m for m in view.home.index.messages() if m.author == view.handle.user and m.text]


def _matches(message: MessageRecord, query: str) -> bool:
    return not query or has_words(f"{title(message.conversation)} {message.text}", query)


@router.post("/conversations/search")
def list_conversations(body: Filter, view: Seen) -> Conversations:
    """The conversations in which a message holds every word of the query, the latest first."""
    by_name: dict[str | None, list[MessageRecord]] = defaultdict(list)
    for message in own_messages(view):
        by_name[message.conversation].append(message)
    found = [
        Conversation(
            name=name,
            title=title(name),
            excerpt=wording.clipped(first.text),
            messages=len(messages),
            last_at=max(message.at for message in messages),
        )
        for name, messages in reversed(by_name.items())
        if (first := next((m for m in messages if _matches(m, body.query)), None))
    ]
    found.sort(key=lambda conversation: conversation.last_at, reverse=True)
    return Conversations(total=len(found), conversations=found[body.offset :][:PAGE])


@router.post("/messages/search")
def list_messages(body: MessageFilter, view: Seen) -> Messages:
    """One conversation's messages that hold every word of the query, in their order."""
    found = [
        message
        for message in own_messages(view)
        if message.conversation == body.conversation and _matches(message, body.query)
    ]
    shown = [
        Message(
            id=message.id,
            role=message.role,
            text=wording.clipped(message.text, _LONGEST_SHOWN),
            clipped=len(message.text) > _LONGEST_SHOWN,
            at=message.at,
        )
        for message in found[body.offset :][:PAGE]
    ]
    return Messages(total=len(found), messages=shown)
