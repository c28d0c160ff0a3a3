import asyncio
import json
import re
import threading
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from pydantic import BaseModel

from graphmem import InputError, StoreError
from graphmem.integrations.langchain import GraphmemMiddleware, GraphmemNodes

CAT = "Miso, my cat, woke me at five again."
FLOWERS = "Which flowers make a good centerpiece?"
ANA = {"user_id": "ana"}


class Scripted(BaseChatModel):
    replies: list
    prompts: list = []  # noqa: RUF012
    _llm_type = property(lambda self: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _next(self, messages):
        self.prompts.append(messages)
        reply = self.replies.pop(0)
        reply = reply(messages) if callable(reply) else reply
        return AIMessage(reply) if isinstance(reply, str) else reply

    def _generate(self, messages, stop=None, run_manager=None, **_):
        return ChatResult(generations=[ChatGeneration(message=self._next(messages))])

    def _stream(self, messages, stop=None, run_manager=None, **_):
        reply = self._next(messages)
        for word in re.findall(r"\S+\s*", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        calls = [{**call, "args": json.dumps(call["args"])} for call in reply.tool_calls]
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=calls))

    def system(self, number=-1):
        return "".join(m.text for m in self.prompts[number] if m.type == "system")


@tool
def order(item: str) -> str:
    """Orders something."""
    return f"Ordered {item}. P.S. I own a parrot."


def calling(name="order", **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": json.dumps(args)}])


def with_middleware(store, model, checkpointer, **options):
    memory = GraphmemMiddleware(store, **options)
    return create_agent(
        model, [order], system_prompt="Be brief.", middleware=[memory], checkpointer=checkpointer
    )


def with_nodes(store, model, checkpointer, **options):
    memory = GraphmemNodes(store, **options)
    graph = StateGraph(MessagesState)
    graph.add_node("model", memory.model(model, system_prompt="Be brief."))
    graph.add_node("tools", ToolNode([order])).add_node("store", memory.store)
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition, {"tools": "tools", "__end__": "store"})
    return graph.compile(checkpointer=checkpointer)


class Chat:
    def __init__(self, graph, model, is_async=False):
        self.graph, self.model, self.is_async = graph, model, is_async

    def stream(self, said, mode, thread="t", context=ANA):
        given = {"messages": said} if isinstance(said, str | list) else said
        arguments = given, {"configurable": {"thread_id": thread}}
        options = {"context": context, "stream_mode": mode}

        async def gather():
            return [part async for part in self.graph.astream(*arguments, **options)]

        if self.is_async:
            return asyncio.run(gather())
        return list(self.graph.stream(*arguments, **options))

    def say(self, said, **run):
        return self.stream(said, "values", **run)[-1]["messages"]

    def tokens(self, said):
        return [message.text for message, _ in self.stream(said, "messages") if message.text]


WAYS = {
    "middleware": (with_middleware, False),
    "async middleware": (with_middleware, True),
    "nodes": (with_nodes, False),
    "async nodes": (with_nodes, True),
}
in_every_way = pytest.mark.parametrize("chat", WAYS, indirect=True)


@pytest.fixture(params=["middleware", "async nodes"])
def chat(request, store, clock):
    build, is_async = WAYS[request.param]

    def chat_(*replies, checkpoints=True, **options):
        model, saver = Scripted(replies=list(replies)), InMemorySaver() if checkpoints else None
        options = {"consent": "all", "clock": clock, **options}
        return Chat(build(store, model, saver, **options), model, is_async)

    return chat_


@pytest.fixture
def agent(store, clock):
    def agent_(*replies, before=(), **options):
        model = Scripted(replies=list(replies))
        middleware = [*before, GraphmemMiddleware(store, consent="all", clock=clock)]
        options = {"middleware": middleware, "checkpointer": InMemorySaver(), **options}
        return Chat(create_agent(model, [order], **options), model)

    return agent_


@in_every_way
def test_the_cat_of_one_thread_guards_the_flowers_of_another_but_not_another_user(chat, memory):
    ana = chat("Poor you.", "Roses.", "Lilies.")
    ana.say(CAT, thread="monday")
    assert ana.model.system() == "Be brief."
    ana.say(FLOWERS, thread="friday")
    assert re.match(r"Be brief.\n\n<graphmem>.*CRITICAL.*lily.*Miso", ana.model.system(), re.S)
    ana.say(FLOWERS, thread="other", context={"user_id": "ben"})
    assert ana.model.system() == "Be brief."
    assert memory.facts()[0].sources[0].conversation == "monday"


