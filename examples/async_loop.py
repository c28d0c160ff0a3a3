"""Memory around any model, with no framework, and without blocking the event loop."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from graphmem import AsyncMemory


async def model(system, words):
    """Stands in for a real model."""
    if "flowers" not in words:
        return "That is early!"
    return "Roses: they are safe for Miso." if "CRITICAL" in system else "Lilies!"


async def main(store):
    async with AsyncMemory(store, user="ana", consent={"health"}) as memory:
        for words in ("Miso, my cat, woke me at five again.", "Which flowers should I buy?"):
            recall = await memory.recall(words)
            answer = await model(recall.text, words)
            await memory.add([("user", words), ("assistant", answer)])
            print(f"Ana:   {words}\nAgent: {answer}")


with TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder, "memory.db")))
