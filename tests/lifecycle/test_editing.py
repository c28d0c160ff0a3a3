import pytest

from graphmem import Admin, InputError, Withheld


def test_an_edit_keeps_metadata_pin_and_creation_time(memory, clock, said):
    old = memory.add("I have one dog", metadata={"source": "form"}).facts[0]
    memory.pin(old.id)
    clock.advance(days=2)

    memory.edit(old.id, "I have two dogs")

    (new,) = memory.facts()
    assert (new.id, new.text, new.pinned) == (old.id, "I have two dogs", True)
    assert (new.metadata, new.created_at) == ({"source": "form"}, old.created_at)
    assert said(memory) == ["I have two dogs"]


def test_an_edit_links_afresh(memory):
    fact = memory.add("I have a dog.").facts[0]
    assert not memory.recall("Should I buy stargazer lilies?").alerts
    memory.edit(fact.id, "I have a cat.")
    assert memory.recall("Should I buy stargazer lilies?").alerts[0].fact.id == fact.id


def test_the_old_words_leave_search_and_echoes_and_a_replay_does_not_return_them(memory, exchange):
    turns = exchange("I take warfarin. Is it raining?", "Noted, you take warfarin.")
    fact = memory.add(turns, conversation="c").facts[0]
    memory.edit(fact.id, "I take apixaban.")
    memory.add(turns, conversation="c")
    assert [fact.concept for fact in memory.facts()] == ["apixaban"]
    assert not any("warfarin" in item.text for item in memory.search("warfarin"))
    assert "I take apixaban. Is it raining?" in memory.export("markdown")


def test_editing_one_of_two_facts_in_a_sentence_spares_the_other(memory, concepts):
    facts = {f.concept: f for f in memory.add("I'm allergic to peanuts and shellfish.").facts}
    memory.edit(facts["peanut"].id, "I'm allergic to sesame.")
    assert concepts(memory) == ["sesame", "shellfish"]
    assert "peanut" not in memory.recall("What am I allergic to?").text


@pytest.mark.parametrize(
    ("words", "concept"),
    [("apixaban", "apixaban"), ("takes apixaban", "apixaban"), ("Zorblaxin", "zorblaxin")],
)
def test_a_stated_fact_takes_a_bare_value(words, concept, memory):
    fact = memory.remember("takes", "warfarin", subject="my son").facts[0]
    (new,) = memory.edit(fact.id, words).facts
    assert (new.subject, new.relation, new.concept) == ("son", "takes", concept)
    assert new.category == "health"


def test_an_earlier_version_is_kept_for_thirty_days_and_then_leaves_the_file(
    memory, clock, on_disk
):
    fact = memory.add("My ferret is called Quillby.").facts[0]
    memory.edit(fact.id, "My ferret is called Bo.")
    clock.advance(days=29)
    assert [version.text for version in memory.history(fact.id).versions] == [fact.text]
    clock.advance(days=1)
    assert memory.history(fact.id).versions == []
    assert not on_disk("quillby")


@pytest.mark.parametrize("erase", ["redact", "delete"])
def test_earlier_versions_can_be_erased_at_once(erase, memory, is_gone):
    fact = memory.add("I have a ferret called Quillby.").facts[0]
    memory.edit(fact.id, "I have a ferret called Bo.")
    assert getattr(memory, erase)(fact.id).complete
    assert is_gone(memory, "Quillby")
    assert len(memory.facts()) == (erase == "redact")


def test_a_tenant_may_keep_no_versions(memory, store, on_disk):
    with Admin(store) as admin:
        admin.set_policy(version_days=0)
    memory.edit(memory.add("My ferret is called Quillby.").facts[0].id, "My ferret is called Bo.")
    assert not on_disk("quillby")


@pytest.mark.parametrize("words", ["", "  ", "x" * 2001, None])
def test_unusable_words_are_refused(words, memory):
    with pytest.raises(InputError):
        memory.edit(memory.add("I have a cat.").facts[0].id, words)


def test_an_edit_that_needs_consent_changes_nothing(open_memory, on_disk):
    memory = open_memory(consent=())
    fact = memory.add("I have a cat.").facts[0]
    receipt = memory.edit(fact.id, "I take warfarin.")
    assert (receipt.withheld, receipt.needs_consent) == (
        [Withheld("consent", "health")],
        ["health"],
    )
    assert memory.facts() == [fact]
    assert not on_disk("warfarin")
