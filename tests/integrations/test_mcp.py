import asyncio
import os
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from graphmem.cli import main
from graphmem.integrations._mcp import create_server

CAT = "Miso, my cat, woke me at five again."
FLOWERS = "Which flowers make a good centerpiece?"


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return f"Error: {result.content[0].text}" if result.is_error else result.structured_content


async def profile(client):
    return (await client.read_resource("graphmem://profile")).contents[0].text


def connected(memory, talk):
    async def run():
        async with Client(create_server(memory)) as client:
            return await talk(client)

    return asyncio.run(run())


@pytest.fixture
def call(memory):
    def call_(tool, memory=memory, **arguments):
        return connected(memory, lambda client: ask(client, tool, **arguments))

    return call_


def test_two_servers_share_one_store_over_stdio(store, on_disk):
    def launch(consent):
        args = ["-m", "graphmem", "mcp", "--store", str(store), "--user", "ana"]
        args += ["--consent", consent]
        return Client(StdioServerParameters(command=sys.executable, args=args, env={**os.environ}))

    async def talk():
        async with launch("health") as one, launch("none") as other:
            assert "before you answer" in one.instructions
            cat, drug, refused = await asyncio.gather(
                ask(other, "remember", text=CAT),
                ask(one, "remember", text="I take warfarin."),
                ask(other, "remember", text="I have gout."),
            )
            assert [len(result["learned"]) for result in (cat, drug, refused)] == [1, 1, 0]
            assert (await ask(one, "recall", request=FLOWERS))["alerts"][0]["user_said"] in CAT
            assert (await ask(other, "check", draft="Take an ibuprofen."))["alerts"]
            assert "Miso" in await profile(other)
            assert (await ask(one, "delete", id=cat["learned"][0]["id"]))["complete"]
            assert "Miso" not in await profile(other)
            assert [f["text"] for f in (await ask(other, "list"))["facts"]] == ["I take warfarin."]

    asyncio.run(talk())
    assert [on_disk(word) for word in ("Miso", "gout", "warfarin")] == [False, False, True]


def test_the_server_does_not_start_without_a_word_on_consent(store, capsys, monkeypatch):
    monkeypatch.delenv("GRAPHMEM_CONSENT", raising=False)
    with pytest.raises(SystemExit, match="2"):
        main(["mcp", "--store", str(store)])
    assert "--consent none" in capsys.readouterr().err
    assert not store.exists()


def test_no_argument_reaches_another_scope(memory, open_memory, call):
    tools = connected(memory, lambda client: client.list_tools()).tools
    assert {tool.name: [*tool.input_schema["properties"]] for tool in tools} == {
        "remember": ["text", "said_by"],
        "recall": ["request", "budget"],
        "check": ["draft"],
        "list": ["query"],
        "delete": ["id", "dry_run"],
    }
    assert [tool.name for tool in tools if tool.annotations.destructive_hint] == ["delete"]
    ben = open_memory("ben")
    [cat] = ben.add(CAT).facts
    assert "Miso" not in str(call("list", user="ben"))
    assert call("delete", id=cat.id, user="ben").startswith("Error")
    assert len(ben.facts()) == 1


def test_a_tool_call_is_checked_and_a_repeat_is_not_stored(call):
    assert call("remember", text=CAT)["stored"]
    assert call("remember", text=CAT)["notes"] == ["There was nothing new in this."]
    assert call("check", draft='{"name": "order", "arguments": {"item": "lilies"}}')["alerts"]


def test_a_small_budget_hides_no_alert(call):
    call("remember", text=CAT)
    found = call("recall", request=FLOWERS, budget=0)
    assert (found["text"], found["alerts"][0]["severity"]) == ("", "critical")


def test_an_agents_own_note_makes_no_fact_and_can_be_found_and_deleted(call, on_disk):
    note = call("remember", text="I have a cat fixture in quillby.py.", said_by="assistant")
    assert (note["stored"], note["learned"]) == (True, [])
    [found] = call("list", query="fixture")["found"]
    assert call("delete", id=found["id"], dry_run=True)["messages"] == [found["id"]]
    assert on_disk("quillby")
    call("delete", id=found["id"])
    assert not on_disk("quillby")


def test_the_model_is_told_what_was_withheld_and_how_the_user_can_allow_it(call, open_memory):
    wary = open_memory(consent=())
    notes = call("remember", wary, text="I take warfarin. My password is hunter2x.")["notes"]
    assert all(words in " ".join(notes) for words in ("A secret", "graphmem grant health"))
    assert call("recall", wary, request="Hello")["needs_consent"] == ["health"]


def test_a_pause_never_passes_for_an_empty_memory(call, memory):
    assert connected(memory, profile) == "Nothing is known about the user yet."
    memory.add(CAT)
    memory.pause()
    assert "paused" in call("remember", text="I have a dog.")
    assert "paused" in call("list")
    assert "paused" in connected(memory, profile)
    assert call("recall", request=FLOWERS)["status"] == "paused"
    assert call("check", draft="Get lilies.")["status"] == "paused"


def test_errors_reach_the_model_with_their_cause(call, memory, broken):
    async def failing(client):
        with pytest.raises(MCPError, match="Cannot use"):
            await profile(client)

    assert "no text" in call("remember", text=" ")
    assert "f_nothing" in call("delete", id="f_nothing")
    with broken():
        assert "Cannot use" in call("recall", request=FLOWERS)
        connected(memory, failing)
    assert call("recall", request=FLOWERS)["status"] == "ok"
