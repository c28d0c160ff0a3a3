"""What differs between databases. Each has a file of its own, and no other knows which it is."""

import json
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Connection

from graphmem.errors import StoreError
from graphmem.model import Remnant
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space

LOCK_WAIT_MS = 120_000  # A writer waits this long for another, such as a bulk import.

_EMPTY: dict[str | bytes, type] = {"[]": list, "{}": dict, b"[]": list, b"{}": dict}


def _read_json(text: str | bytes) -> Any:
    """Nearly every row has an empty list or two, and a large space has 50,000 rows to load."""
    return empty() if (empty := _EMPTY.get(text)) else json.loads(text)


ENGINE_OPTIONS: dict[str, Any] = {
    "json_deserializer": _read_json,
    "hide_parameters": True,  # Or users' words would reach tracebacks and logs.
}


class DisconnectedError(StoreError):
    """A connection that had worked is gone. A new one may well work."""


class Backend(ABC):
    name: str  # For messages, so it holds no password.
    remnants: tuple[Remnant, ...] = ()  # What every erasure leaves in this kind of database.

    def is_missing(self) -> bool:
        """Whether the store was removed, so that open connections lead nowhere."""
        return False

    @abstractmethod
    def open(self, *, create: bool) -> None:
        """Makes the store current, or refuses it. Also called again after `rest`."""

    @abstractmethod
    def connect(self, *, write: bool = False) -> AbstractContextManager[Connection]:
        """Each statement commits by itself until one is begun. Failures become `StoreError`.

        A thread that holds a connection for writing can always get one for reading.
        """

    @abstractmethod
    def begin_read(self, connection: Connection) -> None:
        """Every statement that follows sees the same state."""

    @abstractmethod
    def begin_write(self, connection: Connection, key: SpaceKey, *, durable: bool) -> None:
        """Waits until no other writer, in any process, has the space."""

    def note_erasure(self, space: Space) -> None:  # noqa: B027
        """Called before a transaction that erased something commits."""

    def scrub(self, *, in_passing: bool) -> bool:
        """Clears erased words out of the files, as far as it can. False if it must try again."""
        return True

    @abstractmethod
    def problems(self) -> list[str]:
        """What is wrong with the database itself, whatever its rows say."""

    def rest(self) -> None:  # noqa: B027
        """The last handle has been closed."""

    @abstractmethod
    def disconnect(self, *, inherited: bool = False) -> None:
        """Closes idle connections, or in a forked child forgets those of its parent."""
