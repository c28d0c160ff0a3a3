import json
import os

import networkx as nx
import pytest

from graphmem.graph import engine

FLOWERS = "Which flowers make a good centerpiece?"


@pytest.fixture(autouse=True)
def cat(command):
    _, out, _ = command("add", "I have a cat called [bold]Miso\x1b[2J.", "--json")
    return json.loads(out)["facts"][0]


def test_why_draws_the_path_as_a_tree(command, cat):
    code, out, _ = command("why", FLOWERS, "--expect", cat["id"])
    lines = out.splitlines()
    stops = (
        "── flowers",
        "── includes true lily",
        "── risk_for cat",
        '── keeps "I have a cat',
        "── CRITICAL",
    )
    depths = [next(line.index(stop) for line in lines if stop in line) for stop in stops]
    assert code == 0 and depths == [5, 9, 13, 17, 21]
    assert "Expected fact: Recalled" in out
    assert "[bold]Miso" in out and "\x1b" not in out


def test_why_names_the_stage_that_lost_a_fact(command):
    assert "Not stored" in command("why", FLOWERS, "--expect", "I play the oboe")[1]
    _, out, _ = command("why", FLOWERS, "--expect", "cat", "--budget", 5, "--json")
    assert json.loads(out)["expected"]["stage"] == "not_routed"


def test_cypher_prints_a_table_or_json(command, cat):
    query = "MATCH (f:Fact {concept: $c}) RETURN f.text AS said, interval('1 day') AS wait, f"
    code, out, err = command("cypher", query, "--parameters", '{"c": "cat"}')
    assert (code, err.strip()) == (0, "1 row") and "said" in out and "\x1b" not in out
    [row] = json.loads(command("cypher", query, "--parameters", '{"c": "cat"}', "--json")[1])
    assert (row["said"], row["f"]["created_at"]) == (cat["text"], cat["created_at"])
    code, _, err = command("cypher", query)
    assert code == 2 and "$c" in err


def test_graph_prints_mermaid_and_warns_when_it_is_too_much(command):
    code, out, err = command("graph", "--request", FLOWERS)
    assert (code, err) == (0, "") and out.startswith("flowchart LR") and '"critical risk"' in out
    assert "more than Mermaid draws" in command("graph", "--extent", "all")[2]


def test_the_format_follows_the_name_and_the_file_is_private(command, cat, tmp_path):
    files = [tmp_path / name for name in ("a.graphml", "a.html", "a.kuzu")]
    assert [command("graph", file, "--extent", "hazards")[0] for file in files] == [0, 0, 0]
    assert nx.read_graphml(files[0]).has_edge(cat["id"], "true-lily")
    assert files[1].read_text(encoding="utf-8").startswith("<!doctype html>")
    with engine.kuzu.Database(files[2], read_only=True, **engine._OPTIONS) as database:
        query = "MATCH (f:Fact)-[:ABOUT]->()-[:RISK]->(:Concept {id: 'true-lily'}) RETURN f.text"
        assert engine.run(database, query, {}) == [{"f.text": cat["text"]}]
    assert os.name == "nt" or {file.stat().st_mode & 0o777 for file in files} == {0o600}
    assert not list(tmp_path.glob(".graphmem-*"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--format", "kuzu"], "needs a file"),
        (["graph.png"], "Give --format"),
        (["memory.db", "--format", "kuzu", "--extent", "facts"], "already exists"),
        (["memory.db", "--format", "html"], "is a database"),
        (["nowhere/a.kuzu", "--extent", "facts"], "Cannot write"),
    ],
)
def test_an_export_that_cannot_be_written_spares_the_store(
    command, tmp_path, monkeypatch, args, message
):
    monkeypatch.chdir(tmp_path)
    code, _, err = command("graph", *args)
    assert code == 2 and message in err
    assert "Miso" in command("facts")[1]


@pytest.mark.parametrize(
    "args", [["why", FLOWERS], ["graph"], ["cypher", "MATCH (f:Fact) RETURN f"]]
)
def test_a_pause_is_not_taken_for_an_empty_memory(command, args):
    command("pause")
    code, out, err = command(*args)
    assert code == 0 and "paused" in err and "Miso" not in out
