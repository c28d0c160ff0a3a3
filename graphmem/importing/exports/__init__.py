"""What ChatGPT, Claude and mem0 export, turned into plain transcripts."""

from collections.abc import Iterator, Sequence
from typing import Any

from graphmem.errors import InputError

Entry = tuple[str, Any]  # Where it stands in its file, and its JSON.

# The conversations that gather notes, whose order in the file means nothing.
MEM0, CUSTOM_INSTRUCTIONS = LOOSE_NOTES = ("mem0", "chatgpt:custom-instructions")

_TELLING_KEYS = {"mapping": "chatgpt", "chat_messages": "claude", "memory": "mem0"}


def _entries(documents: Sequence[Entry]) -> Iterator[Entry]:
    for where, value in documents:
        if isinstance(value, dict) and "messages" not in value:
            value = value.get("results", value.get("conversations", value))
        if isinstance(value, list):
            yield from ((f"{where}, item {n}", item) for n, item in enumerate(value, start=1))
        else:
            yield where, value


def _product(value: object) -> str | None:
    if not isinstance(value, dict) or value.keys() & {"content", "messages"}:
        return None
    return next((product for key, product in _TELLING_KEYS.items() if key in value), None)


def _expect_every_page(documents: Sequence[Entry], found: int) -> None:
    for where, value in documents:
        count = value.get("count") if isinstance(value, dict) else None
        if isinstance(count, int) and count > found:
            raise InputError(
                f"{where} holds {found:,} of {count:,} memories. Fetch the other pages too, and "
                "save them one after another in one file, or save just a list of the results."
            )


def as_transcripts(documents: Sequence[Entry], user: str | None) -> Sequence[Entry]:
    """Documents that are no export come back as they are. `user` picks among mem0's users."""
    entries = list(_entries(documents))
    product = next(filter(None, (_product(value) for _, value in entries)), None)
    if user is not None and product != "mem0":
        raise InputError("--from-user picks a user in mem0's output, and this file is not that.")
    if not product:
        return documents if entries else []
    from graphmem.importing.exports import chatgpt, claude, mem0  # pydantic is slow to load.

    if product == "mem0":
        _expect_every_page(documents, len(entries))
        return mem0.read(entries, user)
    return chatgpt.read(entries) if product == "chatgpt" else claude.read(entries)
