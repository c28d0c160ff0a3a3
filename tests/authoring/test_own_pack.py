import pytest

from graphmem import PackError
from graphmem.authoring.linting import lint_packs
from graphmem.authoring.packs import find_packs, own_paths
from graphmem.authoring.stats import Stats, count


def test_a_pack_extends_the_built_in_ones(open_memory, own_pack):
    memory = open_memory(packs=[own_pack])
    memory.add("I have a mouser.")
    [alert] = memory.recall("Should I plant an oleander?").alerts
    assert (alert.fact.concept, alert.severity) == ("cat", "critical")


def test_a_pack_overrides_one_row_and_switches_off_another(open_memory, own_pack):
    plain, extended = open_memory(), open_memory(packs=[own_pack])
    plain.add("I have a cat.")
    lilies, antifreeze = "Should I buy stargazer lilies?", "Which antifreeze should I buy?"
    assert plain.recall(lilies).alerts[0].severity == "critical"
    assert plain.recall(antifreeze).alerts

    [alert] = extended.recall(lilies).alerts
    assert (alert.severity, alert.reason) == ("warning", "Our own wording.")
    assert alert.provenance == "a test"
    assert extended.recall(antifreeze).alerts == []


def test_what_was_said_earlier_links_to_a_new_pack(open_memory, own_pack):
    with open_memory() as before:
        before.add("I take zorbitol every morning.")
        assert before.recall("How do I bake a quill tart?").alerts == []

    after = open_memory(packs=[own_pack])
    [alert] = after.recall("How do I bake a quill tart?").alerts
    assert alert.fact.concept == "zorbitol"
    assert len(after.facts()) == 1


def test_stats_count_only_what_the_pack_brings(own_pack):
    [stats], _ = count(find_packs([own_pack]))
    risks = {"critical": 1, "warning": 3, "info": 1, "off": 1}
    assert stats == Stats(own_pack.name, 7, 2, 2, 1, 0, risks, 0)


def test_brands_and_breeds_are_no_conditions(tmp_path):
    rows = (
        "id,kind,is_a,contains\nzorbhound,,dog,\nzorbex,medicine,,ibuprofen\nzorbosis,condition,,"
    )
    (tmp_path / "concepts.csv").write_text(rows)
    _, total = count(find_packs([tmp_path]))
    assert (total.concepts, total.conditions, total.conditions_with_risk) == (3, 1, 0)


def test_lint_shows_the_harm_that_a_pack_does_to_a_built_in_row(tmp_path):
    (tmp_path / "concepts.csv").write_text("id,is_a\nchinchilla,!rodent-pet")
    assert "'chinchilla' is new" in lint_packs(find_packs([tmp_path]))[0].message


def test_a_built_in_pack_is_found_by_name_or_path_and_not_loaded_twice():
    [pack] = find_packs(["toxicity"])
    assert find_packs([pack.path, "Toxicity"]) == [pack]
    assert own_paths([pack]) == []
    with pytest.raises(PackError, match="Did you mean 'toxicity'"):
        find_packs(["toxicty"])
