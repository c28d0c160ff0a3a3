import gzip
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from graphmem.evaluation.harness.history import Turn
from graphmem.evaluation.harness.runs import Run
from graphmem.evaluation.longmemeval import scoring
from graphmem.evaluation.longmemeval.questions import read_questions


def question(id, type, text, answer, *evidence):
    said = ["I ran 12 laps of the park.", "Zymurgy turned out to be the last entry.", "Hello."]
    return {
        "question_id": id,
        "question_type": type,
        "question": text,
        "question_date": "2023/05/30 (Tue) 22:53",
        "answer": answer,
        "haystack_dates": [f"2023/05/{day} (Sat) 10:44" for day in (20, 13, 27)],
        "haystack_session_ids": ["answer_1", "answer_1", "other"],
        "haystack_sessions": [
            [{"role": "user", "content": words, "has_answer": place in evidence}]
            for place, words in enumerate(said)
        ],
    }


@pytest.fixture
def file(tmp_path):
    questions = [
        question("a", "single-session-user", "How many laps did I run?", 12, 0),
        question("b", "multi-session", "How many laps of the park?", "12", 0, 1),
        question("c_abs", "multi-session", "How many laps did I swim?", "Not said.", 0),
    ]
    (path := tmp_path / "questions.json.gz").write_bytes(
        gzip.compress(json.dumps(questions).encode())
    )
    return path


def test_the_memory_gets_sessions_by_date_and_without_their_ids(file):
    first, *_ = read_questions(file)
    assert [(turn.conversation, turn.at.day) for (turn,) in first.history] == [
        ("1", 13),
        ("2", 20),
        ("3", 27),
    ]
    assert (first.answer, first.at.day, first.evidence) == ("12", 30, first.history[1])


def test_finding_one_piece_of_evidence_is_not_finding_all(evaluate, file):
    found = evaluate("longmemeval", file, "--system", "bm25,vector", "--json")
    bm25 = {group: systems["bm25"] for group, systems in found["rates"].items()}
    assert {
        group: (r["recall_all"]["rate"], r["recall_any"]["rate"]) for group, r in bm25.items()
    } == {
        "all": (0.5, 1),
        "multi-session": (0, 1),
        "single-session-user": (1, 1),
    }
    assert found["rates"]["single-session-user"]["graphmem"]["recall_all"]["rate"] == 1
    assert (found["unscored"], len(Run(Path(found["folder"])).results())) == (1, 9)
    assert 0 < found["tokens"]["all"]["bm25"] < found["tokens"]["all"]["graphmem"]


def test_the_report_lists_the_evidence_that_was_missed(evaluate, file):
    text = evaluate("longmemeval", file, "--system", "graphmem", "--budget", "5", "--misses")
    assert '2023-05-20 "I ran 12 laps of the park."' in text
    assert "All: retrieval on 2 questions (5 tokens)" in text


@pytest.mark.parametrize(
    ("conversation", "text", "answer", "found"),
    [
        ("1", "It took 3 hours.", "3", True),
        ("1", "I walked 30 miles.", "3", False),
        ("1", "I walked 30 miles.", "ten miles an hour", True),
        ("2", "It took 3 hours.", "3", False),
    ],
)
def test_a_passage_must_hold_the_answer_if_its_turn_does(conversation, text, answer, found):
    at = datetime(2023, 5, 1, tzinfo=UTC)
    evidence = Turn("1", "user", "I walked 30 miles. It took 3 hours.", at)
    assert scoring.is_found(evidence, answer, [Turn(conversation, "user", text, at)]) == found


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"question_id": "a"}]', "question 1: question_type: Field required"),
        ("{}", "a list of questions"),
        ("[{", "cannot be read as one JSON list"),
        (json.dumps([{**question("a", "b", "c", "d"), "haystack_dates": []}]), "one date for each"),
    ],
)
def test_a_faulty_file_is_named(evaluate, content, message):
    Path("questions.json").write_text(content)
    assert message in evaluate("longmemeval", "questions.json", code=2)
