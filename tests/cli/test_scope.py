import sys

import pytest


def test_options_hold_before_and_after_the_verb(run, known):
    run("--user", "ben", "add", "I have a cat.")
    assert known("--user", "ben") == ["cat"]
    assert len(run("--json", "--user", "ben", "facts").json) == 1
    assert known() == []


def test_a_later_option_beats_an_earlier_one(run, cat):
    assert run("--user", "ben", "facts", "--user", "ana", "--json").json[0]["id"] == cat


def test_repeated_options_add_up_across_the_verb(run):
    said = "I take warfarin. I am a Muslim."
    receipt = run("--consent", "health", "add", said, "--consent", "religion", "--json").json
    assert receipt["withheld"] == []
    assert len(receipt["facts"]) == 2


def test_lists_come_from_the_environment(run, known, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_CONSENT", "religion, health")
    run("add", "I take warfarin.")
    assert known() == ["warfarin"]


def test_options_hold_at_each_level_of_admin(run, cat):
    for args in (["--tenant", "t", "admin"], ["admin", "--tenant", "t"]):
        assert run(*args, "counts", "--json").json == []
    assert run("--json", "admin", "counts").json[0]["user"] == "ana"


def test_a_mount_is_read_only_unless_it_says_otherwise(run, known, cat):
    assert known("--project", "garden") == []
    assert known("--project", "garden", "--mount", "personal") == ["cat"]
    assert run("pin", cat, "--project", "garden", "--mount", "personal").code == 1
    assert run("pin", cat, "--project", "garden", "--mount", "personal=rw").code == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux names the folder by a variable.")
def test_store_and_user_have_defaults(run, monkeypatch, tmp_path):
    monkeypatch.delenv("GRAPHMEM_STORE")
    monkeypatch.delenv("GRAPHMEM_USER")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("LOGNAME", "cleo")
    assert run("add", "I have a cat.", "--json").json["facts"][0]["author"] == "cleo"
    assert (tmp_path / "graphmem" / "memory.db").is_file()


def test_reading_a_store_that_did_not_exist_says_so(run, tmp_path):
    assert "new and empty" in run("check", "Lilies", "--store", tmp_path / "typo.db").err
