import json
import zipfile

import pytest

LINES = [
    {"session": "a", "date": "2024-03-10", "role": "user", "content": "I have a cat."},
    {"session": "a", "date": "2024-03-10", "role": "assistant", "content": "Lovely."},
    {"session": "b", "role": "user", "content": "I take warfarin."},
    {"session": "b", "role": "user", "content": "Thanks."},
]


@pytest.fixture
def transcript(tmp_path):
    (file := tmp_path / "chat.jsonl").write_text("".join(f"{json.dumps(x)}\n" for x in LINES))
    return file


def test_importing_twice_stores_nothing_twice(run, known, transcript):
    first = run("import", transcript, "--consent", "health", "--json").json
    assert (first["conversations"], first["stored"], len(first["receipts"])) == (2, 4, 2)
    assert "and stored 0." in run("import", transcript, "--consent", "health").out
    assert known() == ["cat", "warfarin"]


def test_a_broken_line_stops_the_import_before_any_write(run, transcript, store):
    transcript.write_text(transcript.read_text() + '{"role": "user", "content": "cut o\n')
    result = run("import", transcript)
    assert result.code == 2
    assert "chat.jsonl, line 5" in result.err
    assert not store.exists()


def test_a_second_import_with_consent_fills_in_what_was_withheld(run, known, transcript):
    assert "--consent health" in run("import", transcript).err
    run("import", transcript, "--consent", "health")
    assert known() == ["cat", "warfarin"]
    assert run("admin", "counts", "--json").json[0]["messages"] == 4


def test_on_a_terminal_the_import_asks_once(run, known, transcript):
    result = run("import", transcript, answers=["y"])
    assert "Learned 2 facts" in result.out
    assert "Not stored" not in result.err
    assert known() == ["cat", "warfarin"]


def chatgpt(id, at, text):
    message = {"author": {"role": "user"}, "content": {"content_type": "text", "parts": [text]}}
    return {
        "id": id,
        "create_time": at,
        "current_node": "a",
        "mapping": {"a": {"message": message}},
    }


def test_a_newer_chatgpt_zip_adds_only_what_is_new(run, known, tmp_path):
    def export(*chats):
        with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
            archive.writestr("conversations.json", json.dumps(chats))
        return run("import", path, "--consent", "health", "--json").json["stored"]

    earlier = (
        chatgpt("b", 1718010000, "I take warfarin."),
        chatgpt("a", 1710061200, "I have a cat."),
    )
    assert export(*earlier) == 2
    assert export(chatgpt("c", 1719010000, "I stopped taking warfarin."), *earlier) == 1
    assert known() == ["cat"]
    assert run("delete-conversation", "chatgpt:a").code == 0
    assert (export(*earlier), known()) == (0, [])


def test_a_claude_export_is_screened_like_any_message(run, known, tmp_path, on_disk):
    said = {"sender": "human", "text": "I have a cat. My password is hunter2x. I have gout."}
    chat = {"uuid": "c1", "name": "Gout diet", "chat_messages": [said]}
    (file := tmp_path / "conversations.json").write_text(json.dumps([chat]))
    assert "--consent health" in run("import", file).err
    assert known() == ["cat"]
    assert not on_disk("hunter2x")
    assert not on_disk("gout")


def test_mem0s_notes_become_facts_that_raise_alerts(run, known, tmp_path):
    notes = {"User has a cat named Miso": "u1", "Does not eat pork": "u1", "Has a dog": "u2"}
    results = [{"memory": text, "user_id": user} for text, user in notes.items()]
    (file := tmp_path / "mem0.json").write_text(json.dumps({"results": results}))
    assert run("import", file).code == 2
    run("import", file, "--from-user", "u1", "--consent", "all")
    assert sorted(known()) == ["cat", "pork"]
    assert run("check", "Get stargazer lilies.", "--json").json["alerts"]
