import asyncio
import json

import httpx2
import pytest
from anthropic import Anthropic, AsyncAnthropic

from graphmem.integrations.anthropic import AsyncGraphmemMemoryTool, GraphmemMemoryTool

NOTES = "/memories/notes.md"


def create(text, path=NOTES):
    return {"command": "create", "path": path, "file_text": text}


def view(path=NOTES, **more):
    return {"command": "view", "path": path, **more}


def replace(old, new, path=NOTES):
    return {"command": "str_replace", "path": path, "old_str": old, "new_str": new}


def insert(line, text, path=NOTES):
    return {"command": "insert", "path": path, "insert_line": line, "insert_text": text}


def rename(old, new):
    return {"command": "rename", "old_path": old, "new_path": new}


def delete(path=NOTES):
    return {"command": "delete", "path": path}


def text_of(viewed):
    return "\n".join(line.split("\t", 1)[1] for line in viewed.split("\n")[1:])


def through_the_runner(tool, commands):
    """A scripted Claude sends the commands one by one. Gives the results that it was sent back."""
    results, left = [], list(commands)

    def respond(request):
        body = json.loads(request.content)
        if len(left) == len(commands):
            assert body["tools"] == [{"type": "memory_20250818", "name": "memory"}]
        else:
            [result] = body["messages"][-1]["content"]
            results.append("Error: " * result.get("is_error", False) + result["content"])
        block = {"type": "text", "text": "Done."}
        if left:
            block = {"type": "tool_use", "id": f"t{len(left)}", "name": "memory"}
            block["input"] = left.pop(0)
        reply = {"id": "m", "type": "message", "role": "assistant", "model": "scripted"}
        reply["stop_reason"] = "tool_use" if "input" in block else "end_turn"
        usage = {"input_tokens": 1, "output_tokens": 1}
        return httpx2.Response(200, json={**reply, "content": [block], "usage": usage})

    is_async = isinstance(tool, AsyncGraphmemMemoryTool)
    client, http = (AsyncAnthropic, httpx2.AsyncClient) if is_async else (Anthropic, httpx2.Client)
    client = client(
        api_key="none", max_retries=0, http_client=http(transport=httpx2.MockTransport(respond))
    )
    done = client.beta.messages.tool_runner(
        model="scripted", max_tokens=9, tools=[tool], messages=[{"role": "user", "content": "Go."}]
    ).until_done()
    if is_async:
        asyncio.run(done)
        asyncio.run(tool.close())
    else:
        tool.close()
    return results


@pytest.fixture
def claude(store, clock):
    """Each call is a new conversation, with a new tool."""

    def claude_(*commands, kind=GraphmemMemoryTool, **options):
        tool = kind(store, **{"user": "ana", "consent": "all", "clock": clock, **options})
        return through_the_runner(tool, commands)

    return claude_


@pytest.mark.parametrize("kind", [GraphmemMemoryTool, AsyncGraphmemMemoryTool])
def test_every_command_works_and_the_files_outlast_the_conversation(claude, kind):
    moved = "/memories/trips/rome.md"
    results = claude(
        view("/memories"),
        create("Rome\nBy train\n"),
        replace("train", "ferry"),
        insert(1, "In June\n"),
        rename(NOTES, moved),
        create("Scratch"),
        delete(),
        kind=kind,
    )
    assert not [result for result in results if result.startswith("Error")]
    assert "     2\tBy ferry" in results[2]
    listing, whole, part = claude(view("/memories"), view(moved), view(moved, view_range=[2, 2]))
    assert listing.split("\n")[1:] == ["22B\t/memories", "22B\t/memories/trips/", f"22B\t{moved}"]
    assert text_of(whole) == "Rome\nIn June\nBy ferry\n"
    assert part.split("\n")[1:] == ["     2\tIn June"]


@pytest.mark.parametrize("text", ["", "\n", "\n  a\r\n\tb 猫\n\n", "Same.\nSame.", "Forget that."])
def test_a_file_reads_back_as_it_was_written(claude, text):
    assert text_of(claude(create(text), view())[-1]) == text


