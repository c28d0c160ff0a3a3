"""Checks the arguments that name scopes, categories and amounts."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import TypeVar

from graphmem.errors import AccessError, InputError
from graphmem.riskmap.tables import suggestion
from graphmem.riskmap.types import CATEGORIES
from graphmem.store.scope import SpaceKey

_Function = TypeVar("_Function")

MAX_NAME = 256
HALF_LIVES = {"episode": timedelta(hours=72), "lasting": timedelta(days=30)}


def name(value: object, what: str) -> str:
    """Names are compared exactly: "Ana" and "ana" are two users."""
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{what} must be text that is not empty, not {value!r:.40}.")
    if len(value) > MAX_NAME:
        raise InputError(f"{what} has {len(value):,} characters; the limit is {MAX_NAME}.")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in value):
        raise InputError(f"{what} holds a NUL or a lone surrogate: {value!r:.40}.")
    return value


def whole_number(value: object, what: str, least: int = 0) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise InputError(f"{what} must be a whole number of {least} or more, not {value!r:.40}.")
    return value


def categories(value: object) -> frozenset[str]:
    listed = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    found = {str(category).strip().lower() for category in listed}
    for unknown in sorted(found - {*CATEGORIES, "all"}):
        hint = suggestion(unknown, CATEGORIES) or f" Use 'all', or any of: {', '.join(CATEGORIES)}."
        raise InputError(f"{unknown!r:.40} is not a category of consent.{hint}")
    return frozenset(CATEGORIES if "all" in found else found)


def half_lives(given: object) -> dict[str, timedelta]:
    given = {} if given is None else given
    if not isinstance(given, Mapping) or not all(
        key in HALF_LIVES and isinstance(value, timedelta) and value > timedelta(0)
        for key, value in given.items()
    ):
        raise InputError("half_lives must map 'episode' or 'lasting' to a positive timedelta.")
    return {**HALF_LIVES, **given}


def home(tenant: str, user: str, project: object, shared: object) -> SpaceKey:
    """The one space that a handle writes to."""
    if project is not None and shared is not None:
        raise InputError("A handle writes to one space: give project or shared, not both.")
    if shared is not None:
        return SpaceKey(tenant, "shared", "", name(shared, "shared"))
    if project is not None:
        return SpaceKey(tenant, "project", user, name(project, "project"))
    return SpaceKey(tenant, "personal", user)


def mounts(given: object, user: str, own: SpaceKey) -> dict[SpaceKey, bool]:
    """Each space that the handle sees, its own first, and whether it may change it."""
    if not isinstance(given, Mapping | None):
        raise InputError(
            "mounts must be a mapping such as {'personal': 'ro', 'shared:team': 'rw'}."
        )
    found = {own: True}
    for label, mode in (given or {}).items():
        kind, _, rest = str(label).partition(":")
        if label != "personal" and not (kind in ("project", "shared") and rest):
            raise InputError(
                f"Cannot mount {label!r:.60}: use personal, project:NAME or shared:NAME."
            )
        if mode not in ("ro", "rw"):
            raise InputError(f"Mount {label!r:.60} as 'ro' or 'rw', not {mode!r:.40}.")
        key = home(own.tenant, user, *(rest if kind == k else None for k in ("project", "shared")))
        if own.kind == "shared" and key.kind != "shared":
            raise AccessError(
                f"A handle that writes to a shared space may not mount {label!r}: "
                "what it recalled there could be repeated to the other members."
            )
        found.setdefault(key, mode == "rw")
    return found


def function(value: _Function, what: str) -> _Function:
    if not callable(value):
        raise InputError(f"{what} must be a function, not {type(value).__name__}.")
    return value
