"""A back end for Anthropic's memory tool, whose files live in one scope of a store."""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from graphmem import GraphmemError, InputError, Memory, NotFoundError
from graphmem.integrations._extras import extra
from graphmem.integrations._files import ROOT, Files, resolve

with extra("anthropic"):
    from anthropic.lib.tools import (
        BetaAbstractMemoryTool,
        BetaAsyncAbstractMemoryTool,
        BetaFunctionToolResultType,
        ToolError,
    )
    from anthropic.types import beta
    from pydantic import TypeAdapter, ValidationError

__all__ = ["AsyncGraphmemMemoryTool", "GraphmemMemoryTool"]

_COMMANDS: TypeAdapter[beta.BetaMemoryTool20250818Command] = TypeAdapter(
    beta.BetaMemoryTool20250818Command
)
_LISTED_LEVELS = 2
_LINES_AROUND = 2


def _checked(given: object) -> beta.BetaMemoryTool20250818Command:
    """The SDK passes on whatever the model sent."""
    try:
        return _COMMANDS.validate_python(given)
    except ValidationError as error:
        faults = error.errors()
        wrong = {fault["loc"][0] for fault in faults if fault["loc"][1:] == ("command",)}
        own = [f"{f['loc'][-1]}: {f['msg']}" for f in faults if f["loc"][0] not in wrong]
        commands = "command: use view, create, str_replace, insert, delete or rename"
        raise ToolError(f"Invalid input. {'; '.join(own) or commands}.") from error


def _numbered(text: str, first: int = 1, last: int | None = None) -> str:
    lines = enumerate(text.split("\n")[first - 1 : last], start=first)
    return "\n".join(f"{number:>6}\t{line}" for number, line in lines)


def _listing(directory: str, files: dict[str, str]) -> str:
    sizes = {directory: 0}
    for path, text in files.items():
        parts, size = path.removeprefix(f"{directory}/").split("/"), len(text.encode())
        sizes[directory] += size
        for depth in range(1, min(len(parts), _LISTED_LEVELS) + 1):
            entry = "/".join([directory, *parts[:depth]]) + "/" * (depth < len(parts))
            sizes[entry] = sizes.get(entry, 0) + size
    lines = (f"{size}B\t{path}" for path, size in sorted(sizes.items()))
    heading = f"Files and directories up to {_LISTED_LEVELS} levels deep in {directory}:"
    return "\n".join([heading, *lines])


def _existing(files: Files, path: str) -> dict[str, str]:
    if path == ROOT:
        raise InputError(f"{ROOT} itself cannot be deleted or renamed.")
    if not (found := files.under(path)):
        raise NotFoundError(f"The path {path} does not exist.")
    return found


def _report(files: Files, result: str) -> str:
    return "\n".join([result, *files.notes])


class GraphmemMemoryTool(BetaAbstractMemoryTool):
    """Pass it among the `tools` of the SDK's tool runner. `options` are those of `Memory`."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        *,
        user: str,
        consent: Iterable[str] | str,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
        **options: Any,
    ) -> None:
        super().__init__(cache_control=cache_control)
        consent = list(consent) if isinstance(consent, Iterator) else consent
        self._memory = Memory(store, user=user, consent=consent, **options)
        reading = {key: options[key] for key in ("packs", "embedder", "clock") if key in options}
        self._scratch = partial(Memory, ":memory:", user=user, consent=consent, **reading)
        self._one_at_a_time = threading.Lock()

    @contextmanager
    def _files(self) -> Iterator[Files]:
        try:
            with self._one_at_a_time:
                yield Files(self._memory, self._scratch)
        except GraphmemError as error:
            raise ToolError(str(error)) from error

    def call(self, input: object) -> BetaFunctionToolResultType:
        return self.execute(_checked(input))

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        with self._files() as files:
            found = files.under(path := resolve(command.path))
            if path == ROOT or (found and path not in found):
                return _listing(path, found)
            text = files.read(path)
        count = text.count("\n") + 1
        match command.view_range or [1, -1]:
            case [first, last] if first <= count and (last == -1 or max(first, 1) <= last):
                shown = _numbered(text, max(first, 1), None if last == -1 else last)
                return f"The content of {path}, with line numbers:\n{shown}"
        raise ToolError(f"view_range must be [first, last], within the file's {count} lines.")

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        with self._files() as files:
            files.expect_free(path := resolve(command.path))
            files.replace(path, {path: command.file_text})
            return _report(files, f"Created {path}.")

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        with self._files() as files:
            text = files.read(path := resolve(command.path))
            if (count := text.count(command.old_str)) != 1:
                raise InputError(
                    f"Nothing was replaced: old_str must appear exactly once in {path}, "
                    f"and appears {count} times."
                )
            files.replace(path, {path: text.replace(command.old_str, command.new_str)})
            first = text.count("\n", 0, text.index(command.old_str)) + 1
            last = first + command.new_str.count("\n")
            shown = _numbered(files.read(path), max(first - _LINES_AROUND, 1), last + _LINES_AROUND)
            return _report(files, f"Edited {path}. It now reads:\n{shown}")

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        with self._files() as files:
            text = files.read(path := resolve(command.path))
            lines = text.removesuffix("\n").split("\n") if text else []
            if not 0 <= command.insert_line <= len(lines):
                raise InputError(f"insert_line must be from 0 to {len(lines)}.")
            lines.insert(command.insert_line, command.insert_text.removesuffix("\n"))
            files.replace(path, {path: "\n".join([*lines, ""])})
            return _report(files, f"Edited {path}.")

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        with self._files() as files:
            _existing(files, path := resolve(command.path))
            files.replace(path, {})
            return _report(files, f"Deleted {path}.")

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        with self._files() as files:
            old, new = resolve(command.old_path), resolve(command.new_path)
            moved = _existing(files, old)
            files.expect_free(new)
            if new.startswith(f"{old}/"):
                raise InputError(f"{old} cannot be moved into itself.")
            files.replace(old, {new + path.removeprefix(old): text for path, text in moved.items()})
            return _report(files, f"Renamed {old} to {new}.")

    def clear_all_memory(self) -> str:
        """Erases every file. The scope's conversations and facts stay."""
        with self._files() as files:
            files.replace(ROOT, {})
            return _report(files, "Deleted every file.")

    def close(self) -> None:
        """Lets go of the store, so that its file can be copied."""
        with self._one_at_a_time:
            self._memory.close()


class AsyncGraphmemMemoryTool(BetaAsyncAbstractMemoryTool):
    """The same tool for `AsyncAnthropic`. It opens the store on first use, in another thread."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        *,
        user: str,
        consent: Iterable[str] | str,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
        **options: Any,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._open = partial(GraphmemMemoryTool, store, user=user, consent=consent, **options)
        self._tool: GraphmemMemoryTool | None = None
        self._opening = threading.Lock()

    def _opened(self) -> GraphmemMemoryTool:
        with self._opening:
            self._tool = self._tool or self._open()
            return self._tool

    async def call(self, input: object) -> BetaFunctionToolResultType:
        return await self.execute(_checked(input))

    async def _run(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        return await asyncio.to_thread(lambda: self._opened().execute(command))

    view = create = str_replace = insert = delete = rename = _run

    async def clear_all_memory(self) -> str:
        """Erases every file. The scope's conversations and facts stay."""
        return await asyncio.to_thread(lambda: self._opened().clear_all_memory())

    async def close(self) -> None:
        """Lets go of the store, so that its file can be copied."""
        if self._tool:
            await asyncio.to_thread(self._tool.close)
