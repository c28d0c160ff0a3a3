"""ChatGPT's conversations.json, where each conversation is a tree of messages."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from graphmem.importing.exports import CUSTOM_INSTRUCTIONS, Entry
from graphmem.importing.exports.shapes import branch, checked

_CITATION = re.compile(" ?\ue200(?:file)?cite\ue202[^\ue201]*\ue201")


class _Author(BaseModel):
    role: str


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None


class _Instructions(BaseModel):
    about_user_message: str | None = None


class _Metadata(BaseModel):
    is_visually_hidden_from_conversation: bool | None = None
    user_context_message_data: _Instructions | None = None


class _Message(BaseModel):
    author: _Author
    content: _Content
    create_time: float | None = None
    recipient: str | None = None
    metadata: _Metadata | None = None

    @property
    def text(self) -> str:
        """What was typed or spoken in the chat: no reasoning, tool call, tool result or image."""
        if (
            self.author.role not in ("user", "assistant")
            or self.recipient not in (None, "all")
            or self.content.content_type not in ("text", "multimodal_text")
            or (self.metadata and self.metadata.is_visually_hidden_from_conversation)
        ):
            return ""
        parts = (p.get("text") if isinstance(p, dict) else p for p in self.content.parts or ())
        return _CITATION.sub("", "\n".join(part for part in parts if isinstance(part, str)))

    @property
    def about_user(self) -> str | None:
        instructions = self.metadata and self.metadata.user_context_message_data
        return instructions.about_user_message if instructions else None


class _Node(BaseModel):
    message: _Message | None = None
    parent: str | None = None


class _Conversation(BaseModel):
    id: str | None = Field(None, validation_alias=AliasChoices("conversation_id", "id"))
    create_time: float | None = None
    mapping: dict[str, _Node]
    current_node: str | None = None
    is_do_not_remember: bool | None = None

    def shown(self, where: str) -> list[_Message]:
        """The branch that was on the screen, or if none is marked, the one written last."""
        parents = {id: node.parent for id, node in self.mapping.items()}
        inner = set(parents.values())
        leaves = [id for id in parents if id not in inner] or list(parents)
        path = branch(parents, self.current_node or leaves[-1], where) if parents else []
        return [message for id in path if (message := self.mapping[id].message)]


def read(entries: Sequence[Entry]) -> list[Entry]:
    found: list[Entry] = []
    abouts: dict[str, list[tuple[float, str]]] = {}
    for where, value in entries:
        chat = checked(_Conversation, value, where, "ChatGPT")
        if chat.is_do_not_remember:
            continue
        shown = chat.shown(where)
        messages = [
            {"role": message.author.role, "content": text, "at": message.create_time or None}
            for message in shown
            if (text := message.text)
        ]
        name = chat.id and f"chatgpt:{chat.id}"
        found.append((where, {"conversation": name, "at": chat.create_time, "messages": messages}))
        for text in filter(None, (message.about_user for message in shown)):
            abouts.setdefault(text, []).append((chat.create_time or 0, where))
    # Every chat repeats the custom instructions, which count from the first that has them.
    for text, uses in abouts.items():
        at, where = min(uses)
        about = {"role": "user", "content": text, "at": at or None}
        found.append((where, {"conversation": CUSTOM_INSTRUCTIONS, **about}))
    return found
