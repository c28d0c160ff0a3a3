import ast
import runpy
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"
INSPECTING = ("hazards", "unlinked_facts", "concept_paths", "pack_changes")


@pytest.fixture
def script(capsys, monkeypatch):
    def run(name, *args):
        monkeypatch.setattr("sys.argv", [name, *map(str, args)])
        runpy.run_path(str(SCRIPTS / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", INSPECTING)
def test_a_script_uses_only_the_public_api(name):
    source = (SCRIPTS / f"{name}.py").read_text(encoding="utf-8")
    modules = {n.module for n in ast.walk(ast.parse(source)) if isinstance(n, ast.ImportFrom)}
    assert {module for module in modules if module.startswith("graphmem")} == {"graphmem"}


def test_hazards_lists_the_inherited_and_those_that_need_no_row(script, memory, store):
    memory.add(["I have a ragdoll.", "I'm allergic to quillberries.", "I take warfarin."])
    memory.end(next(fact.id for fact in memory.facts() if fact.concept == "warfarin"))
    found = script("hazards", store, "ana")
    assert "true lily" in found and "critical: 'quillberr" in found and "warning: " in found
    assert "I take warfarin" not in found
    assert "warning: " not in script("hazards", store, "ana", "--least", "critical")


def test_a_mistyped_user_does_not_pass_for_one_without_hazards(script, memory, store):
    memory.add("I have a cat.")
    with pytest.raises(SystemExit, match="no facts"):
        script("hazards", store, "anna")


def test_unlinked_facts_leaves_out_those_with_hazards(script, memory, store):
    memory.add("I have a cat.")
    [unknown] = memory.remember("owns", "zorblax").facts
    memory.remember("likes", "rice")
    first, second, total = script("unlinked_facts", store, "ana").splitlines()
    assert first.startswith(unknown.id) and first.endswith("no concept")
    assert second.endswith("no risk for likes rice") and total.startswith("2 of 3")


@pytest.mark.parametrize("name", ["hazards", "unlinked_facts"])
def test_a_mistyped_or_paused_store_does_not_pass_for_a_safe_one(
    script, name, memory, store, capsys
):
    with pytest.raises(SystemExit):
        script(name, missing := store.with_name("typo.db"), "ana")
    assert "no store" in capsys.readouterr().err and not missing.exists()
    memory.pause()
    with pytest.raises(SystemExit, match="paused"):
        script(name, store, "ana")


def test_concept_paths_meet_at_a_risk_whichever_comes_first(script):
    found = script("concept_paths", "Lilium", "ragdoll")
    assert "ragdoll -IS_A-> cat -RISK(keeps, critical)-> true-lily\n" in found
    assert "macaron -CONTAINS-> almond-flour -IS_A-> almond" in script(
        "concept_paths", "almond", "macaron"
    )
    with pytest.raises(SystemExit, match="no concept called 'zorblax'"):
        script("concept_paths", "cat", "zorblax")


def test_pack_changes_shows_new_hazards_and_leaves_the_store_alone(script, memory, store, tmp_path):
    memory.add("I have a cat.")
    before = memory.export()
    (pack := tmp_path / "pack").mkdir()
    (pack / "concepts.csv").write_text("id,kind,names\nfenwort,plant,fenwort\n")
    (pack / "risks.csv").write_text(
        "condition,hazard,severity,reason,provenance\ncat,fenwort,warning,It upsets cats.,made up\n"
    )
    assert script("pack_changes", pack, "--of", store, "ana").splitlines() == [
        "+ fact: 'I have a cat.' -HAZARD-> fenwort (warning; It upsets cats.)",
        "+ map: cat -RISK-> fenwort (keeps; warning; It upsets cats.)",
        "+ map: fenwort is called 'fenwort'",
        "+ map: fenwort is of the kind plant",
        "4 added, 0 removed.",
    ]
    assert memory.export() == before


def test_the_picture_shows_the_path_that_recall_gives_today():
    names = runpy.run_path(str(SCRIPTS / "draw_cat_to_lily.py"))
    assert names["picture"]() == names["PICTURE"].read_text(encoding="utf-8")
