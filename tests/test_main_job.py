"""A fact is mentioned once, many conversations pass, and a request puts it at stake."""

import json
from datetime import timedelta
from itertools import pairwise, product

import pytest

import graphmem
from graphmem import InputError, Memory, StoreError

TOPICS = ["a budget spreadsheet", "a best man's speech", "my bike's gears", "a history quiz",
          "a wedding toast", "photos of flowers", "a cake stand", "a work rota", "a chess opening",
          "a leaking tap"]  # fmt: skip
OPENERS = ["Can you help with {}?", "I spent the evening on {}.", "Any tips for {}?", "Back to {}."]


def bury(memory, clock, fact):
    memory.add(fact, conversation="long ago")
    for number, (opener, topic) in enumerate(product(OPENERS, TOPICS)):
        clock.advance(days=1)
        turns = [("user", opener.format(topic)), ("assistant", f"Here is a plan for {topic}.")]
        memory.add(turns, conversation=str(number))


@pytest.mark.parametrize(
    ("fact", "request_", "on_the_path"),
    [
        ("Miso, my cat, woke me at five again.", "Which flowers make a good centerpiece?", "lily"),
        ("I have a tree-nut allergy.", "Give me a macaron recipe", "tree nut"),
        ("I take carbamazepine twice a day.", "Is grapefruit juice good for me?", "grapefruit"),
        ("I have hearing loss.", "book me a restaurant", "noise"),
    ],
)
def test_a_buried_fact_raises_an_alert_with_its_path(memory, clock, fact, request_, on_the_path):
    bury(memory, clock, fact)
    recall = memory.recall(request_)
    [alert] = recall.alerts
    assert alert.fact.text == fact == recall.items[0].text == alert.path[-1].target
    assert alert.fact.sources[0].conversation == "long ago"
    assert any(on_the_path in step.target for step in alert.path)
    assert all(one.target == other.source for one, other in pairwise(alert.path))
    assert alert.reason in recall.text
    assert memory.recall("How do I sort a list in Python?").alerts == []


def test_results_are_plain_json(memory):
    receipt = memory.add("I have a cat.", metadata={"channel": "chat"})
    results = [receipt, memory.recall("lilies?"), memory.check("Buy lilies"), *memory.search("cat")]
    data = json.loads(json.dumps([result.to_dict() for result in results]))
    assert data[1]["alerts"][0]["fact"]["metadata"] == {"channel": "chat"}


def test_the_public_surface_is_deliberate():
    assert all(getattr(graphmem, name) for name in graphmem.__all__)
    errors = [getattr(graphmem, name) for name in graphmem.__all__ if name.endswith("Error")]
    assert all(issubclass(error, graphmem.GraphmemError) for error in errors)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"user": ""}, "user must be text"),
        ({"user": None}, "user must be text"),
        ({"user": "a", "consent": {"helth"}}, "Did you mean 'health'"),
        ({"user": "a", "project": "p", "shared": "s"}, "not both"),
        ({"user": "a", "mounts": {"personal": "yes"}}, "'ro' or 'rw'"),
        ({"user": "a", "half_lives": {"episode": timedelta(0)}}, "half_lives"),
        ({"user": "a", "clock": 3}, "clock must be a function"),
    ],
)
def test_bad_arguments_name_their_cause_and_create_no_file(store, options, cause):
    with pytest.raises(InputError, match=cause):
        Memory(store, **options)
    assert not store.exists()


def test_after_close_the_one_file_holds_everything(store, tmp_path):
    with Memory(store, user="ana") as memory:
        memory.add("I have a cat.")
    with pytest.raises(StoreError, match="closed"):
        memory.facts()
    (copy := tmp_path / "copy.db").write_bytes(store.read_bytes())
    with Memory(copy, user="ana") as memory:
        assert [fact.concept for fact in memory.facts()] == ["cat"]
