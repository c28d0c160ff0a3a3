"""The output of mem0's `get_all`: notes that a model wrote about the user."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from graphmem.errors import InputError
from graphmem.importing.exports import MEM0, Entry
from graphmem.importing.exports.person import in_first_person
from graphmem.importing.exports.shapes import checked

_NAMING = re.compile(r"(?i:(?:(?:the )?user['’]s )?name is) ([^\W\d_][\w-]*)((?: [A-Z][\w-]*)*)")
_USERS_SHOWN = 10


class _Note(BaseModel, coerce_numbers_to_str=True):
    memory: str
    user_id: str | None = None
    role: str | None = None
    attributed_to: str | None = None
    created_at: str | None = None
    updated_at: str | None = None


def _owner(notes: Sequence[_Note], wanted: str | None) -> str | None:
    users = sorted({note.user_id for note in notes if note.user_id})
    if wanted in users or (wanted is None and len(users) < 2):
        return wanted or next(iter(users), None)
    shown = ", ".join(f"{user!r:.40}" for user in users[:_USERS_SHOWN]) or "no user"
    rest = " and others" if len(users) > _USERS_SHOWN else ""
    raise InputError(f"These memories are of {shown}{rest}. Choose one with --from-user ID.")


def read(entries: Sequence[Entry], user: str | None) -> list[Entry]:
    every = [(where, checked(_Note, value, where, "mem0")) for where, value in entries]
    owner = _owner([note for _, note in every], user)
    own = [(where, note) for where, note in every if (note.user_id or None) == owner]
    namings = filter(None, (_NAMING.match(note.memory) for _, note in own))
    names = {name for naming in namings for name in (naming[1], naming[1] + naming[2])}
    if owner and len(owner) > 2:  # An id such as "a" or "me" is a word of its own.
        names |= {owner, owner.capitalize()}
    found: list[Entry] = []
    for where, note in own:
        is_users = "assistant" not in (note.role, note.attributed_to)
        message = {
            "conversation": MEM0,
            "role": "user" if is_users else "assistant",
            "content": in_first_person(note.memory, names) if is_users else note.memory,
            "at": note.updated_at or note.created_at,
        }
        found.append((where, message))
    return found
