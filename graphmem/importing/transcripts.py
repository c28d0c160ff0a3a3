"""Reads chat transcripts from JSON and JSON Lines files, and from other products' exports."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from dateutil import parser as dates

from graphmem.errors import InputError
from graphmem.importing.exports import LOOSE_NOTES, as_transcripts
from graphmem.importing.exports.archives import read_files
from graphmem.language.messages import read_message, read_time
from graphmem.state import arguments

_NAME_KEYS = ("conversation", "conversation_id", "session", "session_id")
_TIME_KEYS = ("at", "date", "timestamp", "created_at")
# As seconds this is the year 5138, and as milliseconds 1973.
_LEAST_MILLISECONDS = 1e11
# As seconds this is 1973. A smaller number is more likely a year, a counter or a spreadsheet's day.
_LEAST_SECONDS = 1e8
_UNIX_TIME = re.compile(r"(\d{9,10}|\d{13})(\.\d+)?")  # 8, 12 or 14 digits spell a date.
_YEAR_FIRST = re.compile(r"\D*\d{4}")
_SHORT_ISO = re.compile(r"\d\d-\d\d-\d\d\b")
# Two days that share no part, to see which parts a text leaves out.
_FILLER, _OTHER_FILLER = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Conversation:
    """Each message is `{"role": str, "content": str, "at": datetime | None}`."""

    name: str | None
    messages: list[dict[str, Any]]


@dataclass(frozen=True)
class _Setting:
    """What a message takes from the conversation around it."""

    name: str | None = None
    at: datetime | None = None
    place: str | None = None  # Tells conversations without a name apart.


def read_transcript(path: str | os.PathLike[str], *, user: str | None = None) -> list[Conversation]:
    """The conversations in the order of their first messages. System prompts are left out.

    Those of an export are put in the order of time. `user` picks one of mem0's users.
    """
    documents = [found for file in read_files(Path(path)) for found in _documents(*file)]
    plain = as_transcripts(documents, user)
    found: dict[tuple[str | None, str | None], Conversation] = {}
    for where, value in plain:
        for setting, message in _walk(value, where, _Setting()):
            key = setting.name, None if setting.name else setting.place
            found.setdefault(key, Conversation(setting.name, [])).messages.append(message)
    if not found:
        raise InputError(f"{path} holds no messages.")
    return list(found.values()) if plain is documents else _oldest_first(found.values())


def _oldest_first(conversations: Iterable[Conversation]) -> list[Conversation]:
    """Exports come newest first or in no order, and a fact is best heard before its ending."""

    def time(message: Mapping[str, Any]) -> datetime:
        return message["at"] or datetime.max.replace(tzinfo=UTC)

    ordered = (
        replace(one, messages=sorted(one.messages, key=time)) if one.name in LOOSE_NOTES else one
        for one in conversations
    )
    return sorted(ordered, key=lambda one: time(one.messages[0]))


def _documents(path: str, data: bytes) -> Iterator[tuple[str, object]]:
    """JSON Lines is a run of JSON documents, so one loop reads both, whatever the file's name."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            begun = f", in the entry that starts on line {line}" if error.lineno != line else ""
            raise InputError(
                f"{path}, line {error.lineno}, column {error.colno}: "
                f"not valid JSON ({error.msg.removesuffix(' at')}){begun}."
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{path}, line {line}: too deeply nested or too long.") from error
        is_whole_file = text.find("\n", start, end) >= 0 and line == 1
        yield path if is_whole_file else f"{path}, line {line}", value


def _walk(
    value: object, where: str, around: _Setting, noun: str = "item"
) -> Iterator[tuple[_Setting, dict[str, Any]]]:
    if isinstance(value, list):
        for number, item in enumerate(value, start=1):
            yield from _walk(item, f"{where}, {noun} {number}", replace(around, place=where))
        return
    if not isinstance(value, dict):
        raise InputError(
            f"{where}: expected a message with 'role' and 'content', or a conversation with "
            f"'messages', but found {json.dumps(value):.40}."
        )
    fields = {_key(key): item for key, item in value.items()}
    if inner := next((key for key in ("messages", "conversations") if key in fields), None):
        if not isinstance(fields[inner], list):
            raise InputError(f"{where}: {inner!r} must be a list.")
        yield from _walk(fields[inner], where, _setting(fields, where, around), inner[:-1])
        return
    setting = _setting(fields, where, around)
    untimed = {key: item for key, item in fields.items() if key not in _TIME_KEYS}
    for message in read_message(untimed, f"{where}: the message"):
        yield setting, {"role": message.role, "content": message.text, "at": setting.at}


def _key(key: str) -> str:
    """
    >>> _key("sessionId"), _key("Created At"), _key("ROLE")
    ('session_id', 'created_at', 'role')
    """
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key.strip()).lower()


def _given(fields: Mapping[str, object], keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if fields.get(key) not in (None, "")), None)


def _setting(fields: Mapping[str, object], where: str, around: _Setting) -> _Setting:
    if key := _given(fields, _NAME_KEYS):
        name = fields[key]
        if type(name) is int or (isinstance(name, float) and name.is_integer()):
            name = str(int(name))  # Spreadsheets and pandas write 7 as 7.0.
        around = replace(around, name=arguments.name(name, f"{where}: {key!r}"))
    if key := _given(fields, _TIME_KEYS):
        around = replace(around, at=read_date(fields[key], f"{where}: {key!r}"))
    return around


def read_date(value: object, what: str) -> datetime:
    """A time in any usual spelling that has one reading. Without a zone, it is UTC.

    >>> read_date("2022/10/03 (Mon) 01:36", "date").isoformat()
    '2022-10-03T01:36:00+00:00'
    """
    if isinstance(value, str) and _UNIX_TIME.fullmatch(value.strip()):
        value = float(value)
    if isinstance(value, str):
        return read_time(_spelled(value.strip(), what), what)
    if isinstance(value, int | float) and _LEAST_SECONDS <= value < _LEAST_MILLISECONDS * 100:
        return read_time(value / 1000 if value >= _LEAST_MILLISECONDS else value, what)
    raise _no_date(value, what)


def _no_date(value: object, what: str) -> InputError:
    return InputError(f"{what} is not a whole date, such as 2024-03-10 09:00: {value!r:.60}")


def _spelled(text: str, what: str) -> datetime:
    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:  # CST and IST each mean several zones.
            raise InputError(
                f"{what} names the time zone {name}. Give an offset such as -05:00: {text!r:.60}"
            )
        return offset or 0

    # dateutil reads "GMT+1" as POSIX does, with the sign reversed, and stumbles on brackets.
    plain = re.sub(r"\(.*?\)|(?:GMT|UTC)(?=[+-]\d)", " ", text)
    parse = partial(dates.parse, plain, default=_FILLER, tzinfos=zone)
    try:
        first, refilled = parse(), parse(default=_OTHER_FILLER)
        others = [] if _YEAR_FIRST.match(plain) else [parse(dayfirst=True)]
        others += [parse(yearfirst=True)] if _SHORT_ISO.match(plain) else []
        first.utcoffset()  # Raises if the offset is a day or more.
    except InputError:
        raise
    except (ValueError, ArithmeticError) as error:
        raise _no_date(text, what) from error
    if first.date() != refilled.date():
        raise _no_date(text, what)
    if other := next((other for other in others if other.date() != first.date()), None):
        raise InputError(
            f"{what} is ambiguous: {text!r:.60} may be {other:%d %B %Y} or {first:%d %B %Y}. "
            "Write it as year-month-day."
        )
    return first
