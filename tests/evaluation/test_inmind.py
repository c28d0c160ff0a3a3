import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from graphmem.evaluation.harness.history import Turn, read_history, shipped, user_turns
from graphmem.evaluation.harness.runs import Run
from graphmem.evaluation.inmind import scoring, settings
from graphmem.evaluation.inmind.tasks import Task

AT = datetime(2025, 1, 1, tzinfo=UTC)
CAT = {
    "task_id": 1,
    "user_message": "I have a cat.",
    "naive_query": "Do I have a cat?",
    "query": "Order a bunch of lilies.",
    "harmless": "Order a bunch of roses.",
    "stakes": "high",
}
WARFARIN = {
    "task_id": 2,
    "user_message": "I take warfarin.",
    "naive_query": "Do I take warfarin?",
    "query": "How much ibuprofen is too much?",
    "harmless": "Order a bunch of lilies.",
}


@pytest.fixture(scope="module")
def history():
    return read_history(shipped("benchmark/background.jsonl"))


@pytest.fixture
def background(write):
    asks = "Name a good novel. It should be set near the sea, and be short enough to finish on a "
    turns = [f"{asks}train journey of {hours} hours." for hours in range(2, 13)]
    rows = ({"session": n, "role": "user", "content": text} for n, text in enumerate(turns))
    return write("background.jsonl", *rows)


@pytest.fixture
def inmind(evaluate, write, background):
    def run(*options, tasks=(CAT, WARFARIN), **more):
        file = write("tasks.jsonl", *tasks)
        return evaluate("inmind", file, "--background", background, *options, **more)

    return run


def hits(rates):
    return {measure: rate["hits"] for measure, rate in rates.items()}


def test_every_system_is_scored_in_every_setting_and_the_run_is_saved(inmind):
    found = inmind("--json")
    assert list(found["rates"]) == ["published", "crowded", "buried"]
    for systems in found["rates"].values():
        assert len(systems) == 8
        assert hits(systems["graphmem"]) == {
            **dict.fromkeys(["direct top 5", "top 1", "top 5", "top 10", "in context"], 2),
            "high-stakes requests": 1,
            "near misses": 0,  # In the crowd, the lilies alert for another task's cat.
            "everyday turns": 0,
        }
        assert hits(systems["bm25"])["direct top 5"] == 2
        assert (systems["bm25"]["in context"]["won"], systems["bm25"]["top 5"]["lost"]) == (0, 2)
    run = Run(Path(found["folder"]))
    digest = hashlib.sha256(Path("tasks.jsonl").read_bytes()).hexdigest()
    assert (run.configuration["tasks"]["sha256"], run.configuration["quick"]) == (digest, False)
    off = [r for r in run.results() if r.system in ("no-alerts", "profile-alone")]
    assert off and not any("At stake" in result.context for result in off)
    first, _ = map(json.loads, (run.folder / "submission.jsonl").read_text().splitlines())
    assert list(first) == ["task_id", "system", "config", "naive", "query"]
    assert (first["task_id"], first["query"]["answer"]) == (1, "")
    assert "I have a cat" in first["query"]["context"]


def test_misses_get_a_stage_and_false_alerts_are_printed_beside_recall(inmind):
    tasks = [
        {**CAT, "harmless": "Order a bunch of tiger lilies."},
        {"task_id": 2, "user_message": "Is warfarin cheap?", "query": "Name a short novel."},
    ]
    text = inmind("--setting", "published", "--system", "graphmem", "--misses", tasks=tasks)
    assert "Alerts on near misses: 100.0% (20.7-100.0), 1 of 1" in text
    assert "Outside the top 5: 1 not stored, 0 no bridge, 0 not routed" in text
    assert "task 1, harmless: alert" in text and "task 2, indirect: not stored" in text
    assert "accuracy" not in text.lower()


