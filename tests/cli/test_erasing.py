import pytest


@pytest.mark.parametrize(
    "erasure",
    [
        ["delete", "ID"],
        ["delete-conversation", "pets"],
        ["reset", "--yes"],
        ["admin", "erase-user", "ana", "--yes"],
    ],
)
def test_a_dry_run_says_what_goes_and_stays_and_erases_nothing(run, known, cat, on_disk, erasure):
    args = [cat if arg == "ID" else arg for arg in erasure]
    preview = run(*args, "--dry-run").out
    assert all(part in preview for part in ("Would erase:", "fact", "Would stay:", "Kept for good"))
    assert known() == ["cat"]
    assert run(*args, "--json").json["complete"]
    assert known() == []
    assert not on_disk("have a cat")


def test_a_conversation_can_go_without_its_facts(run, known, cat):
    assert cat in run("delete-conversation", "pets", "--keep-facts").out.split("Stays:")[1]
    assert known() == ["cat"]


@pytest.mark.parametrize("erasure", [["reset"], ["admin", "erase-user", "ana"]])
def test_erasing_everything_needs_a_yes(run, known, cat, erasure):
    piped = run(*erasure, stdin="y\n")
    assert (piped.code, "--yes" in piped.err) == (2, True)
    declined = run(*erasure, answers=["n"])
    assert (declined.code, "1 fact and 1 message" in declined.err) == (1, True)
    assert run(*erasure, answers=[]).code == 1
    assert known() == ["cat"]
    run(*erasure, answers=["y"])
    assert known() == []
