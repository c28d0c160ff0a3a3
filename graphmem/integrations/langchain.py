"""Middleware for LangChain's `create_agent`, and nodes for a LangGraph graph built by hand."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from graphmem import InputError
from graphmem.integrations._extras import extra
from graphmem.integrations._runs import FromContext, Integration
from graphmem.integrations._turns import Said

with extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, convert_to_messages
    from langchain_core.runnables import Runnable, RunnableLambda
    from langgraph.config import get_config
    from langgraph.constants import TAG_NOSTREAM
    from langgraph.runtime import Runtime, get_runtime

__all__ = ["GraphmemMiddleware", "GraphmemNodes"]

_Reply = TypeVar("_Reply", ModelResponse[Any], BaseMessage)


def _messages(state: object) -> list[BaseMessage]:
    found = (
        state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", None)
    )
    if found is None:
        raise InputError("The graph's state has no 'messages'.")
    return convert_to_messages(found)


def _read(messages: Sequence[BaseMessage]) -> Iterator[Said]:
    for message in messages:
        role = getattr(message, "role", message.type)
        if message.additional_kwargs.get("lc_source") == "summarization":
            continue  # It poses as the user's message, but a model wrote it.
        if role in ("human", "user", "HumanMessageChunk"):
            yield Said("user", message.text)
        elif isinstance(message, AIMessage) or role == "assistant":
            yield Said("call" if getattr(message, "tool_calls", ()) else "assistant", message.text)
        elif role == "tool":
            yield Said("tool")


def _history(state: object) -> list[Said]:
    return list(_read(_messages(state)))


def _drafted(reply: ModelResponse[Any] | BaseMessage) -> list[BaseMessage]:
    return reply.result if isinstance(reply, ModelResponse) else [reply]


def _draft(reply: ModelResponse[Any] | BaseMessage) -> list[object]:
    """What would be said and done, without the model's reasoning."""
    return [
        part
        for message in _drafted(reply)
        if isinstance(message, AIMessage)
        for part in (message.text, *({c["name"]: c["args"]} for c in message.tool_calls))
        if part
    ]


def _extended(system: SystemMessage | None, blocks: Sequence[str]) -> SystemMessage | None:
    """The memory comes last, so that the fixed part of the prompt can be cached."""
    if not (text := "\n\n".join(filter(None, blocks))):
        return system
    if system is None:
        return SystemMessage(text)
    own = system.content
    joined = f"{own}\n\n{text}" if isinstance(own, str) else [*own, {"type": "text", "text": text}]
    return system.model_copy(update={"content": joined})


def _prompt(messages: list[BaseMessage], blocks: Sequence[str]) -> list[BaseMessage]:
    """Some providers take only one system message."""
    own = messages[0] if messages and isinstance(messages[0], SystemMessage) else None
    system = _extended(own, blocks)
    return [system, *messages[own is not None :]] if system else messages


def _thread() -> object:
    return get_config().get("configurable", {}).get("thread_id")


class _LangChain(Integration):
    """A model call is a runnable that takes the blocks to add to its system prompt."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        *,
        consent: FromContext[Iterable[str] | str],
        revise: bool = False,
        **options: Any,
    ) -> None:
        """See docs/agents.md for the `options`, which include those of `Memory`."""
        super().__init__(store, consent=consent, **options)
        self._revise = revise

    def _answer(self, context: object, state: object, call: Runnable[list[str], _Reply]) -> _Reply:
        history = _history(state)
        block = self._recall(context, history)
        reply = self._first(call).invoke([block])
        if self._revise and (objection := self._objection(context, _draft(reply))):
            reply = call.invoke([block, objection])
        self._store_before_tools(context, history, reply)
        return reply

    async def _aanswer(
        self, context: object, state: object, call: Runnable[list[str], _Reply]
    ) -> _Reply:
        history = _history(state)
        block = await asyncio.to_thread(self._recall, context, history)
        reply = await self._first(call).ainvoke([block])
        if self._revise and (
            objection := await asyncio.to_thread(self._objection, context, _draft(reply))
        ):
            reply = await call.ainvoke([block, objection])
        await asyncio.to_thread(self._store_before_tools, context, history, reply)
        return reply

    def _first(self, call: Runnable[list[str], _Reply]) -> Runnable[list[str], _Reply]:
        """A draft that may be thrown away must not reach the user token by token."""
        return call.with_config(tags=[TAG_NOSTREAM]) if self._revise else call

    def _store_before_tools(self, context: object, history: list[Said], reply: _Reply) -> None:
        """A tool loop may fail, wait for an approval for good, or summarise the request away."""
        calls_tools = any(said.role == "call" for said in _read(_drafted(reply)))
        if calls_tools and history and history[-1].role == "user":
            self._store(context, history, _thread())


class GraphmemMiddleware(_LangChain, AgentMiddleware[Any, Any]):
    """Recalls before every model call of an agent, and stores the turn after it.

    With `revise=True` each answer or tool call is checked, and asked for once more if it alerts.
    """

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        def call(blocks: list[str]) -> ModelResponse[Any]:
            system = _extended(request.system_message, blocks)
            return handler(request.override(system_message=system))

        return self._answer(request.runtime.context, request.state, RunnableLambda(call))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        async def call(blocks: list[str]) -> ModelResponse[Any]:
            system = _extended(request.system_message, blocks)
            return await handler(request.override(system_message=system))

        return await self._aanswer(request.runtime.context, request.state, RunnableLambda(call))

    def after_agent(self, state: Any, runtime: Runtime[Any]) -> None:
        self._store(runtime.context, _history(state), _thread())

    async def aafter_agent(self, state: Any, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)


class GraphmemNodes(_LangChain):
    """Parts for a graph whose state has `messages`. Each works with `invoke` and `ainvoke`.

    No node only recalls, since whatever one node hands to the next is written to the checkpoints.
    """

    def model(
        self, model: Runnable[Any, Any], *, system_prompt: str | SystemMessage | None = None
    ) -> Runnable[Any, dict[str, Any]]:
        """A node that recalls, calls a chat model, and adds its reply to the messages."""
        own = SystemMessage(system_prompt) if isinstance(system_prompt, str) else system_prompt

        def call(state: object) -> Runnable[list[str], BaseMessage]:
            messages = [own, *_messages(state)] if own else _messages(state)
            prompt: Runnable[list[str], Any] = RunnableLambda(partial(_prompt, messages))
            return prompt | model

        def answer(state: object) -> dict[str, Any]:
            return {"messages": [self._answer(get_runtime().context, state, call(state))]}

        async def aanswer(state: object) -> dict[str, Any]:
            return {"messages": [await self._aanswer(get_runtime().context, state, call(state))]}

        return RunnableLambda(answer, aanswer, name="model")

    @property
    def prompt(self) -> Runnable[Any, list[BaseMessage]]:
        """For a node of your own: from the state to its messages, with the memory added."""

        def prompt(state: object) -> list[BaseMessage]:
            return _prompt(_messages(state), [self._recall(get_runtime().context, _history(state))])

        return RunnableLambda(prompt)

    @property
    def store(self) -> Runnable[Any, dict[str, Any]]:
        """A node that stores the turn. Put it last."""

        def store(state: object) -> dict[str, Any]:
            self._store(get_runtime().context, _history(state), _thread())
            return {}

        return RunnableLambda(store)
