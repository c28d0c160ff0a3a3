from datetime import timedelta

import pytest

from graphmem.clock import wall_clock

FLOWERS = "Which flowers make a good centerpiece?"


def test_add_reads_standard_input_and_keeps_its_options(run):
    options = ["--conversation", "c1", "--at", "10 March 2024", "--metadata", '{"app": "x"}']
    [fact] = run("add", *options, "--json", stdin="I have a cat.\n").json["facts"]
    assert fact["metadata"] == {"app": "x"}
    assert fact["sources"][0]["at"].startswith("2024-03-10")
    assert 'Said on 2024-03-10 in conversation "c1"' in run("facts").out


def test_the_assistants_turn_makes_no_fact(run, known):
    assert "Stored 1 message" in run("add", "I have a cat.", "--role", "assistant").out
    assert known() == []


def test_a_secret_is_reported_and_not_stored(run, on_disk):
    assert "a secret" in run("add", "My password is hunter2x9.").err
    assert not on_disk("hunter2x9")


def test_remember_states_a_fact(run):
    result = run("remember", "allergic_to", "peanut", "--subject", "my son", "--consent", "health")
    assert "son is allergic to peanut" in result.out


def test_recall_shows_the_alert_and_its_path(run, cat):
    shown = run("recall", FLOWERS).out
    assert "CRITICAL" in shown
    assert "Path: flowers" in shown
    assert cat in shown


def test_recall_gives_the_prompts_text_within_the_budget(run, cat):
    assert run("recall", FLOWERS, "--prompt").out.startswith("<graphmem>")
    tight = run("recall", FLOWERS, "--budget", 0, "--json").json
    assert (tight["text"], len(tight["alerts"])) == ("", 1)


def test_a_dismissed_alert_stays_silent(run, cat):
    [alert] = run("check", "Go with stargazer lilies", "--json").json["alerts"]
    run("dismiss", alert["id"])
    assert "No alert" in run("check", "Go with stargazer lilies").out


@pytest.mark.parametrize("verb", ["recall", "check", "search", "add"])
def test_a_paused_memory_says_so_and_claims_nothing(run, cat, verb):
    run("pause")
    result = run(verb, "Lilies for my cat")
    assert (result.out, "paused" in result.err) == ("", True)
    run("resume")
    assert run(verb, "Lilies for my cat").out


def test_incognito_stores_nothing(run, known):
    assert "incognito" in run("--incognito", "add", "I have a cat.").err
    assert known() == []


def test_facts_say_why_they_are_in_the_profile(run, cat):
    run("pin", cat)
    assert "In the profile: It is pinned." in run("facts").out
    run("unpin", cat)
    assert "pinned" not in run("facts").out


def test_a_fact_in_doubt_is_marked_until_confirmed(run):
    weeks_ago = (wall_clock() - timedelta(weeks=5)).isoformat()
    said = ["I'm taking amoxicillin for a week.", "--at", weeks_ago, "--consent", "health"]
    [fact] = run("add", *said, "--json").json["facts"]
    assert "Unconfirmed" in run("facts").out
    run("confirm", fact["id"])
    assert "Unconfirmed" not in run("facts").out


def test_the_printed_receipt_undoes_the_write(run, known, cat):
    receipt = run("end", cat).out.split()[-1]
    assert known() == []
    assert "Put back" in run("undo", receipt).out
    assert known() == ["cat"]


def test_history_keeps_an_edited_facts_words_until_they_are_redacted(run, cat):
    assert "keeps dog" in run("edit", cat, "I have a dog.").out
    assert 'the earlier version "I have a cat."' in run("redact", cat, "--dry-run").out
    assert 'it read "I have a cat."' in run("history", cat).out
    run("redact", cat)
    assert "it read" not in run("history", cat).out


def test_the_log_gives_reasons_in_plain_words(run):
    run("add", "I live in Leeds.", "--at", "2024-01-01")
    run("add", "I live in Madrid.", "--at", "2024-06-01")
    run("add", "I have a cat.")
    run("recall", FLOWERS)
    shown = run("log").out
    assert 'Retired: superseded by "I live in Madrid."' in shown
    assert '    "I live in Leeds."' in shown
    assert "Reinforced, because a recall used it." in shown
    assert len(run("log", "--last", 2, "--json").json) == 2


def test_sleep_retires_what_has_faded_and_the_log_says_when(run, memory):
    memory.add("I love jazz.")
    assert "Expired" in run("sleep").out
    assert "expired at the age of" in run("log").out


def test_a_long_fact_stays_on_one_line_in_a_pipe(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    run("add", said := "My cat Miso woke me at five again this morning.")
    assert said in run("facts").out


def test_the_log_has_no_words_of_an_erased_fact(run, cat):
    run("delete", cat)
    shown = run("log").out
    assert f"now erased ({cat})" in shown
    assert "have a cat" not in shown
