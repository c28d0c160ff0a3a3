"""A LangGraph graph, built by hand, that carries a fact from one thread to another."""

from pathlib import Path
from tempfile import TemporaryDirectory

from langchain_core.language_models import SimpleChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from graphmem.integrations.langchain import GraphmemNodes


class ScriptedModel(SimpleChatModel):
    """Stands in for a real model."""

    _llm_type = property(lambda self: "scripted")

    def _call(self, messages, *args, **kwargs):
        if "flowers" not in messages[-1].text:
            return "That is early!"
        return "Roses: they are safe for Miso." if "CRITICAL" in messages[0].text else "Lilies!"


with TemporaryDirectory() as folder:
    memory = GraphmemNodes(Path(folder, "memory.db"), consent={"health"})
    builder = StateGraph(MessagesState)
    builder.add_node("model", memory.model(ScriptedModel(), system_prompt="Be brief."))
    builder.add_node("store", memory.store)
    builder.add_edge(START, "model").add_edge("model", "store")
    graph = builder.compile(checkpointer=InMemorySaver())

    for thread, words in [
        ("march", "Miso, my cat, woke me at five again."),
        ("june", "Which flowers make a good centerpiece?"),
    ]:
        config = {"configurable": {"thread_id": thread}}
        result = graph.invoke({"messages": words}, config, context={"user_id": "ana"})
        print(f"Ana:   {words}\nAgent: {result['messages'][-1].text}")

    memory.close()
