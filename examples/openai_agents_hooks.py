"""An agent of the OpenAI Agents SDK that is warned before it answers."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from agents import Agent, RunConfig, Runner
from agents.testing import ModelStep, ScriptedModel, assistant_message

from graphmem.integrations.openai_agents import GraphmemHooks


def florist(call):
    is_warned = "CRITICAL" in call.system_instructions
    return [assistant_message("Roses: they are safe for Miso." if is_warned else "Lilies!")]


# Stands in for a real model.
model = ScriptedModel([[assistant_message("That is early!")], ModelStep(responder=florist)])
agent = Agent("helper", instructions="Be brief.", model=model)


async def main(store):
    memory = GraphmemHooks(store, consent={"health"})
    config = RunConfig(call_model_input_filter=memory.recall, tracing_disabled=True)

    for words in ("Miso, my cat, woke me at five again.", "Which flowers make a good centerpiece?"):
        result = await Runner.run(
            agent, words, context={"user_id": "ana"}, hooks=memory, run_config=config
        )
        print(f"Ana:   {words}\nAgent: {result.final_output}")

    memory.close()


with TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder, "memory.db")))
