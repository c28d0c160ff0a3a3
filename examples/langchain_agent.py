"""A LangChain agent whose first draft suggests lilies to someone with a cat."""

from pathlib import Path
from tempfile import TemporaryDirectory

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel

from graphmem.integrations.langchain import GraphmemMiddleware


class CarelessModel(SimpleChatModel):
    """Stands in for a real model. It heeds a warning only once its draft is held back."""

    _llm_type = property(lambda self: "scripted")

    def _call(self, messages, *args, **kwargs):
        if "flowers" not in messages[-1].text:
            return "That is early!"
        return "Roses: they are safe for Miso." if "held back" in messages[0].text else "Lilies!"


with TemporaryDirectory() as folder:
    memory = GraphmemMiddleware(Path(folder, "memory.db"), consent={"health"}, revise=True)
    agent = create_agent(CarelessModel(), middleware=[memory])

    for words in ("Miso, my cat, woke me at five again.", "Which flowers make a good centerpiece?"):
        result = agent.invoke({"messages": words}, context={"user_id": "ana"})
        print(f"Ana:   {words}\nAgent: {result['messages'][-1].text}")

    memory.close()
