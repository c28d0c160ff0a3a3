import json

import pytest

from graphmem.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(["ontology", *arguments])
        out, error = capsys.readouterr()
        return exit.value.code, json.loads(out) if "--json" in arguments else out + error

    return run


def test_a_new_pack_passes_lint_and_a_wrong_case_is_named(run, tmp_path):
    assert len(run("new", "mine", "--json")[1]["files"]) == 4
    assert run("lint", "mine", "--json") == (0, {"packs": ["mine"], "findings": []})

    with (tmp_path / "mine" / "cases.csv").open("a") as cases:
        cases.write("I have a hedgehog.,Is terry cloth cheap?,quiet\n")
    code, result = run("test", "mine", "--json")
    [failure] = result["failures"]
    assert (code, result["passed"], failure["row"]) == (1, 2, 4)
    assert failure["explanation"]["outcome"] == "alert"


def test_lint_gives_each_fault_its_place(run, tmp_path):
    (file := tmp_path / "concepts.csv").write_text("id,is_a\nquillzol,warfarine\n")
    code, result = run("lint", ".", "--json")
    [finding] = result["findings"]
    assert (code, finding["file"], finding["row"], finding["column"]) == (1, str(file), 2, "is_a")
    assert "Did you mean 'warfarin'?" in finding["message"]


def test_explain_needs_no_pack(run):
    code, result = run("explain", "I have a cat.", "Should I buy lilies?", "--json")
    assert (code, result["outcome"], result["facts"][0]["concept"]) == (0, "alert", "cat")


def test_stats_and_export_take_a_built_in_name(run):
    _, exported = run("export", "study", "study.xlsx", "--json")
    code, text = run("stats", "study")
    assert code == 0
    assert text.split()[-6] == "total"
    assert text.split()[-1] == str(exported["rows"]["cases"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["new", "pack.csv"], "Name a folder"),
        (["lint", "nowhere"], "The built-in packs are"),
        (["export", "toxicity"], "must end in .xlsx"),
        (["export", "law", "work", "out.xlsx"], "one pack at most"),
        (["explain", " ", "Which flowers?"], "both a fact and a request"),
    ],
)
def test_bad_input_fails_with_its_cause(run, arguments, cause):
    code, text = run(*arguments)
    assert code
    assert cause in text
