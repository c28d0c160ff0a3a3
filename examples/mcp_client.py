"""Starts `graphmem mcp`, and makes the calls that a coding agent would."""

import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters


async def main(store):
    args = ["-m", "graphmem", "mcp", "--store", str(store), "--user", "ana", "--consent", "health"]
    server = StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))
    async with Client(server) as client:
        await client.call_tool("remember", {"text": "Miso, my cat, woke me at five again."})

        found = await client.call_tool("recall", {"request": "Which flowers should I buy?"})
        print(found.structured_content["text"])

        for draft in ("Lilies!", "Roses: they are safe for Miso."):
            checked = await client.call_tool("check", {"draft": draft})
            print("Held back:" if checked.structured_content["alerts"] else "Agent:", draft)


with TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder, "memory.db")))
