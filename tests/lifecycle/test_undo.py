import pytest

from graphmem import InputError, NotFoundError

LILIES = "Should I buy lilies?"


def state(memory):
    data = memory.export()
    return {name: data[name] for name in ("facts", "sources", "endings", "messages", "dismissed")}


WRITES = {
    "add": lambda memory, cat: memory.add("I'm allergic to sesame."),
    "restate": lambda memory, cat: memory.add("I have a cat called Quillby."),
    "supersede": lambda memory, cat: memory.add("I live in York."),
    "ending": lambda memory, cat: memory.add("I've come off warfarin."),
    "remember": lambda memory, cat: memory.remember("allergic_to", "sesame"),
    "remember again": lambda memory, cat: memory.remember("keeps", "cat"),
    "edit": lambda memory, cat: memory.edit(cat, "I have a ferret called Quillby."),
    "edit into two": lambda memory, cat: memory.edit(cat, "I have a dog and a ferret."),
    "edit with an ending": lambda memory, cat: memory.edit(cat, "I have a dog. I quit smoking."),
    "pin": lambda memory, cat: memory.pin(cat),
    "confirm": lambda memory, cat: memory.confirm(cat),
    "end": lambda memory, cat: memory.end(cat),
    "dismiss": lambda memory, cat: memory.dismiss(memory.recall(LILIES).alerts[0].id),
}


@pytest.mark.parametrize("write", WRITES)
def test_undo_puts_everything_back(write, memory, clock, on_disk):
    cat = memory.add("I have a cat.").facts[0].id
    memory.add(["I live in Leeds.", "I take warfarin."])
    clock.advance(days=3)
    before = state(memory)
    receipt = WRITES[write](memory, cat)
    assert state(memory) != before

    memory.undo(receipt.id)

    assert state(memory) == before
    assert not any(map(on_disk, ("quillby", "sesame", "york")))
    assert memory.recall(LILIES).alerts


def test_an_unpin_and_a_sleep_can_be_undone(memory, clock):
    fact = memory.add("I collect stamps.").facts[0]
    memory.pin(fact.id)
    memory.undo(memory.unpin(fact.id).id)
    assert memory.facts()[0].pinned
    memory.unpin(fact.id)
    clock.advance(days=400)
    receipt = memory.sleep()
    assert memory.facts() == []
    memory.undo(receipt.id)
    assert [one.id for one in memory.facts()] == [fact.id]


def test_a_restore_can_be_undone(open_memory):
    ana, ben = open_memory("ana"), open_memory("ben")
    ana.add(["I have a cat.", "I've come off warfarin."], conversation="c")
    ana.delete_conversation("c", facts=False)
    ana.add("I live in Leeds.")
    before = state(ben)
    ben.undo(ben.restore(ana.export()).id)
    assert state(ben) == before


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_fact_told_twice_stands_until_both_writes_are_undone(order, memory, clock, is_gone):
    receipts = [memory.add("I have a ferret.")]
    clock.advance(days=1)
    receipts.append(memory.add("I have a ferret called Quillby."))
    memory.undo(receipts[order[0]].id)
    assert len(memory.facts()) == 1
    memory.undo(receipts[order[1]].id)
    assert is_gone(memory, "ferret")


def test_an_edit_of_a_stated_fact_is_undone_to_its_old_meaning(memory):
    fact = memory.remember("allergic_to", "quandong", subject="my son").facts[0]
    memory.undo(memory.edit(fact.id, "I have a cat.").id)
    assert memory.facts() == [fact]


def test_a_stated_fact_that_was_also_said_is_left_as_if_only_said(open_memory):
    ana, ben = open_memory("ana"), open_memory("ben")
    stated = ana.remember("keeps", "cat")
    for memory in (ana, ben):
        memory.add("I have a cat.")
    ana.undo(stated.id)
    left, said = ([*m._view().home.ledger.facts.values()] for m in (ana, ben))
    assert [(f.text, f.vector) for f in left] == [(f.text, f.vector) for f in said]


def test_edits_are_undone_latest_first(memory):
    fact = memory.add("I have a cat.").facts[0]
    first, second = (memory.edit(fact.id, f"I have a {pet}.") for pet in ("dog", "ferret"))
    with pytest.raises(InputError, match=second.id):
        memory.undo(first.id)
    memory.undo(second.id)
    memory.undo(first.id)
    assert memory.facts() == [fact]


def test_an_edit_cannot_be_undone_once_its_old_words_are_gone(memory):
    fact = memory.add("I have a cat.").facts[0]
    receipt = memory.edit(fact.id, "I have a dog.")
    memory.redact(fact.id)
    with pytest.raises(NotFoundError, match="no longer kept"):
        memory.undo(receipt.id)


@pytest.mark.parametrize("granted", [False, True])
@pytest.mark.parametrize("write", ["add", "remember"])
def test_a_write_that_waited_for_consent_can_be_undone(write, granted, open_memory, is_gone):
    memory = open_memory(consent=())
    is_add = write == "add"
    receipt = memory.add("I take warfarin.") if is_add else memory.remember("takes", "warfarin")
    if granted:
        assert memory.grant("health").facts
    memory.undo(receipt.id)
    assert memory.recall("Can I take ibuprofen?").needs_consent == []
    assert memory.grant("health").facts == []
    assert is_gone(memory, "warfarin")


def test_twice_is_once_and_the_words_may_be_said_again(memory):
    receipt = memory.add("I have a cat.")
    assert memory.undo(receipt.id).ended[0].id == receipt.facts[0].id
    assert memory.add("I have a cat.").facts
    assert memory.undo(receipt.id).ended == []
    assert memory.facts()


def test_only_ones_own_receipts_can_be_undone(open_memory):
    ana = open_memory("ana")
    receipt = ana.add("I have a cat.")
    with pytest.raises(NotFoundError):
        open_memory("ben").undo(receipt.id)
    for id in (None, "\ud800", ana.recall(LILIES).id):
        with pytest.raises(InputError):
            ana.undo(id)
