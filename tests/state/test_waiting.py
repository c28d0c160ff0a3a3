import pytest

from graphmem.state.view import look

IBUPROFEN = "Can I take ibuprofen?"


@pytest.fixture
def memory(open_memory):
    return open_memory(consent=())


def concepts(memory):
    return sorted(fact.concept for fact in memory.facts())


@pytest.mark.parametrize("way", ["add", "remember"])
def test_waiting_words_protect_the_user_and_a_grant_keeps_them(way, memory, open_memory, on_disk):
    receipt = (
        memory.add("I take warfarin.") if way == "add" else memory.remember("takes", "warfarin")
    )
    assert (receipt.facts, receipt.needs_consent) == ([], ["health"])
    recall = open_memory(consent=()).recall(IBUPROFEN)
    assert recall.alerts
    assert recall.needs_consent == ["health"]
    assert not open_memory("ben").recall(IBUPROFEN).alerts
    assert not on_disk("warfarin")

    assert [fact.concept for fact in memory.grant("health").facts] == ["warfarin"]
    assert memory.recall(IBUPROFEN).needs_consent == []
    assert on_disk("warfarin")


def test_after_a_day_only_the_marker_is_left(memory, clock):
    memory.add("I take warfarin.")
    clock.advance(hours=24)
    recall = memory.recall(IBUPROFEN)
    assert (recall.alerts, recall.needs_consent) == ([], ["health"])
    assert memory.grant("health").facts == []
    assert memory.add("I take warfarin.").facts


def test_each_category_waits_for_its_own_consent(memory):
    memory.add("I take warfarin. I am Muslim.")
    assert memory.grant("religion").needs_consent == ["health"]
    assert concepts(memory) == ["islam"]
    assert memory.recall(IBUPROFEN).alerts
    memory.grant("health")
    assert concepts(memory) == ["islam", "warfarin"]


def test_a_refusal_lets_go_of_its_own_category_only(memory, on_disk):
    memory.add("I take warfarin. I am Muslim.")
    memory.withdraw("religion")
    assert memory.recall(IBUPROFEN).alerts
    memory.grant("all")
    assert concepts(memory) == ["warfarin"]
    assert not on_disk("muslim")


@pytest.mark.parametrize(
    "text",
    [
        "I have a ferret called Quillby. I take warfarin.",
        "I have a ferret called Quillby and I take warfarin.",
        "I have a dog. I have a ferret called Quillby and I take warfarin.",
    ],
)
def test_a_deleted_fact_does_not_return_with_what_waited_beside_it(text, memory, on_disk):
    reply = "Keep your warfarin away from Quillby."
    facts = memory.add([("user", text), ("assistant", reply)]).facts
    memory.delete(facts[-1].id)
    assert memory.recall(IBUPROFEN).alerts
    memory.grant("health")
    assert set(concepts(memory)) - {"dog"} == {"warfarin"}
    assert not on_disk("quillby")


def test_an_edit_is_not_overwritten_by_what_waited_beside_it(memory):
    fact = memory.add("I have a dog. I take warfarin.").facts[0]
    memory.edit(fact.id, "I have a cat.")
    memory.grant("health")
    assert concepts(memory) == ["cat", "warfarin"]


@pytest.mark.parametrize(
    "text",
    ["I'm allergic to peanuts. I'm allergic to sesame.", "I'm allergic to peanuts and sesame."],
)
def test_a_waiting_fact_can_be_deleted_alone(text, memory, on_disk):
    memory.add([("user", text), ("assistant", "Noted: you are allergic to peanuts.")])
    alert = memory.recall("Shall I have peanut butter?").alerts[0]
    assert [fact.concept for fact in memory.delete(alert.fact.id).facts] == ["peanut"]
    assert not memory.recall("Shall I have peanut butter?").alerts
    assert memory.recall("Shall I have tahini?").alerts
    memory.grant("health")
    assert concepts(memory) == ["sesame"]
    assert not on_disk("peanut")


@pytest.mark.parametrize(
    "erase", [lambda memory: memory.reset(), lambda memory: memory.delete_conversation("c")]
)
def test_an_erasure_takes_what_waits(erase, memory):
    memory.add("I take warfarin.", conversation="c")
    erase(memory)
    recall = memory.recall(IBUPROFEN)
    assert (recall.alerts, recall.needs_consent) == ([], [])
    assert memory.grant("health").facts == []


def test_a_slower_threads_older_view_does_not_drop_new_words(memory):
    older = look(memory._handle)
    memory.add("I take warfarin.")
    assert older.waiting(older.handle.home) == []
    assert memory.recall(IBUPROFEN).alerts
