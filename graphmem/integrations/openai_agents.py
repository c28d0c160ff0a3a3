"""Hooks and a model input filter for the OpenAI Agents SDK."""

import asyncio
import dataclasses
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from graphmem.integrations._extras import extra
from graphmem.integrations._runs import Integration
from graphmem.integrations._turns import Said

with extra("openai-agents"):
    from agents import Agent, ModelResponse, RunContextWrapper, RunHooks
    from agents.run import CallModelData, ModelInputData
    from pydantic import BaseModel

__all__ = ["GraphmemHooks"]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if "text" in part)


def _read(items: Iterable[Any]) -> Iterator[Said]:
    for item in items:
        role, kind = item.get("role"), item.get("type") or ""
        if role in ("user", "assistant"):
            yield Said(role, _text(item.get("content")))
        elif kind.endswith("_call_output"):
            yield Said("tool")
        elif kind.endswith("_call"):
            yield Said("call")


def _answer(output: object) -> str:
    if isinstance(output, BaseModel):
        return output.model_dump_json()
    if dataclasses.is_dataclass(output) and not isinstance(output, type):
        output = dataclasses.asdict(output)
    if output is None or isinstance(output, str):
        return output or ""
    return json.dumps(output, ensure_ascii=False, default=str)


class GraphmemHooks(Integration, RunHooks[Any]):
    """Pass it as `hooks`, which store the turn, and its `recall` as `call_model_input_filter`."""

    @cached_property
    def _callers(self) -> WeakValueDictionary[str, RunContextWrapper[Any]]:
        """The run that made each tool call, for as long as that run lives."""
        return WeakValueDictionary()

    @cached_property
    def _stored_early(self) -> WeakSet[RunContextWrapper[Any]]:
        return WeakSet()

    async def recall(self, data: CallModelData[Any]) -> ModelInputData:
        """Adds the memory to the instructions, which no session keeps."""
        given = data.model_data
        block = await asyncio.to_thread(self._recall, data.context, self._history(data))
        instructions = "\n\n".join(filter(None, [given.instructions, block]))
        return ModelInputData(input=given.input, instructions=instructions or None)

    def _history(self, data: CallModelData[Any]) -> list[Said]:
        """When OpenAI keeps the conversation, a call in a tool loop is sent only the results."""
        items: list[Any] = data.model_data.input
        if not any(item.get("role") == "user" for item in items):
            for item in items:
                run = self._callers.get(item.get("call_id", ""))
                if run and run.context is data.context:
                    return list(_read(run.turn_input))
        return list(_read(items))

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        """Stores the request before the first tool or handoff, which may fail or rewrite it."""
        calls = [id for item in response.output if (id := getattr(item, "call_id", None))]
        self._callers.update(dict.fromkeys(calls, context))
        if calls and context not in self._stored_early:
            self._stored_early.add(context)
            await asyncio.to_thread(self._store, context.context, list(_read(context.turn_input)))

    async def on_agent_end(
        self, context: RunContextWrapper[Any], agent: Any, output: object
    ) -> None:
        history = list(_read(context.turn_input))
        if not any(said.role == "user" for said in history):
            history = []  # A handoff has put its own summary in the place of the conversation.
        answer = Said("assistant", _answer(output))
        await asyncio.to_thread(self._store, context.context, [*history, answer])