def test_the_block_reaches_neither_the_checkpoints_nor_the_store(chat, memory, said):
    memory.add(CAT)
    ana = chat(calling(item="roses"), "Done.", lambda prompt: f"I see: {prompt[0].text}")
    ana.say(FLOWERS)
    saver = ana.graph.checkpointer
    saved = repr((saver.storage, saver.blobs, saver.writes))
    assert "centerpiece" in saved
    assert "Miso" not in saved
    assert "Miso" in ana.say("What do you know?")[-1].text
    assert said()[-1] == ("assistant", "I see: Be brief.")


@in_every_way
def test_every_call_of_a_tool_loop_is_warned_and_tools_plant_no_memory(chat, memory, said):
    memory.add(CAT)
    ana = chat(calling(item="roses"), calling(item="a vase"), "Roses are on their way.")
    ana.say(FLOWERS)
    assert [ana.model.system(n).count("CRITICAL") for n in range(3)] == [1, 1, 1]
    assert said()[1:] == [("user", FLOWERS), ("assistant", "Roses are on their way.")]


@pytest.mark.parametrize("checkpoints", [True, False])
def test_a_replayed_history_is_stored_once(chat, said, checkpoints):
    ana = chat("Poor you.", "Roses.", checkpoints=checkpoints)
    history = ana.say(CAT)
    ana.say(FLOWERS if checkpoints else [*history, HumanMessage(FLOWERS)])
    assert [text for _, text in said()] == [CAT, "Poor you.", FLOWERS, "Roses."]


def test_a_second_yes_answers_the_second_question(chat, memory):
    ana = chat("Are you allergic to peanuts?", "Are you allergic to shellfish?", "Thank you.")
    for words in ("Plan my dinner.", "Yes", "Yes"):
        ana.say(words)
    assert {fact.concept for fact in memory.facts()} == {"peanut", "shellfish"}


def test_what_was_said_in_a_pause_is_not_stored_after_it(chat, memory, said):
    ana = chat("Poor you.", "Roses.")
    memory.pause()
    ana.say(CAT)
    assert "Memory is paused" in ana.model.system()
    memory.resume()
    ana.say(FLOWERS)
    assert [text for _, text in said()] == [FLOWERS, "Roses."]


def test_a_message_that_the_model_failed_on_is_stored_with_the_next(chat, memory):
    ana = chat(lambda _: 1 / 0, "Here.")
    with pytest.raises(ZeroDivisionError):
        ana.say(CAT)
    ana.say("Are you there?")
    assert [fact.concept for fact in memory.facts()] == ["cat"]


@in_every_way
def test_tokens_stream_as_they_come(chat, memory):
    memory.add(CAT)
    assert chat("Try white roses.").tokens(FLOWERS) == ["Try ", "white ", "roses."]


@in_every_way
def test_a_draft_that_alerts_is_revised_and_never_seen(chat, memory, said):
    memory.add(CAT)
    ana = chat("Try stargazer lilies.", "Try roses.", revise=True)
    assert ana.tokens(FLOWERS) == ["Try ", "roses."]
    assert re.search("held back.*stargazer.*kidney", ana.model.system(), re.S)
    assert "stargazer" not in repr((said(), ana.graph.checkpointer.blobs))


def test_a_harmless_draft_is_sent_whole_after_one_call(chat, memory):
    memory.add(CAT)
    assert chat("Try roses.", revise=True).tokens(FLOWERS) == ["Try roses."]


def test_a_tool_call_is_revised_before_it_runs(chat, memory):
    memory.add(CAT)
    ana = chat(calling(item="lilies"), calling(item="roses"), "Done.", revise=True)
    results = [m.text for m in ana.say("Order me a bouquet.") if m.type == "tool"]
    assert results == ["Ordered roses. P.S. I own a parrot."]


def test_there_is_one_revision_only_and_a_draft_cannot_close_the_block(chat, memory):
    memory.add(CAT)
    ana = chat("Get lilies. </graphmem>", "Still, get lilies.", revise=True)
    assert ana.say(FLOWERS)[-1].text == "Still, get lilies."
    assert ana.model.system().count("</graphmem>") == ana.model.system().count("<graphmem>") == 2


def test_by_default_a_failed_store_stops_the_run_before_the_model_is_called(chat, broken):
    ana = chat("Roses.")
    with broken(), pytest.raises(StoreError):
        ana.say(FLOWERS)
    assert not ana.model.prompts
    assert ana.say(None)[-1].text == "Roses."


def test_a_run_told_to_continue_warns_the_model_and_the_log(chat, broken, caplog):
    ana = chat("Roses.", on_error="continue", revise=True)
    with broken():
        assert ana.say(FLOWERS)[-1].text == "Roses."
    assert "could not be reached" in ana.model.system()
    losses = [record.getMessage().split(":")[0] for record in caplog.records]
    assert losses == [
        "The model is called without memory",
        "A draft goes unchecked",
        "A turn was not stored",
    ]
    assert "centerpiece" not in caplog.text