def test_an_edit_can_be_taken_back_and_a_deleted_file_written_again(claude):
    steps = create("Tea"), replace("Tea", "Mate"), replace("Mate", "Tea"), delete(), create("Tea")
    assert text_of(claude(*steps, view())[-1]) == "Tea"


def test_a_file_is_searchable_in_its_scope_alone_and_makes_no_fact(claude, open_memory):
    claude(create("I have a cat. The launch is codenamed Quillby."))
    assert "Quillby" in open_memory().search("launch codename")[0].text
    assert open_memory().facts() == []
    assert open_memory("ben").search("launch codename") == []
    assert "does not exist" in claude(view(), user="ben")[0]
    assert "does not exist" in claude(view(), project="work")[0]


def test_editing_renaming_and_deleting_erase_the_old_words(claude, memory, on_disk):
    claude(create("Codename Quillby.\nVenue Zanzibar.", path := "/memories/wombat.md"))
    assert all(map(on_disk, ["Quillby", "Zanzibar", "wombat"]))
    claude(replace("Quillby", "Marlow", path), rename(path, NOTES))
    assert [on_disk(word) for word in ("Quillby", "wombat", "Zanzibar")] == [False, False, True]
    claude(delete())
    assert not any(map(on_disk, ["Marlow", "Zanzibar"]))
    assert memory.search("Zanzibar") == []


def test_a_directory_moves_and_goes_whole_and_spares_its_namesake(claude):
    names = "a/one.md", "a/b/two.md", "ab.md"
    claude(
        *(create("x", f"/memories/{name}") for name in names), rename("/memories/a", "/memories/c")
    )
    top, inner, _, left = claude(
        view("/memories"), view("/memories/c/"), delete("/memories/c"), view("/memories")
    )
    assert text_of(top).split() == [
        f"/memories{path}" for path in ("", "/ab.md", "/c/", "/c/b/", "/c/one.md")
    ]
    assert "/memories/c/b/two.md" in inner
    assert text_of(left).split() == ["/memories", "/memories/ab.md"]


def test_secrets_are_removed_and_claude_is_told(claude, on_disk):
    made, shown = claude(create("The wifi password is hunter2x.\nLikes tea."), view())
    assert "A secret (password) was removed" in made
    assert text_of(shown).endswith("\nLikes tea.")
    assert "hunter2x" not in shown
    assert not on_disk("hunter2x")


@pytest.mark.parametrize(
    "line", ["- User has gout", "- Has gout", "Ana was diagnosed with gout.", "Diagnosis: gout"]
)
def test_health_needs_consent_however_a_note_puts_it(claude, on_disk, line):
    made, shown = claude(create(f"{line}\nLikes tea."), view(), consent=())
    assert "about health was not stored" in made
    assert text_of(shown) == "[withheld]\nLikes tea."
    assert not on_disk("gout")


def test_a_recorded_grant_or_withdrawal_overrides_the_tools_consent(claude, memory, on_disk):
    memory.grant("health")
    assert "gout" in claude(create("Ana has gout."), view(), consent=())[1]
    memory.withdraw("health")
    claude(create("Ana has asthma.", "/memories/more.md"), consent="all")
    assert not on_disk("asthma")
    assert not on_disk("gout")


def test_a_name_that_needs_consent_is_refused(claude, on_disk):
    refused, listing = claude(
        create("x", "/memories/hiv_diagnosis.md"), view("/memories"), consent=()
    )
    assert "Choose a neutral name" in refused
    assert text_of(listing) == "/memories"
    assert not on_disk("hiv_diagnosis")


def test_an_agent_with_less_consent_cannot_lose_lines_by_editing(claude):
    claude(create("User has gout.\nLikes tea."))
    refused, shown = claude(replace("tea", "mate"), view(), consent=())
    assert "would be lost" in refused
    assert text_of(shown) == "User has gout.\nLikes tea."


