"""Claude's conversations.json."""

from collections.abc import Sequence

from pydantic import BaseModel

from graphmem.evaluation.exports import Entry
from graphmem.evaluation.exports.shapes import branch, checked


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
        by_id = {message.uuid: message for message in self.chat_messages}
        # The first message's parent is a placeholder that is in no list.
        parents = {
            id: message.parent_message_uuid if message.parent_message_uuid in by_id else None
            for id, message in by_id.items()
        }
        if not any(parents.values()):
            return self.chat_messages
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
