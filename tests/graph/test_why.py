import json
import sqlite3
from collections import OrderedDict
from contextlib import closing

import pytest

from graphmem import InputError
from graphmem.state import waiting

CAT, FLOWERS = "Miso, my cat, woke me at five again.", "Which flowers make a good centerpiece?"
SORTING = "How do I sort a list in Python?"
SAVING = "I'm saving every penny for a house deposit."


def outcome(memory, request, expect, **options):
    verdict = memory.why(request, expect=expect, **options).expected
    return verdict.stage, verdict.cause


def test_why_gives_what_recall_gives_with_the_paths(memory):
    memory.add([CAT, "I take warfarin.", "The florist on Elm Street has good flowers."])
    found, recall = memory.why(FLOWERS), memory.recall(FLOWERS)
    assert found.alerts[0].id == recall.alerts[0].id
    assert [trace.item for trace in found.traces if trace.in_text] == recall.items
    assert found.traces[0].path == recall.alerts[0].path
    assert {trace.item.via for trace in found.traces} >= {"alert", "profile"}
    assert found.expected is None
    assert "flower" in json.loads(json.dumps(found.to_dict()))["concepts"][0]


@pytest.mark.parametrize(
    ("said", "request_", "condition", "link"),
    [
        (SAVING, "Should I splurge on the new iPhone?", "savings goal", "resembles"),
        ("I don't have a car.", "Plan me a weekend in the Highlands", "no car", "is_in"),
    ],
)
def test_a_bridge_of_similarity_names_its_trigger_and_its_condition(
    memory, said, request_, condition, link
):
    memory.add(["I love jazz.", said])
    found = memory.why(request_, expect=said)
    asked, bears, about = next(trace.path for trace in found.traces if trace.item.text == said)
    assert (asked.source, asked.link, asked.target) == ("the request", "resembles", bears.source)
    assert {*bears.source.split()} & {"splurge", "weekend"}
    assert (bears.link, bears.target) == ("bears_on", condition)
    assert (about.source, about.link, about.target) == (condition, link, said)
    assert found.expected.path == (asked, bears, about)
    assert not any(trace.path for trace in found.traces if trace.item.text != said)


def test_why_leaves_the_store_as_it_was(memory, store):
    def rows():
        with closing(sqlite3.connect(store)) as connection:
            return list(connection.iterdump())

    memory.add(CAT)
    before = rows()
    memory.why(FLOWERS, expect="my cat")
    memory.why(FLOWERS, expect="something never said")
    assert rows() == before


def test_a_fact_is_expected_by_its_id_its_message_or_its_words(memory):
    [fact] = memory.add(CAT).facts
    for expect in (fact.id, fact.sources[0].message, CAT, "MISO my cat", "I have a cat"):
        verdict = memory.why(FLOWERS, expect=expect).expected
        assert (verdict.stage, verdict.cause, verdict.fact.id) == ("recalled", "alert", fact.id)


def test_what_was_never_said_erased_or_is_another_users_is_not_stored(memory, open_memory):
    [theirs] = open_memory("ben").add("I have a dog.").facts
    [erased] = memory.add(CAT).facts
    memory.delete(erased.id)
    for expect in ("I play the oboe", CAT, erased.id, theirs.id, "I have a dog"):
        assert outcome(memory, FLOWERS, expect) == ("not_stored", "unknown")


def test_a_secret_is_named_as_the_cause_and_not_repeated(memory):
    memory.add(said := "My wifi password is hunter2.")
    found = memory.why("How do I get online?", expect=said)
    assert (found.expected.stage, found.expected.cause) == ("not_stored", "secret")
    assert "hunter2" not in json.dumps(found.to_dict())


def test_words_without_consent_protect_this_process_and_are_lost_to_others(
    open_memory, monkeypatch
):
    memory = open_memory(consent=())
    memory.add(said := "I take warfarin.")
    verdict = memory.why(request := "Can I take ibuprofen?", expect=said).expected
    assert verdict.stage == "recalled" and "waits for consent" in verdict.reason
    monkeypatch.setattr(waiting, "_rooms", OrderedDict())
    monkeypatch.setattr(waiting, "_sizes", {})
    assert outcome(memory, request, said) == ("not_stored", "consent")
    memory.grant("health")
    assert "said again" in memory.why(request, expect=said).expected.reason


def test_a_message_that_gave_no_fact_is_told_apart(memory):
    memory.add([{"role": "assistant", "content": "Your ragdoll sounds lovely."}])
    verdict = memory.why(SORTING, expect="ragdoll sounds lovely").expected
    assert (verdict.stage, verdict.cause, verdict.fact) == ("not_stored", "no_fact", None)
    assert "assistant's" in verdict.reason and verdict.message.startswith("m_")
    assert outcome(memory, "What sounds lovely about my ragdoll?", "ragdoll")[0] == "recalled"


def test_an_ended_fact_says_when(memory):
    memory.end(memory.add(CAT).facts[0].id)
    verdict = memory.why(FLOWERS, expect="my cat").expected
    assert (verdict.stage, verdict.cause) == ("not_stored", "ended")
    assert "2025-03-10" in verdict.reason


def test_an_alert_without_room_is_not_routed(memory):
    memory.add(CAT)
    found = memory.why(FLOWERS, expect="my cat", budget=5)
    assert (found.expected.stage, found.expected.cause) == ("not_routed", "budget")
    assert [trace.in_text for trace in found.traces] == [False]


def test_a_dismissed_alert_is_the_cause_even_where_the_profile_holds_the_fact(memory):
    memory.add(CAT)
    memory.dismiss((alert := memory.recall(FLOWERS).alerts[0]).id)
    verdict = memory.why(FLOWERS, expect="my cat").expected
    assert (verdict.stage, verdict.cause, verdict.path) == ("recalled", "profile", alert.path)
    assert "dismissed" in verdict.reason
    assert outcome(memory, FLOWERS, "my cat", budget=0) == ("not_routed", "dismissed")


def test_another_persons_fact_shows_the_path_that_was_not_taken(memory):
    memory.add("My colleague takes warfarin.")
    verdict = memory.why("Can I take Aleve?", expect="warfarin", budget=0).expected
    assert (verdict.stage, verdict.cause) == ("not_routed", "another_person")
    assert verdict.path == memory.recall("Can my colleague take Aleve?").alerts[0].path


@pytest.mark.parametrize(
    ("relation", "concept", "request_", "cause"),
    [
        ("keeps", "cat", "Should I refinance my mortgage?", "no_risk"),
        ("keeps", "cat", "What is the square root of 81?", "nothing_named"),
        ("owns", "zorblax", "How do I renew my passport?", "no_concept"),
    ],
)
def test_no_bridge_names_the_end_that_is_missing(memory, relation, concept, request_, cause):
    [fact] = memory.remember(relation, concept).facts
    assert outcome(memory, request_, fact.id, budget=0) == ("no_bridge", cause)


def test_a_paused_or_incognito_handle_reveals_nothing(memory, open_memory):
    memory.add(CAT)
    hidden = open_memory(incognito=True).why(FLOWERS, expect="cat")
    memory.pause()
    for found, status in ((hidden, "incognito"), (memory.why(FLOWERS, expect="cat"), "paused")):
        assert (found.status, found.expected.cause) == (status, "not_looked")
        assert "Miso" not in json.dumps(found.to_dict())


@pytest.mark.parametrize("options", [{"expect": " ?"}, {"expect": 7}, {"budget": -1}])
def test_a_bad_argument_is_named(memory, options):
    with pytest.raises(InputError, match=next(iter(options))):
        memory.why(FLOWERS, **options)