def test_deleting_a_fact_cuts_it_from_the_files_and_their_names(claude, memory, on_disk):
    [cat] = memory.add("My cat is called Quillby.").facts
    claude(create("The user's cat is called Quillby.\nLikes tea.", "/memories/Quillby"))
    memory.delete(cat.id)
    assert not on_disk("Quillby")
    path = text_of(claude(view("/memories"))[0]).split()[-1]
    assert text_of(claude(view(path))[0]) == "[removed]\nLikes tea."


def test_a_recalled_block_is_not_stored_back(claude, memory):
    memory.add("I have a cat.")
    block = memory.recall("Flowers?").text
    alone, _, shown = claude(create(block), create(f"Seen:\n{block}"), view())
    assert "none of this text can be stored" in alone
    assert text_of(shown) == "Seen:"


@pytest.mark.parametrize(
    "path",
    [
        "/memories/../../secrets.env",
        "/memories/a/../b",
        "/memories/%2e%2e%2fsecrets.env",
        "/memories/..\\secrets.env",
        "/memories2/a",
        "memories/a",
        "/memories/a\nb",
        "",
    ],
)
def test_a_path_outside_is_refused_by_every_command(claude, said, path):
    commands = view(path), create("x", path), replace("a", "b", path), insert(0, "x", path)
    _, *results = claude(
        create("a"), *commands, delete(path), rename(NOTES, path), rename(path, NOTES)
    )
    assert [result[:13] for result in results] == ["Error: A path"] * 7
    assert said() == [("tool", "a")]


def test_a_mistake_is_explained_and_changes_nothing(claude, said):
    mistakes = [
        (create("x"), "already exists"),
        (create("x", "/memories"), "already exists"),
        (create("x", f"{NOTES}/inner"), "is a file"),
        (replace("z", "y"), "appears 0 times"),
        (replace("a", "y"), "appears 2 times"),
        (replace("a", "y", "/memories/d"), "is a directory"),
        (insert(3, "x"), "from 0 to 2"),
        (insert(-1, "x"), "from 0 to 2"),
        (view(view_range=[5, 6]), "2 lines"),
        (view(view_range=[1]), "[first, last]"),
        (delete("/memories/none"), "does not exist"),
        (delete("/memories"), "cannot be deleted"),
        (rename(NOTES, "/memories/d/e"), "already exists"),
        (rename("/memories/d", "/memories/d/f"), "into itself"),
        ({"command": "create", "path": NOTES}, "Invalid input. file_text: Field required."),
        ({"command": "append", "path": NOTES}, "use view, create"),
    ]
    claude(create("a\na"), create("b", "/memories/d/e"))
    for result, (_, cause) in zip(claude(*(m for m, _ in mistakes)), mistakes, strict=True):
        assert result.startswith("Error: ")
        assert cause in result
    assert said() == [("tool", "a\na"), ("tool", "b")]


def test_paused_or_incognito_the_files_are_out_of_reach(claude, memory):
    claude(create("Quillby"))
    assert "incognito" in claude(view(), incognito=True)[0]
    memory.pause()
    assert all("Error: Memory is paused" in r for r in claude(view(), delete(), create("x")))


def test_a_failed_store_is_an_error_that_claude_sees(store, broken):
    tool = GraphmemMemoryTool(store, user="ana", consent=())
    with broken():
        assert through_the_runner(tool, [view()])[0].startswith("Error: Cannot use")


def test_edits_sent_at_once_all_count_and_clearing_spares_the_facts(store, clock, memory, said):
    memory.add("I have a cat.")

    async def talk():
        tool = AsyncGraphmemMemoryTool(store, user="ana", consent=(), clock=clock)
        await tool.call(create(""))
        await asyncio.gather(*(tool.call(insert(0, word)) for word in ("one", "two", "three")))
        shown = await tool.call(view())
        await tool.clear_all_memory()
        await tool.close()
        return shown

    assert sorted(text_of(asyncio.run(talk())).split()) == ["one", "three", "two"]
    assert said() == [("user", "I have a cat.")]
