import os

import pytest


def test_an_export_is_restored_once(run, known, cat, tmp_path):
    run("export", file := tmp_path / "ana.json")
    other = ["--store", tmp_path / "other.db"]
    assert "Restored 1 message" in run("restore", file, *other).out
    assert "Nothing changed" in run("restore", "-", *other, stdin=run("export").out).out
    assert known(*other) == ["cat"]


def test_a_restore_asks_for_consent(run, known, tmp_path):
    run("add", "I take warfarin.", "--consent", "health")
    run("export", file := tmp_path / "ana.json")
    run("restore", file, "--user", "ben", answers=["y"])
    assert known("--user", "ben") == ["warfarin"]


@pytest.mark.skipif(os.name != "posix", reason="File modes are POSIX's.")
def test_an_export_is_private_even_over_a_public_file(run, cat, tmp_path):
    (file := tmp_path / "ana.md").touch(mode=0o644)
    run("export", file)
    assert file.stat().st_mode & 0o777 == 0o600
    assert file.read_text().startswith("# What is remembered about ana")


def test_markdown_stays_json_when_json_is_asked_for(run, cat):
    assert "I have a cat." in run("export", "--format", "markdown", "--json").json["markdown"]


def test_an_export_never_replaces_the_store(run, known, cat, store):
    assert "is a database" in run("export", store).err
    assert known() == ["cat"]


def test_unusable_files_are_named(run, cat, tmp_path):
    (page := tmp_path / "page.md").write_text("# A page")
    assert "page.md is not valid JSON" in run("restore", page).err
    assert "Cannot read" in run("restore", tmp_path / "missing.json").err
    assert "Cannot write" in run("export", tmp_path / "missing" / "ana.json").err
