import pytest

WRITES = [["add", "I take warfarin."], ["remember", "takes", "warfarin"]]


@pytest.mark.parametrize("write", WRITES)
def test_without_a_terminal_it_says_what_was_not_stored(run, known, on_disk, write):
    result = run(*write, "--json")
    assert result.json["needs_consent"] == ["health"]
    assert "--consent health" in result.err
    assert not on_disk("warfarin")
    run(*write, "--consent", "health")
    assert known() == ["warfarin"]


def test_reading_warns_of_what_was_withheld_until_it_is_added_again(run):
    run("add", "I take warfarin.")
    assert "--consent health" in run("check", "Take an aspirin.").err
    run("add", "I take warfarin.", "--consent", "health")
    assert run("check", "Take an aspirin.").err == ""


@pytest.mark.parametrize("write", WRITES)
def test_a_yes_keeps_the_fact_and_holds_from_then_on(run, known, write):
    receipt = run(*write, "--json", answers=["y"]).json
    assert (receipt["needs_consent"], receipt["withheld"]) == ([], [])
    assert [fact["concept"] for fact in receipt["facts"]] == ["warfarin"]
    run("add", "I have asthma.")
    assert known() == ["warfarin", "asthma"]


def test_a_write_that_was_kept_after_a_yes_can_be_undone(run, known):
    run("undo", run("add", "I take warfarin.", "--json", answers=["y"]).json["id"])
    assert known() == []


@pytest.mark.parametrize("answer", ["n", ""])
def test_anything_but_a_yes_stores_nothing(run, on_disk, answer):
    assert "Not stored" in run("add", "I take warfarin.", answers=[answer]).err
    assert not on_disk("warfarin")


def test_an_edit_asks_too(run, known, cat):
    run("edit", cat, "I take warfarin.", answers=["y"])
    assert known() == ["warfarin"]


def test_a_withdrawal_erases_and_is_not_asked_about_again(run, known, on_disk):
    run("grant", "health")
    run("add", "I take warfarin.")
    assert "warfarin" in run("withdraw", "health", "--dry-run").out
    assert known() == ["warfarin"]
    run("withdraw", "health")
    assert "graphmem grant health" in run("add", "I take warfarin daily.", answers=["y"]).err
    assert not on_disk("warfarin")
