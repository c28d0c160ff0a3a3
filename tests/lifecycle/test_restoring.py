import copy
import json

import pytest

from graphmem import InputError, Memory

CONTENT = ("facts", "sources", "endings", "messages", "versions", "uses", "dismissed", "tombstones")


def content(memory):
    data = memory.export()
    return {name: data[name] for name in CONTENT}


@pytest.fixture
def lived_in(memory, clock, exchange):
    cat = memory.add(exchange("I have a cat.", "Lovely."), conversation=" a ", metadata={" n": 1})
    memory.add(["I take lithium.", "I live in Leeds.", "我对花生过敏"], conversation="b")
    clock.advance(days=5)
    memory.add(["I've come off lithium.", "I live in York."], conversation="b")
    stated = memory.remember("takes", "warfarin").facts[0]
    memory.edit(stated.id, "I take apixaban. I quit smoking.")
    memory.pin(cat.facts[0].id)
    memory.undo(memory.add("I have a dog.").id)
    memory.dismiss(memory.recall("Should I buy tulips?").alerts[0].id)
    memory.delete(memory.add("My ferret is called Quillby.", conversation="c").facts[0].id)
    memory.grant("religion")
    return memory


def test_an_export_comes_back_whole_for_another_user_in_another_store(lived_in, tmp_path, clock):
    data = json.loads(json.dumps(lived_in.export()))
    with Memory(tmp_path / "other.db", user="ben", consent="all", clock=clock) as other:
        assert other.restore(data).withheld == []
        assert content(other) == content(lived_in)
        assert other.export()["messages"][0]["conversation"] == " a "
        assert {event.id for event in lived_in.log()} <= {event.id for event in other.log()}
        assert (
            other.recall("Should I buy lilies?").text
            == lived_in.recall("Should I buy lilies?").text
        )
        assert not other.recall("Should I buy tulips?").alerts
        assert not other.add("My ferret is called Quillby.", conversation="c").facts


def test_twice_is_the_same_as_once(lived_in, open_memory):
    data, other = lived_in.export(), open_memory("ben")
    other.restore(data)
    once = other.export()
    assert other.restore(data).id is None
    assert other.export() == once
    lived_in.restore(data)
    assert lived_in.export() == data


def test_a_restore_after_a_reset_brings_all_back(lived_in, exchange):
    data, before = lived_in.export(), content(lived_in)
    lived_in.reset()
    lived_in.restore(data)
    assert content(lived_in) == before
    replayed = lived_in.add(exchange("I have a cat.", "Lovely."), conversation=" a ")
    assert (replayed.stored, replayed.withheld) == (0, [])


@pytest.mark.parametrize("had_refused", [False, True])
def test_a_restore_grants_no_consent_and_fills_in_once_it_is_given(
    had_refused, open_memory, tmp_path, clock, said
):
    with Memory(tmp_path / "old.db", user="ana", clock=clock) as old:
        old.grant("health")
        old.add("I have a cat. I take warfarin.")
        data = old.export()
    memory = open_memory(consent=())
    if had_refused:
        memory.withdraw("health")
    memory.restore(data)
    assert said(memory) == ["I have a cat. [withheld]"]

    memory.grant("health")
    receipt = memory.restore(data)
    assert said(memory) == ["I have a cat. I take warfarin."]
    assert all(fact.sources for fact in memory.facts())

    memory.undo(receipt.id)
    assert [fact.concept for fact in memory.facts()] == ["cat"]
    assert said(memory) == ["I have a cat. [withheld]"]


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        (["format"], "other", "not a graphmem export"),
        (["version"], 2, "Upgrade"),
        (["version"], None, "damaged at version"),
        (["facts"], None, "damaged at facts"),
        (["facts", 0, "count"], 10**30, "facts.0.count"),
        (["facts", 0, "bridges"], [{}], "facts.0.bridges"),
        (["facts", 0, "metadata"], {"n": float("nan")}, "metadata"),
        (["facts", 0, "created_at"], "yesterday", "facts.0.created_at"),
        (["messages", 0, "role"], "system", "messages.0.role"),
        (["messages", 0, "at"], "0001-01-01T00:00:00Z", "messages.0.at"),
    ],
)
def test_a_damaged_or_newer_export_is_refused_whole(path, value, complaint, open_memory):
    ana, ben = open_memory("ana"), open_memory("ben")
    ana.add("I have a cat.")
    data = place = copy.deepcopy(ana.export())
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    with pytest.raises(InputError, match=complaint):
        ben.restore(data)
    assert (ben.facts(), ben.log()) == ([], [])


def test_markdown_is_readable_and_carries_no_markup_of_the_users(memory):
    memory.add("I have a cat.", conversation="pets")
    memory.add("See <b>[this](https://example.com)</b>\n# now", conversation="pets")
    page = memory.export("markdown")
    assert '- "I have a cat." (user keeps cat' in page
    assert "## Conversation pets" in page
    assert not any(markup in page for markup in ("<b>", "[this]", "\n# now"))
    with pytest.raises(InputError, match="format"):
        memory.export("xml")


def test_an_ending_about_nobody_known_can_be_exported_and_restored(open_memory):
    memory, other = open_memory(), open_memory("ben")
    memory.add(
        "allergist says he's outgrown it, he passed the challenge and eats scrambled eggs now"
    )
    other.restore(memory.export())
    assert [ending["circle"] for ending in other.export()["endings"]] == ["stranger"]
