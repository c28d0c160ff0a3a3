def test_a_policy_changes_only_what_is_given(run):
    run("admin", "policy", "--categories", "health,union", "--retention-days", 90)
    assert run("admin", "policy", "--disable", "--json").json == {
        "enabled": False,
        "categories": ["health", "union"],
        "retention_days": 90,
        "version_days": 30,
    }
    assert "switched memory off" in run("add", "I have a cat.").err
    run("admin", "policy", "--enable", "--categories", "none", "--retention-days", "none")
    assert "kept: until deleted" in run("admin", "policy").out
    assert "policy forbids" in run("add", "I take warfarin.", "--consent", "all").err


def test_only_members_open_a_shared_space(run):
    assert run("admin", "members", "team", "--add", "ana", "--add", "ben").out == "ana\nben\n"
    assert run("facts", "--shared", "team").code == 0
    run("admin", "members", "team", "--remove", "ana")
    assert run("facts", "--shared", "team").code == 1


def test_counts_show_numbers_and_no_words(run, cat):
    assert run("admin", "counts").out.splitlines()[-1].split() == ["ana", "1", "1", "1"]
