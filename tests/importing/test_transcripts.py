import json
from datetime import UTC, datetime

import pytest

from graphmem import InputError
from graphmem.importing.transcripts import Conversation, read_date, read_transcript

NINE = datetime(2024, 3, 10, 9, tzinfo=UTC)
HELLO = {"role": "user", "content": "Héllo\u2028there"}
REPLY = {"role": "assistant", "content": "Hi"}
ABOUT = {"session": "a", "date": "2024-03-10T09:00Z"}
EXPECTED = [Conversation("a", [{**HELLO, "at": NINE}, {**REPLY, "at": NINE}])]


def lines(*values):
    return "".join(f"{json.dumps(value, ensure_ascii=False)}\n" for value in values)


@pytest.fixture
def read(tmp_path):
    def read_(text, encoding="utf-8"):
        (file := tmp_path / "chat.json").write_bytes(text.encode(encoding))
        return read_transcript(file)

    return read_


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([HELLO | ABOUT, REPLY | ABOUT], indent=2),
        json.dumps({**ABOUT, "messages": [HELLO, REPLY]}),
        json.dumps([{**ABOUT, "messages": [HELLO, REPLY]}]),
        json.dumps({"conversations": [{**ABOUT, "messages": [HELLO, REPLY]}]}),
        lines(HELLO | ABOUT, REPLY | ABOUT),
        lines({**ABOUT, "messages": [{"role": "system", "content": "Be kind."}, HELLO, REPLY]}),
        "\ufeff" + lines(HELLO | ABOUT, REPLY | ABOUT).replace("\n", "\r\n \r\n"),
        lines(*({key.upper(): v for key, v in (m | ABOUT).items()} for m in (HELLO, REPLY))),
        lines({"conversationId": "a", "Created At": 1710061200, "Messages": [HELLO, REPLY]}),
    ],
)
def test_every_layout_gives_the_same_conversation(read, text):
    assert read(text) == EXPECTED


def test_utf16_from_a_windows_shell_is_read(read):
    assert read(lines(HELLO | ABOUT, REPLY | ABOUT), "utf-16") == EXPECTED


def test_interleaved_messages_are_gathered_by_name(read):
    found = read(lines(HELLO | {"session": 0}, HELLO | {"session": 1}, REPLY | {"session": 0.0}))
    assert [(one.name, len(one.messages)) for one in found] == [("0", 2), ("1", 1)]


def test_conversations_without_names_stay_apart(read):
    assert len(read(lines({"messages": [HELLO]}, {"messages": [REPLY]}))) == 2
    assert len(read(json.dumps([[HELLO], [REPLY]]))) == 2
    assert read(lines(HELLO, REPLY)) == [
        Conversation(None, [HELLO | {"at": None}, REPLY | {"at": None}])
    ]


def test_a_messages_own_time_beats_its_conversations(read):
    [found] = read(lines({"date": "2020-01-01", "messages": [HELLO | {"at": NINE.isoformat()}]}))
    assert found.messages[0]["at"] == NINE


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-10T10:00:00+01:00",
        "2024/03/10 (Sun) 09:00",
        "10 March 2024 9:00",
        "March 10th, 2024 at 9am",
        "Sun Mar 10 2024 10:00:00 GMT+0100 (CET)",
        "20240310090000",
        1710061200,
        1710061200000,
        "1710061200",
    ],
)
def test_usual_spellings_of_a_time(spelling):
    assert read_date(spelling, "date") == NINE


def test_day_and_month_may_come_in_either_order_when_only_one_fits():
    assert read_date("13/04/2024", "date") == read_date("04/13/2024", "date")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("03/04/2024", "may be 03 April 2024 or 04 March 2024"),
        ("24-03-25", "ambiguous"),
        ("10 March 2024 9:00 CST", "time zone CST"),
        *((value, "not a whole date") for value in ("March 2024", "10 March", "09:00", "soon")),
        *((value, "not a whole date") for value in (45361, True, [], 10**20, float("nan"))),
        ("2024-03-10 09:00+99:00", "not a whole date"),
    ],
)
def test_a_time_is_never_guessed(value, cause):
    with pytest.raises(InputError, match=cause):
        read_date(value, "date")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "holds no messages"),
        (lines(HELLO) + "\n{oops}", "line 3, column 2: not valid JSON"),
        (lines(HELLO, {"content": "Hi"}), "line 2: the message has no role"),
        (lines(HELLO, {"role": "user"}), "line 2: .* no 'content'"),
        (json.dumps([HELLO, 7], indent=1), "json, item 2: expected a message"),
        (json.dumps([{"messages": [HELLO, {}]}]), "item 1, message 2: the message has no role"),
        (lines({"messages": "Hi"}), "'messages' must be a list"),
        (lines(HELLO | {"date": "03/04/2024"}), "line 1: 'date' is ambiguous"),
        (lines(HELLO | {"session": ["a"]}), "line 1: 'session' must be text"),
    ],
)
def test_an_error_names_the_place_and_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_in_another_encoding_is_refused(read):
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        read(lines(REPLY, {"role": "user", "content": "café"}), "cp1252")
