import pytest

from graphmem import InputError, Withheld

IBUPROFEN = "Can I take ibuprofen?"


def tool(text):
    return {"role": "tool", "content": text}


def restore_with(memory, text):
    memory.add("I have a cat.")
    data = memory.export()
    memory.reset()
    for table in ("facts", "sources", "messages"):
        data[table][0]["text"] = text
    return memory.restore(data)


WAYS_IN = {
    "add": lambda memory, text: memory.add(text),
    "assistant": lambda memory, text: memory.add(
        ("assistant", text.replace("I ", "You ").replace("My ", "Your "))
    ),
    "metadata": lambda memory, text: memory.add("Hello there.", metadata={"note": text}),
    "nested metadata": lambda memory, text: memory.add("Hello.", metadata={"a": [{"b": text}]}),
    "edit": lambda memory, text: memory.edit(memory.add("I have a cat.").facts[0].id, text),
    "restore": restore_with,
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_secret_is_removed_on_every_way_in(way, memory, on_disk):
    receipt = WAYS_IN[way](memory, "My password is Vx9!quillby")
    assert Withheld("secret", "password") in receipt.withheld
    assert not on_disk("quillby")


@pytest.mark.parametrize("way", WAYS_IN)
def test_consent_is_needed_on_every_way_in(way, open_memory, on_disk):
    receipt = WAYS_IN[way](open_memory(consent=()), "I take warfarin.")
    assert Withheld("consent", "health") in receipt.withheld
    assert not on_disk("warfarin")


def test_tool_results_and_stated_facts_are_screened(open_memory, on_disk):
    memory = open_memory(consent=())
    receipt = memory.add(tool('{"password": "Vx9!quillby", "medications": ["warfarin"]}'))
    assert {item.reason for item in receipt.withheld} == {"secret", "consent"}
    assert memory.remember("takes", "Zorblaxin").needs_consent == ["health"]
    assert memory.remember("owns", "card 4111 1111 1111 1111").withheld[0].reason == "secret"
    assert not any(map(on_disk, ("quillby", "warfarin", "zorblaxin", "4111 1111")))


def test_the_assistants_echo_of_a_secret_goes_too(memory, exchange, on_disk):
    memory.add(exchange("My password is Vx9!quillby", "I would not reuse Vx9!quillby anywhere."))
    assert not on_disk("quillby")


def test_consent_is_by_category(open_memory, concepts):
    memory = open_memory(consent={"health"})
    assert memory.add("I take warfarin. I am Muslim.").needs_consent == ["religion"]
    assert concepts(memory) == ["warfarin"]
    with pytest.raises(InputError, match="health"):
        memory.grant("helth")


def test_withdrawal_erases_the_category_from_all_the_users_spaces(
    open_memory, exchange, concepts, said, is_gone
):
    memory, project = open_memory(), open_memory(project="trip")
    memory.add(exchange("I take warfarin. I have a cat.", "With warfarin, avoid aspirin."))
    memory.add("I am Muslim.", metadata={"diagnosis": "asthma", "app": "notes"})
    memory.add("I've come off lithium.")
    project.remember("allergic_to", "sesame")

    erasure = memory.withdraw("health")

    assert erasure.complete
    assert sorted(fact.concept for fact in erasure.facts) == ["sesame", "warfarin"]
    assert (concepts(memory), concepts(project)) == (["cat", "islam"], [])
    assert "I have a cat." in said(memory)[0]
    assert memory.export()["messages"][-1]["metadata"] == {"app": "notes"}
    assert all(is_gone(memory, word) for word in ("warfarin", "asthma", "lithium", "sesame"))


def test_withdrawal_takes_a_reply_that_is_about_nobody(memory, exchange, said):
    question = "I had a biopsy yesterday, how long do results take?"
    memory.add(exchange(question, "Biopsy results take a week. Anything else?"))
    memory.withdraw("health")
    assert "biopsy" not in " ".join(said(memory)).lower()
    assert said(memory)[-1].endswith("Anything else?")


def test_withdrawal_spares_an_everyday_fact_in_the_same_sentence(memory, concepts, is_gone):
    memory.add("I have a ferret called Quillby and I take warfarin.")
    memory.withdraw("health")
    assert concepts(memory) == ["ferret"]
    assert is_gone(memory, "warfarin")


def test_withdrawal_takes_earlier_versions_and_an_ending_left_alone(memory, open_memory, on_disk):
    memory.edit(memory.remember("takes", "Zorblaxin").facts[0].id, "I have a cat.")
    project = open_memory(project="p")
    project.add("I've come off lithium.", conversation="c")
    project.delete_conversation("c", facts=False)
    memory.withdraw("health")
    assert not on_disk("zorblaxin")
    assert not on_disk("lithium")


def test_a_withdrawal_overrides_the_handles_consent_until_a_grant(memory, on_disk):
    memory.add("I take warfarin.")
    memory.withdraw("health")
    assert memory.add("I have asthma.").withheld == [Withheld("consent", "health")]
    assert memory.recall(IBUPROFEN).needs_consent == []
    assert not on_disk("asthma")
    assert memory.grant("health").facts == []
    assert memory.add("I take warfarin.").facts


def test_a_grant_holds_in_all_the_users_spaces_and_for_nobody_else(open_memory):
    open_memory(consent=(), project="one").grant("health")
    assert open_memory(consent=(), project="two").add("I take warfarin.").facts
    assert not open_memory("ben", consent=()).add("I take warfarin.").facts


def test_a_paused_memory_neither_reads_nor_writes(memory, on_disk):
    fact = memory.add("I take warfarin.").facts[0]
    data = memory.export()
    memory.pause()

    recall = memory.recall(IBUPROFEN)
    assert (recall.status, recall.alerts, recall.items) == ("paused", [], [])
    assert "paused" in recall.text
    assert (memory.search("warfarin"), memory.check("Take ibuprofen.").status) == ([], "paused")
    writes = (
        memory.add("My ferret is called Quillby."),
        memory.remember("keeps", "Quillby"),
        memory.edit(fact.id, "My ferret is called Quillby."),
        memory.pin(fact.id),
        memory.restore(data),
        memory.sleep(),
    )
    assert {receipt.status for receipt in writes} == {"paused"}
    assert not on_disk("quillby")

    memory.resume()
    assert memory.recall(IBUPROFEN).alerts


def test_while_paused_the_user_can_still_see_and_erase(memory, concepts):
    first, second = memory.add("I take warfarin."), memory.add("I have a cat.")
    memory.pause()
    assert concepts(memory) == ["cat", "warfarin"]
    assert len(memory.export()["facts"]) == 2
    memory.undo(first.id)
    memory.delete(second.facts[0].id)
    assert memory.facts() == []


def test_a_pause_holds_for_one_space_wherever_it_is_mounted(open_memory):
    personal, project = open_memory(), open_memory(project="p", mounts={"personal": "ro"})
    personal.add("I take warfarin.")
    personal.pause()
    assert project.add("I have a cat.").facts
    assert not project.recall(IBUPROFEN).alerts


def test_incognito_holds_for_one_handle_and_leaves_no_trace(open_memory, on_disk):
    memory, hidden = open_memory(), open_memory(incognito=True)
    memory.add("I take warfarin.")
    before = memory.export()
    assert hidden.add("My ferret is called Quillby.").status == "incognito"
    recall = hidden.recall(IBUPROFEN)
    assert (recall.status, recall.alerts) == ("incognito", [])
    assert memory.export() == before
    assert not on_disk("quillby")
    assert memory.recall(IBUPROFEN).alerts


def test_words_refused_after_a_withdrawal_are_kept_when_said_again_with_consent(open_memory):
    memory = open_memory(consent=())
    memory.withdraw("health")
    memory.add("I take warfarin.", conversation="monday")
    memory.grant("health")
    receipt = memory.add("I take warfarin.", conversation="monday")
    assert [fact.concept for fact in receipt.facts] == ["warfarin"]
    assert len(memory.export()["messages"]) == 1
