"""The export format. It is a promise, so it is written out apart from the store's records."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
)

from graphmem.errors import InputError
from graphmem.language.messages import clean, read_time
from graphmem.state import arguments

FORMAT, VERSION = "graphmem", 1

Text = Annotated[str, AfterValidator(lambda text: clean(text, "A text"))]
Name = Annotated[str, AfterValidator(lambda text: arguments.name(text, "A name"))]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Time = Annotated[AwareDatetime, AfterValidator(lambda time: read_time(time, "A time"))]


def _is_id(text: str) -> str:
    if not (text.isascii() and text.replace("_", "").isalnum() and len(text) <= 64):
        raise ValueError("not an id")
    return text


Id = Annotated[str, AfterValidator(_is_id)]


class _Entry(BaseModel):
    model_config = ConfigDict(from_attributes=True, hide_input_in_errors=True)


class Message(_Entry):
    id: Id
    conversation: Name | None
    role: Literal["user", "assistant", "tool"]
    text: Text
    at: Time
    stored_at: Time
    fingerprint: Id | Literal[""]
    withheld: list[Id]
    metadata: dict[str, JsonValue]


class _Claim(_Entry):
    id: Id
    circle: Literal["self", "household", "other"]
    role: Text
    name: Text
    relation: Id | Literal["*"]
    concept: Text
    term: Text
    names: list[Text]
    stated_at: Time


class Bridge(_Entry):
    hazard: Text
    reason: Text


class Fact(_Claim):
    text: Text
    count: Count
    lasting: bool
    replaces: bool
    pinned: bool
    doubted: bool
    status: Literal["current", "superseded", "merged", "expired", "ended"]
    category: Id | Literal[""]
    origin: Literal["rules", "llm", "stated"]
    metadata: dict[str, JsonValue]
    bridges: list[Bridge]
    created_at: Time
    valid_from: Time
    valid_until: Time | None
    due: Time | None
    lapses: Time | None
    born: Time | None
    ended_by: Id | None


class Ending(_Claim):
    # "He has outgrown it" is kept even when nobody that the user has named fits "he".
    circle: Literal["self", "household", "other", "stranger"]  # type: ignore[assignment]
    message: Id | Literal[""]
    total: bool
    denial: bool
    at: Time


class Source(_Entry):
    fact: Id
    message: Id
    text: Text
    at: Time
    conversation: Name | None


class Use(_Entry):
    fact: Id
    count: Count
    last: Time


class Version(_Entry):
    fact: Id
    id: Id
    text: Text
    at: Time
    kept_until: Time


class Tombstone(_Entry):
    fingerprint: Id
    strict_until: Time


class Event(_Entry):
    id: Id
    at: Time
    actor: Text
    action: Id
    targets: list[Id]
    detail: dict[Id, bool | int | Id | list[Id] | None]


class Archive(_Entry):
    format: str = FORMAT
    version: int = VERSION
    scope: dict[str, str]
    consent: dict[str, bool]
    facts: list[Fact]
    sources: list[Source]
    endings: list[Ending]
    messages: list[Message]
    versions: list[Version]
    uses: list[Use]
    dismissed: list[Id]
    tombstones: list[Tombstone]
    log: list[Event]


def read_archive(data: Any) -> Archive:
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise InputError("This is not a graphmem export: pass the data that export() gave.")
    if type(version := data.get("version")) is not int or version < 1:
        raise InputError(f"The export is damaged at version: {version!r:.20} is no version.")
    if version > VERSION:
        raise InputError(
            f"This export has version {version!r:.20}, and this graphmem reads up to {VERSION}. "
            "Upgrade graphmem."
        )
    try:
        return Archive.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"The export is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}."
        ) from None
