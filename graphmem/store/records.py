"""Rows as typed values."""

import secrets
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any


def new_id(prefix: str) -> str:
    """Random, so that an id says nothing of its content. The prefix says what it names."""
    return f"{prefix}_{secrets.token_hex(8)}"


def as_row(record: Any) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record)}


@dataclass(frozen=True, slots=True)
class Head:
    revision: str
    epoch: str
    embedder: str


@dataclass(frozen=True, slots=True)
class MessageRecord:
    id: str
    position: int
    author: str
    conversation: str | None
    role: str
    text: str
    at: datetime
    stored_at: datetime
    fingerprint: str
    receipt: str
    withheld: list[str]  # The categories of the sentences that wait for consent.
    metadata: dict[str, Any]


@dataclass(frozen=True, slots=True)
class PassageRecord:
    message: str
    number: int
    position: int
    start: int
    end: int
    terms: str
    vector: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """Whose, how and what: the part that a fact shares with an ending."""

    circle: str = "self"
    role: str = ""
    name: str = ""
    relation: str
    concept: str = ""
    term: str = ""  # The words for the thing, which stand in where the map has no concept.
    names: list[str] = field(default_factory=list)  # What a pet or child is called.


@dataclass(frozen=True, slots=True, kw_only=True)
class FactRecord(Claim):
    id: str
    author: str
    text: str
    count: int = 1
    lasting: bool = True
    replaces: bool = False  # Said as a change: "I switched to", "I'm a teacher now".
    pinned: bool = False
    doubted: bool = False
    status: str = "current"
    category: str = ""
    origin: str = "rules"
    metadata: dict[str, Any] = field(default_factory=dict)
    bridges: list[dict[str, Any]] = field(default_factory=list)  # Hazards that the LLM proposed.
    vector: bytes = b""
    created_at: datetime
    stated_at: datetime
    valid_from: datetime
    valid_until: datetime | None = None
    due: datetime | None = None  # When it is expected to end.
    lapses: datetime | None = None  # When it is certainly over.
    born: datetime | None = None
    ended_by: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class EndingRecord(Claim):
    """Kept, so that a fact which arrives later but was stated earlier still ends."""

    id: str
    author: str
    message: str
    total: bool  # Said of all of a kind: "no pets now".
    denial: bool  # It was never true, so no risk lingers.
    at: datetime
    stated_at: datetime


@dataclass(frozen=True, slots=True)
class SourceRecord:
    fact: str
    message: str
    text: str
    at: datetime
    conversation: str | None
