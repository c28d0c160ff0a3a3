"""Reads messages in the shapes of OpenAI, Anthropic and LangChain, as objects or as plain data."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any

from graphmem.errors import InputError

MAX_CHARACTERS = 4_000_000
MAX_MESSAGES, MAX_CHARACTERS_A_CALL = 100_000, 40_000_000
BLOCK_START, BLOCK_END = "<graphmem>", "</graphmem>"

_ROLES = {
    **dict.fromkeys(["user", "human", "humanmessagechunk"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "aimessagechunk"], "assistant"),
    **dict.fromkeys(["tool", "function", "function_call_output"], "tool"),
    **dict.fromkeys(["system", "developer"], "system"),
    # Items of OpenAI's Responses API, and LangGraph's, that hold no turn of the conversation.
    **dict.fromkeys(["function_call", "reasoning", "web_search_call", "remove"], "system"),
}
_TEXT_PARTS = (None, "text", "input_text", "output_text")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_DEEPEST_PART = 20  # Tool results within tool results.
_YEARS = range(1900, 9000)  # Leaves room for the arithmetic on ages and due dates.


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    text: str
    at: datetime | None = None


def clean(text: object, what: str) -> str:
    """The text as every database can hold it, without any block that `recall` wrote."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{what} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    first, *rest = _UNSTORABLE.sub("\ufffd", text).split(BLOCK_START)
    outside = (
        part.split(BLOCK_END, 1)[-1] if BLOCK_END in part else BLOCK_START + part for part in rest
    )
    return "".join([first, *outside]).strip()


def read_time(value: object, what: str) -> datetime:
    """An aware datetime, a date, ISO 8601 text or a Unix time. Without a zone, text is UTC."""
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise InputError(f"{what} has no time zone. Pass, for example, tzinfo=UTC.")
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            found = datetime.fromtimestamp(value, UTC)
        else:
            found = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError, OSError):
        found = None
    if not found or found.year not in _YEARS:
        raise InputError(f"{what} is not a date and time such as 2024-03-10T09:00Z: {value!r:.60}")
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def _field(message: object, *names: str) -> Any:
    values = (
        message.get(n) if isinstance(message, Mapping) else getattr(message, n, None) for n in names
    )
    return next((value for value in values if value is not None), None)


def _as_json(content: object, where: str) -> str:
    try:
        return json.dumps(content, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{where}: a tool's result must be text or JSON data: {error}.") from error


def _parts(content: object, role: str, where: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each piece of text, with whose it is. Images, files and thoughts are passed over."""
    if depth > _DEEPEST_PART:
        raise InputError(f"{where} is nested more than {_DEEPEST_PART} deep, or contains itself.")
    if isinstance(content, str):
        yield role, content
    elif isinstance(content, list | tuple):
        for part in content:
            kind = _field(part, "type")
            if isinstance(part, str):
                yield role, part
            elif kind == "tool_result":  # Anthropic sends these in the user's turn.
                yield from _parts(_field(part, "content"), "tool", where, depth + 1)
            elif kind in _TEXT_PARTS and isinstance(text := _field(part, "text"), str):
                yield role, text
            elif kind in _TEXT_PARTS and not (isinstance(part, Mapping) and kind is None and part):
                raise InputError(f"{where} has a part of its content with no text.")
    elif role == "tool" and content is not None:
        yield role, _as_json(content, where)
    elif content is not None:
        kind = type(content).__name__
        raise InputError(f"{where}: content must be text or a list of parts, not {kind}.")


def read_message(message: object, where: str) -> list[Message]:
    """A message gives none if it holds no text, and two if it holds a tool's and the user's."""
    if isinstance(message, str):
        message = {"role": "user", "content": message}
    elif isinstance(message, tuple) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    elif isinstance(message, Mapping) and isinstance(
        inner := _field(message, "data", "kwargs"), Mapping
    ):
        message = {**message, **inner}  # LangChain's two serialised forms.
    stated = _field(message, "role", "type")
    if stated is None:
        raise InputError(f"{where} has no role. A message is text, or has 'role' and 'content'.")
    if not (role := _ROLES.get(str(stated).strip().lower())):
        raise InputError(
            f"{where} has the role {stated!r:.40}. Use user, assistant, tool or system."
        )
    content = _field(message, "content", "output")
    if content is None and role == "user":
        raise InputError(f"{where} is the user's, but has no 'content'.")
    time = _field(message, "at", "timestamp", "created_at")
    at = None if time is None else read_time(time, f"The time of {where.lower()}")
    texts: dict[str, list[str]] = {}
    for speaker, text in _parts(content, role, where) if role != "system" else ():
        texts.setdefault(speaker, []).append(text)
    cleaned = {speaker: clean("\n".join(parts), where) for speaker, parts in texts.items()}
    return [Message(speaker, text, at) for speaker, text in cleaned.items() if text]


def read_messages(messages: object) -> list[Message]:
    """The turns of the user, the assistant and tools. System prompts are nobody's memory."""
    is_pair = isinstance(messages, tuple) and len(messages) == 2 and str(messages[0]) in _ROLES
    if (
        isinstance(messages, str | bytes)
        or is_pair
        or not isinstance(messages, Sequence | Iterator)
    ):
        return read_message(messages, "The message")
    listed = list(islice(messages, MAX_MESSAGES + 1))
    if len(listed) > MAX_MESSAGES:
        raise InputError(f"A call takes {MAX_MESSAGES:,} messages at most. Send them in parts.")
    found: list[Message] = []
    characters = 0
    for number, message in enumerate(listed, start=1):
        found += (read := read_message(message, f"Message {number}"))
        characters += sum(len(one.text) for one in read)
        if characters > MAX_CHARACTERS_A_CALL:
            raise InputError(
                f"A call takes {MAX_CHARACTERS_A_CALL:,} characters at most, and message "
                f"{number:,} passes that. Send the messages in parts."
            )
    return found