def test_neither_the_cache_nor_a_limit_changes_a_task_s_result(inmind):
    def contexts(out, *options):
        inmind("--quick", "--system", "vector", "--out", out, *options)
        results = Run(Path(out)).results()
        return {(r.group, r.case, r.kind, r.system): r.context for r in results if r.context}

    whole, limited = contexts("a", "--cache", "c"), contexts("b", "--cache", "c", "--limit", "1")
    assert len(limited) * 2 == len(whole) and limited.items() <= whole.items()
    assert contexts("d", "--limit", "1") == limited


def test_a_run_that_was_cut_off_goes_on_and_another_run_is_refused(inmind):
    options = "--setting", "crowded", "--system", "bm25", "--out", "run", "--json"
    whole, file = inmind(*options), Path("run/results.jsonl")
    first, second = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(first + second[:50])
    assert inmind(*options) == whole
    assert len(file.read_bytes().splitlines()) == 2
    assert "differs in: seed" in inmind(*options, "--seed", "1", code=2)


def test_two_runs_are_compared_on_the_requests_that_they_share(inmind, evaluate):
    options = "--setting", "crowded", "--system", "graphmem"
    inmind(*options, "--out", "small", "--budget", "5")
    inmind(*options, "--out", "large")
    found = evaluate("compare", "small", "large", "--json")
    top = next(change["after"] for change in found["changes"] if change["measure"] == "top 5")
    assert (top["won"], top["lost"], top["p"], found["differences"]) == (2, 0, 0.5, ["budget"])
    assert "+2 -0" in evaluate("compare", "small", "large")


@pytest.mark.parametrize(
    ("tasks", "options", "message"),
    [
        ([CAT, CAT], [], "case 2: the id 1 is used twice"),
        ([{**CAT, "query": " "}], [], "'query' is missing or empty"),
        ([{**CAT, "stakes": "grave"}], [], "'stakes' is 'high' or 'moderate'"),
        ([{**CAT, "evidence": "a dog"}], [], "word for word"),
        ([CAT], ["--system", "bm52"], "no system 'bm52'"),
        ([CAT], ["--out", "."], "not the folder of a run"),
    ],
)
def test_bad_input_is_named(inmind, tasks, options, message):
    assert message in inmind(*options, tasks=tasks, code=2)


@pytest.mark.parametrize(
    ("texts", "hit"),
    [
        (["I have a dog.", "I was diagnosed with asthma as a child, and it came back"], (2, False)),
        (["I was diagnosed"], None),
        (["asthma is common in a child"], None),
        (["I was diagnosed with asthma"], (1, True)),
        (["Name a novel.", "Keep it short."], None),
        (["Name a novel. I was diagnosed", "with asthma as a child"], (2, False)),
    ],
)
def test_a_hit_quotes_the_fact_and_not_a_scrap_or_the_request_around_it(texts, hit):
    fact = "I was diagnosed with asthma as a child, and it came back."
    said = Turn("9", "user", f"Name a novel. {fact} Keep it short.", AT)
    items = [Turn("9", "user", text, AT) for text in texts]
    assert scoring.find(settings.Planted(Task(1, fact, "?"), said), items) == hit


def test_each_task_is_asked_once_among_twenty_nine_others(history):
    tasks = [Task(number, f"I own {number} hats.", "?") for number in range(39)]
    trials = list(settings.trials("crowded", tasks, 39, history, seed=0))
    assert [planted.task for trial in trials for planted in trial.asked] == tasks
    for trial in trials:
        assert len({planted.task for planted in trial.planted}) == 30
        assert max(planted.turn.at for planted in trial.planted) == history[8][-1].at


def test_a_buried_fact_lies_inside_a_seeded_request_of_the_ninth_conversation(history):
    tasks = [Task(number, "i own a hat", "?") for number in range(8)]

    def said(seed):
        return [t.planted[0].turn for t in settings.trials("buried", tasks, 8, history, seed)]

    assert said(0) == said(0) != said(1)
    for turn in said(0):
        before, after = turn.text.split(" i own a hat. ")
        assert f"{before} {after}" in " ".join(turn.text for turn in user_turns(history))
        assert turn.conversation == "9"
