"""Claude's conversations.json."""

from collections.abc import Sequence

from pydantic import BaseModel

from graphmem.importing.exports import Entry
from graphmem.importing.exports.shapes import branch, checked


class _Block(BaseModel):
    type: str
    text: str | None = None


class _Message(BaseModel):
    uuid: str = ""
    sender: str
    text: str | None = None
    content: list[_Block] | None = None
    created_at: float | str | None = None
    parent_message_uuid: str | None = None

    @property
    def words(self) -> str:
        """Where there are blocks, `text` also holds reasoning and placeholders for tools."""
        if not self.content:
            return self.text or ""
        return "\n".join(block.text or "" for block in self.content if block.type == "text")


class _Conversation(BaseModel):
    uuid: str | None = None
    created_at: float | str | None = None
    chat_messages: list[_Message]
    current_leaf_message_uuid: str | None = None

    def shown(self, where: str) -> list[_Message]:
        """The branch that was written last. An export without parents is one list."""
        if not any(message.parent_message_uuid for message in self.chat_messages):
            return self.chat_messages
        by_id = {message.uuid: message for message in self.chat_messages}
        root = self.chat_messages[0].parent_message_uuid  # A placeholder, and no message.
        parents: dict[str, str | None] = {}
        for id, message in by_id.items():
            parent = message.parent_message_uuid
            # Where a parent was not exported, the chat goes on from the message listed before.
            known = parent if parent in by_id else next(reversed(parents), None)
            parents[id] = None if parent == root and root not in by_id else known
        leaf = self.current_leaf_message_uuid or self.chat_messages[-1].uuid
        return [by_id[id] for id in branch(parents, leaf, where)]


def read(entries: Sequence[Entry]) -> list[Entry]:
    found: list[Entry] = []
    for where, value in entries:
        chat = checked(_Conversation, value, where, "Claude")
        messages = [
            {"role": message.sender, "content": message.words, "at": message.created_at}
            for message in chat.shown(where)
        ]
        name = chat.uuid and f"claude:{chat.uuid}"
        found.append((where, {"conversation": name, "at": chat.created_at, "messages": messages}))
    return found
