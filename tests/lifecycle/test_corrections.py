import pytest

from graphmem import InputError, NotFoundError


def test_a_pinned_fact_says_why_it_is_in_the_profile(memory):
    fact = memory.add("I collect stamps.", conversation="hobbies").facts[0]
    memory.pin(fact.id)
    (shown,) = memory.recall("What is the capital of Peru?").profile
    assert shown.profile_reason == "It is pinned."
    assert shown.sources[0].conversation == "hobbies"


def test_an_ended_fact_is_history_until_it_is_confirmed(memory):
    fact = memory.add("I have a cat.").facts[0]
    memory.end(fact.id)
    assert not memory.recall("Should I buy lilies?").alerts
    assert memory.history(fact.id).fact.status == "ended"
    memory.confirm(fact.id)
    assert memory.recall("Should I buy lilies?").alerts


def test_a_dismissed_alert_leaves_the_facts_other_alerts(memory):
    memory.add("I take warfarin.")
    memory.dismiss(memory.recall("Can I take ibuprofen?").alerts[0].id)
    assert not memory.recall("Can I take ibuprofen?").alerts
    assert memory.recall("Can I take aspirin?").alerts


def test_a_recall_is_traced_without_its_request(memory, on_disk):
    fact = memory.add("I have a cat.").facts[0]
    recall = memory.recall("Should I buy lilies in Xanthorpe?")
    (event,) = (event for event in memory.log() if event.id == recall.id)
    assert fact.id in event.targets
    assert not on_disk("xanthorpe")


def test_corrections_take_the_right_kind_of_id(memory):
    fact = memory.add("I have a cat.").facts[0]
    with pytest.raises(NotFoundError, match="facts only"):
        memory.pin(fact.sources[0].message)
    with pytest.raises(InputError, match="not the id of an alert"):
        memory.dismiss(fact.id)
