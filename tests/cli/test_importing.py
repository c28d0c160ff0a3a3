import json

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
