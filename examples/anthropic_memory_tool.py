"""Claude keeps its notes in graphmem, and is also told what it would not think to look up."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from anthropic import Anthropic

from graphmem import Memory
from graphmem.integrations.anthropic import GraphmemMemoryTool


def scripted_claude(request):
    """Stands in for the API."""
    body = json.loads(request.content)
    said = json.dumps(body["messages"][-1])
    if "party" in said and "tool_result" not in said:
        note = "Dinner party on Saturday.\nThe wifi password is hunter2x."
        command = {"command": "create", "path": "/memories/plans.md", "file_text": note}
        block = {"type": "tool_use", "id": "t1", "name": "memory", "input": command}
    elif "flowers" in said:
        is_warned = "CRITICAL" in body["system"]
        block = {
            "type": "text",
            "text": "Roses: they are safe for Miso." if is_warned else "Lilies!",
        }
    else:
        block = {"type": "text", "text": "Noted."}
    reply = {"id": "m1", "type": "message", "role": "assistant", "model": body["model"]}
    reply["stop_reason"] = "tool_use" if "input" in block else "end_turn"
    usage = {"input_tokens": 0, "output_tokens": 0}
    return httpx2.Response(200, json={**reply, "content": [block], "usage": usage})


offline = httpx2.Client(transport=httpx2.MockTransport(scripted_claude))
client = Anthropic(api_key="none", http_client=offline)

with TemporaryDirectory() as folder:
    store = Path(folder, "memory.db")
    tool = GraphmemMemoryTool(store, user="ana", consent={"health"})

    with Memory(store, user="ana", consent={"health"}) as memory:
        for words in (
            "Miso, my cat, will hate my dinner party on Saturday.",
            "Which flowers make a good centerpiece?",
        ):
            messages = [{"role": "user", "content": words}]
            reply = client.beta.messages.tool_runner(
                model="scripted",
                max_tokens=1024,
                system=f"Be brief.\n\n{memory.recall(messages).text}",
                messages=messages,
                tools=[tool],
            ).until_done()
            memory.add([*messages, reply])
            print(f"Ana:    {words}\nClaude: {reply.content[0].text}")

    print(tool.call({"command": "view", "path": "/memories/plans.md"}))
    tool.close()