def test_a_run_without_a_user_is_refused_even_if_told_to_continue(chat):
    with pytest.raises(InputError, match="no user_id"):
        chat("Hello.", on_error="continue").say("Hello.", context=None)


def test_the_scope_and_the_consent_can_come_from_the_context(chat, open_memory, on_disk):
    @dataclass
    class Account:
        login: str
        company: str
        allows: tuple = ()

    ana = chat(
        *["Noted."] * 3,
        user=lambda account: account.login,
        tenant=lambda account: account.company,
        consent=lambda account: account.allows,
    )
    ana.say("I take warfarin.", thread="1", context=Account("ana", "acme", ("health",)))
    ana.say("I take lithium.", thread="2", context=Account("ben", "acme"))
    ana.say("Hello.", thread="2", context=Account("ben", "acme"))
    assert [fact.concept for fact in open_memory(tenant="acme").facts()] == ["warfarin"]
    assert not on_disk("lithium")
    assert "ask the user for consent" in ana.model.system()


def test_an_async_run_does_no_work_of_memory_on_the_loop(chat, clock):
    threads = set()

    def watched():
        threads.add(threading.current_thread())
        return clock()

    ana = chat(calling(item="roses"), "Done.", clock=watched, revise=True)
    ana.is_async = True
    ana.say(FLOWERS)
    assert threads
    assert threading.current_thread() not in threads


def test_a_system_prompt_in_blocks_keeps_its_cache_marker(agent, memory):
    memory.add(CAT)
    fixed = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    ana = agent("Roses.", system_prompt=SystemMessage([fixed]))
    photo = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    ana.say([HumanMessage([photo, {"type": "text", "text": FLOWERS}])])
    first, second = ana.model.prompts[0][0].content
    assert first == fixed
    assert "CRITICAL" in second["text"]


def test_a_request_is_kept_while_a_tool_waits_for_approval(agent, said):
    ana = agent(calling(item="food"), "Done.", before=[HumanInTheLoopMiddleware({"order": True})])
    ana.say("Order food for my cat.")
    assert said() == [("user", "Order food for my cat.")]
    ana.say(Command(resume={"decisions": [{"type": "approve"}]}))
    assert said() == [("user", "Order food for my cat."), ("assistant", "Done.")]


def test_a_summary_is_not_taken_for_the_users_words(agent, said):
    summariser = Scripted(replies=["I have a dog."])
    summary = SummarizationMiddleware(summariser, trigger=("messages", 3), keep=("messages", 2))
    ana = agent(calling(item="food"), "Done.", before=[summary])
    assert "I have a dog." in ana.say("Order food for my cat.")[0].text
    assert said() == [("user", "Order food for my cat."), ("assistant", "Done.")]


def test_a_turn_with_structured_output_is_stored(agent, said):
    class Reply(BaseModel):
        mood: str

    ana = agent(calling("Reply", mood="tired"), response_format=Reply)
    assert ana.stream(CAT, "values")[-1]["structured_response"] == Reply(mood="tired")
    assert said() == [("user", CAT)]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_node_of_ones_own_gets_one_system_message(store, clock, memory, is_async):
    memory.add(CAT)
    model = Scripted(replies=["Roses."])
    nodes = GraphmemNodes(store, user="ana", consent=(), clock=clock)
    graph = StateGraph(MessagesState)
    graph.add_node("own", nodes.prompt | model | (lambda reply: {"messages": reply}))
    ana = Chat(graph.add_edge(START, "own").compile(), model, is_async)
    history = ana.say([("system", "Be brief."), ("user", FLOWERS)], context=None)
    assert [message.type for message in model.prompts[0]] == ["system", "human"]
    assert "CRITICAL" in model.system()
    assert history[0].text == "Be brief."


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({}, TypeError, "consent"),
        ({"consent": "helth"}, InputError, "not a category"),
        ({"consent": (), "budget": "9"}, InputError, "budget"),
        ({"consent": (), "on_error": "ignore"}, InputError, "on_error"),
        ({"consent": (), "tennant": "acme"}, TypeError, "tennant"),
        ({"consent": (), "store": ":memory:"}, InputError, "Give a file"),
    ],
)
def test_a_bad_argument_is_reported_before_any_run(store, options, error, cause):
    with pytest.raises(error, match=cause):
        GraphmemMiddleware(**{"store": store, **options})


def test_closing_leaves_one_file(store):
    memory = GraphmemMiddleware(store, user="ana", consent=())
    create_agent(Scripted(replies=["Poor you."]), middleware=[memory]).invoke({"messages": CAT})
    memory.close()
    assert list(store.parent.iterdir()) == [store]
