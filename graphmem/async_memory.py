"""`Memory` for an event loop."""

import asyncio
import contextvars
import inspect
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent import futures
from functools import cache, partial, wraps
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar, overload

from graphmem.errors import StoreError
from graphmem.memory import Memory

_P = ParamSpec("_P")
_Result = TypeVar("_Result")


@cache
def _workers(process: int) -> futures.ThreadPoolExecutor:
    """Not the loop's own pool: calls that wait for the model to load would hold up its DNS lookups.

    There is one for each process, since threads do not survive a fork.
    """
    return futures.ThreadPoolExecutor(thread_name_prefix="graphmem")


def _submit(work: Callable[[], _Result]) -> futures.Future[_Result]:
    return _workers(os.getpid()).submit(contextvars.copy_context().run, work)


def _verb(
    method: Callable[Concatenate[Memory, _P], _Result],
) -> Callable[Concatenate["AsyncMemory", _P], Coroutine[Any, Any, _Result]]:
    @wraps(method, assigned=("__name__", "__doc__", "__annotations__"))
    async def verb(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> _Result:
        return await self._run(lambda memory: method(memory, *args, **kwargs))

    verb.__qualname__ = f"AsyncMemory.{method.__name__}"
    return verb


def _with_arguments_of(
    model: Callable[Concatenate[Memory, _P], None],
) -> Callable[[Callable[..., None]], Callable[Concatenate["AsyncMemory", _P], None]]:
    return wraps(model, assigned=("__annotations__",))


class AsyncMemory:
    """`Memory`, with the same arguments and verbs. All its work is done in other threads.

    The store opens on `async with`, or else on the first call, which is also when a bad argument
    is reported. A call that is cancelled after it has begun still runs to its end.
    """

    @_with_arguments_of(Memory.__init__)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        inspect.signature(Memory).bind(*args, **kwargs)
        self._open = partial(Memory, *args, **kwargs)
        self._memory: Memory | None = None
        self._opening = threading.Lock()  # Only ever taken in a worker.
        self._running: set[futures.Future[Any]] = set()
        self._is_closed = False

    def _opened(self) -> Memory:
        with self._opening:
            self._memory = self._memory or self._open()
            return self._memory

    async def _run(self, call: Callable[[Memory], _Result]) -> _Result:
        if self._is_closed:
            raise StoreError("This AsyncMemory is closed. Open a new one.")
        future = _submit(lambda: call(self._opened()))
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return await asyncio.wrap_future(future)

    add = _verb(Memory.add)
    remember = _verb(Memory.remember)
    recall = _verb(Memory.recall)
    check = _verb(Memory.check)
    search = _verb(Memory.search)
    facts = _verb(Memory.facts)
    edit = _verb(Memory.edit)
    pin = _verb(Memory.pin)
    unpin = _verb(Memory.unpin)
    confirm = _verb(Memory.confirm)
    end = _verb(Memory.end)
    dismiss = _verb(Memory.dismiss)
    undo = _verb(Memory.undo)
    delete = _verb(Memory.delete)
    delete_conversation = _verb(Memory.delete_conversation)
    redact = _verb(Memory.redact)
    reset = _verb(Memory.reset)
    grant = _verb(Memory.grant)
    withdraw = _verb(Memory.withdraw)
    pause = _verb(Memory.pause)
    resume = _verb(Memory.resume)
    restore = _verb(Memory.restore)
    sleep = _verb(Memory.sleep)
    log = _verb(Memory.log)
    history = _verb(Memory.history)
    why = _verb(Memory.why)
    cypher = _verb(Memory.cypher)
    graph = _verb(Memory.graph)

    # A ParamSpec keeps only the first of several overloads, so these are spelled out.
    @overload
    async def export(self, format: Literal["json"] = "json") -> dict[str, Any]: ...
    @overload
    async def export(self, format: Literal["markdown"]) -> str: ...
    async def export(self, format: Any = "json") -> Any:
        """All that the user has in this space: JSON-ready data, or a Markdown page."""
        return await self._run(lambda memory: memory.export(format))

    async def close(self) -> None:
        """Waits for the calls that have begun. After the last close, the file can be copied."""
        self._is_closed = True
        running = self._running.copy()

        def close() -> None:
            futures.wait(running)
            if self._memory:
                self._memory.close()

        await asyncio.shield(asyncio.wrap_future(_submit(close)))

    async def __aenter__(self) -> Self:
        try:
            await self._run(lambda _: None)
        except asyncio.CancelledError:  # No `__aexit__` follows, and the store may still open.
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
