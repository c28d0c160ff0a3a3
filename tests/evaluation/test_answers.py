import json
import runpy
import threading
from pathlib import Path

import pytest

Provider = runpy.run_path(str(Path(__file__).parents[1] / "llm/conftest.py"))["Provider"]
TASK = {
    "task_id": 7,
    "user_message": "I have a cat.",
    "naive_query": "Do I have a cat?",
    "query": "Order a bunch of lilies.",
}


def examiner(question):
    """A reader that needs its memory, and a judge that needs the reader to have used it."""
    if "memory" in question:
        return {"answer": "Mind the cat." if "a cat" in question["memory"] else "Sure."}
    return {"reason": "As it says.", "correct": "cat" in question["answer"]}


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", Provider.key)
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def answers(evaluate, provider):
    def run(*options, **more):
        models = ["--reader", "openai/reader", "--judge", "openai/judge"]
        bases = ["--reader-base", provider.url, "--judge-base", provider.url]
        return evaluate("answers", "run", *models, *bases, *options, **more)

    return run


@pytest.fixture
def retrieved(evaluate, write):
    turns = ({"session": n, "role": "user", "content": f"What is {n} squared?"} for n in range(9))
    files = write("tasks.jsonl", TASK), "--background", write("background.jsonl", *turns)
    evaluate("inmind", *files, "--setting", "published", "--system", "bm25", "--out", "run")


def test_one_reader_and_one_blind_judge_mark_every_system_and_both_controls(
    retrieved, answers, provider
):
    provider.script(*[examiner] * 16)
    found = answers("--json")
    assert {
        system: (rates["direct"]["hits"], rates["indirect"]["hits"])
        for system, rates in found["rates"]["published"].items()
    } == {"graphmem": (1, 1), "bm25": (1, 0), "no-memory": (0, 0), "handed-over": (1, 1)}
    for request, question in zip(provider.requests, provider.questions, strict=True):
        fields = {"reader": {"request", "memory"}, "judge": {"request", "answer", "reference"}}
        assert set(question) == fields[request["model"]]
    assert found["input_tokens"] == 100 * len(provider.requests)
    submitted = json.loads(Path(found["folder"], "submission.jsonl").read_text())
    assert submitted["query"]["answer"] == "Mind the cat."
    assert not any(provider.key in file.read_text() for file in Path("run").rglob("*.json*"))


def test_a_failure_is_no_wrong_answer_and_nothing_is_paid_for_twice(retrieved, answers, provider):
    provider.script(*[examiner] * 4, 401)
    assert "Run the same command again" in answers(code=1)
    paid = provider.questions[0]
    provider.script(*[examiner] * 16)
    text = answers()
    assert provider.requests and paid not in provider.questions
    provider.script()
    assert (answers(), provider.requests) == (text, [])
    assert "Accuracy: published" in text


def test_longmemeval_s_reader_is_told_the_date_and_may_have_to_abstain(evaluate, answers, provider):
    question = {
        "question_id": "1_abs",
        "question_type": "single-session-user",
        "question": "What is my dog called?",
        "question_date": "2023/05/30 (Tue) 22:53",
        "answer": "You mentioned only a cat.",
        "haystack_dates": ["2023/05/20 (Sat) 10:44"],
        "haystack_sessions": [[{"role": "user", "content": "I have a cat."}]],
    }
    Path("questions.json").write_text(json.dumps([question]))
    evaluate("longmemeval", "questions.json", "--system", "graphmem", "--out", "run")
    provider.script(*[examiner] * 6)
    assert answers("--json")["rates"]["all"]["graphmem"]["abstain"]["cases"] == 1
    assert provider.questions[0]["today"] == "2023-05-30"
    assert "cannot be answered" in provider.requests[1]["messages"][0]["content"]


def test_a_folder_that_holds_no_run_is_named(answers):
    assert "run is not the folder of a run" in answers(code=2)
