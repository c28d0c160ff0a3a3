import json

import pytest

from graphmem import InputError
from graphmem.cli import main
from graphmem.evaluation import cases


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit:
        main(["eval", *map(str, arguments), "--json"])
    assert not exit.value.code
    return json.loads(capsys.readouterr().out)


def test_cases_count_both_hits_and_false_alerts(tmp_path):
    right = {"said": "I have a cat.", "risky": "Buy lilies", "harmless": "Buy roses"}
    write(
        tmp_path / "hazards.jsonl", right, {**right, "risky": "Buy socks", "harmless": "Buy lilies"}
    )
    assert [(found.rate, len(found.misses)) for found in cases.score(tmp_path)] == [(0.5, 1)] * 2


def test_everyday_lists_the_turns_that_alert(tmp_path, capsys):
    facts = write(tmp_path / "facts.jsonl", {"said": "I have a cat."})
    turns = ({"role": "user", "content": text} for text in ("Buy lilies", "Buy socks"))
    found = run(capsys, "everyday", facts, "--background", write(tmp_path / "turns.jsonl", *turns))
    assert (found["turns"], [turn["text"] for turn in found["alerting"]]) == (2, ["Buy lilies"])


def test_a_broken_case_is_named_by_its_line(tmp_path):
    write(tmp_path / "not-facts.jsonl", {"said": "a", "risky": "b"}, {"said": "a"})
    with pytest.raises(InputError, match=r"line 2: the field 'risky'"):
        cases.score(tmp_path)
