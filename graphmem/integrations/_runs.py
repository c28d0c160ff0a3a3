"""What every framework's hooks do in a run: find the user's memory, recall, check and store."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, TypeVar
from uuid import UUID

from graphmem import InputError, Memory, ModelError, StoreError
from graphmem.integrations import _notes
from graphmem.integrations._turns import Said, as_messages, latest_turn

_Value = TypeVar("_Value")
FromContext: TypeAlias = _Value | Callable[[Any], _Value]

_PER_RUN = ("user", "tenant", "project", "shared", "mounts", "consent", "incognito")
_log = logging.getLogger("graphmem")


def _field(context: object, *names: str) -> Any:
    values = (
        context.get(name) if isinstance(context, Mapping) else getattr(context, name, None)
        for name in names
    )
    return next((value for value in values if value is not None), None)


def _user_in(context: object) -> Any:
    if (user := _field(context, "user_id", "user")) is None:
        raise InputError(
            "The run's context has no user_id. Pass context={'user_id': ...} with the run, "
            "or give user= a name or a function of the context."
        )
    return str(user) if type(user) in (int, UUID) else user


class Integration:
    """Serves any number of users and runs at once. Its steps block, so await them in a thread."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        *,
        consent: FromContext[Iterable[str] | str],
        user: FromContext[str] = _user_in,
        conversation: FromContext[str | None] = None,
        budget: int = 1000,
        on_error: Literal["raise", "continue"] = "raise",
        **options: Any,
    ) -> None:
        """`options` are those of `Memory`. See docs/agents.md for every argument."""
        if store == ":memory:":
            raise InputError("A ':memory:' store lasts for one handle only. Give a file.")
        if on_error not in ("raise", "continue"):
            raise InputError(f"on_error must be 'raise' or 'continue', not {on_error!r:.40}.")
        if type(budget) is not int or budget < 0:
            raise InputError(f"budget must be a whole number of 0 or more, not {budget!r:.40}.")
        given = {"user": user, "consent": consent, **options}
        self._per_run = {k: v for k, v in given.items() if k in _PER_RUN and callable(v)}
        self._fixed: dict[str, Any] = {
            key: list(value) if isinstance(value, Iterator) else value
            for key, value in given.items()
            if key not in self._per_run
        }
        self._location, self._conversation = store, conversation
        self._budget, self._on_error = budget, on_error
        # It reports a bad argument now, and keeps the connections and caches between runs.
        anchor: dict[str, Any] = {"user": "nobody", **self._fixed}
        self._anchor = Memory(store, **anchor)

    def close(self) -> None:
        """Lets go of the store, so that its file can be copied."""
        self._anchor.close()

    def _open(self, context: object) -> Memory:
        found = {key: find(context) for key, find in self._per_run.items()}
        return Memory(self._location, **self._fixed, **found)

    @contextmanager
    def _guarded(self, loss: str) -> Iterator[None]:
        """A mistake in the calling code, such as a missing user, is always raised."""
        try:
            yield
        except (StoreError, ModelError) as error:
            if self._on_error == "raise":
                raise
            _log.error("%s: %s", loss, error)

    def _recall(self, context: object, history: Sequence[Said]) -> str:
        """In a tool loop too, the request is the user's last message."""
        with self._guarded("The model is called without memory"), self._open(context) as memory:
            return memory.recall(as_messages(history), budget=self._budget).text
        return _notes.UNREACHABLE

    def _objection(self, context: object, draft: object) -> str:
        """A request to revise the draft, or nothing if it raises no alert."""
        alerts = []
        with self._guarded("A draft goes unchecked"), self._open(context) as memory:
            alerts = memory.check(draft).alerts
        return _notes.revision(draft, alerts) if alerts else ""

    def _store(self, context: object, history: Sequence[Said], thread: object = None) -> None:
        given = self._conversation
        name: object = given(context) if callable(given) else given
        name = _field(context, "conversation_id") or thread if name is None else name
        with self._guarded("A turn was not stored"), self._open(context) as memory:
            messages = as_messages(latest_turn(history))
            memory.add(messages, conversation=None if name is None else str(name))
