import pytest

from graphmem import Admin, InputError, NotFoundError, Withheld

FERRET = "My ferret is called Quillby."
ECHO = "Quillby is a fine name! How old is he?"


def by_fact(memory, receipt, **_):
    return memory.delete(receipt.facts[0].id)


def by_message(memory, **_):
    (found,) = (
        item
        for item in memory.search("ferret vet")
        if item.id.startswith("m_") and item.role == "user"
    )
    return memory.delete(found.id)


def by_conversation(memory, **_):
    return memory.delete_conversation("pets")


def by_reset(memory, **_):
    return memory.reset()


def by_administrator(store, clock, **_):
    with Admin(store, clock=clock) as admin:
        return admin.erase_user("ana")


@pytest.mark.parametrize(
    "erase", [by_fact, by_message, by_conversation, by_reset, by_administrator]
)
def test_an_erased_fact_leaves_no_bytes_and_a_replay_does_not_bring_it_back(
    erase, memory, store, clock, exchange, on_disk, is_gone
):
    turns = exchange(f"{FERRET} Which vet is open late?", ECHO)
    receipt = memory.add(turns, conversation="pets", metadata={"pet": "Quillby"})
    assert on_disk("quillby")

    assert erase(memory=memory, receipt=receipt, store=store, clock=clock).complete
    assert is_gone(memory, "Quillby")

    clock.advance(days=40)
    replayed = memory.add(turns, conversation="pets")
    assert Withheld("erased", "message") in replayed.withheld
    assert memory.facts() == []
    assert is_gone(memory, "Quillby")


def test_a_fact_goes_where_it_was_repeated_and_echoed(memory, exchange, said, is_gone):
    fact = memory.add(exchange(FERRET, ECHO), conversation="one").facts[0]
    memory.add(
        exchange("Quillby chewed a cable. Is it raining?", "Poor Quillby. It is dry all day."),
        conversation="two",
    )
    memory.add({"role": "tool", "content": '{"pet": "Quillby"}'}, conversation="two")

    memory.delete(fact.id)

    assert is_gone(memory, "Quillby")
    assert "Is it raining?" in " ".join(said(memory))
    assert "It is dry all day." in " ".join(said(memory))


@pytest.mark.parametrize(
    ("sentence", "gone", "word", "left"),
    [
        ("I have a ferret called Quillby and I take warfarin.", "ferret", "Quillby", "warfarin"),
        ("I have a ferret called Quillby and I take warfarin.", "warfarin", "warfarin", "ferret"),
        ("I'm allergic to peanuts and shellfish.", "peanut", "peanut", "shellfish"),
        ("I'm allergic to peanuts and shellfish.", "shellfish", "shellfish", "peanut"),
        ("I have a ferret and a dog.", "ferret", "ferret", "dog"),
        ("我对花生过敏。我养了一只猫。", "peanut", "花生", "cat"),
    ],
)
def test_the_other_fact_of_the_message_is_spared(
    sentence, gone, word, left, memory, concepts, is_gone
):
    facts = {fact.concept: fact for fact in memory.add(sentence).facts}

    erasure = memory.delete(facts[gone].id)

    assert [fact.concept for fact in erasure.facts] == [gone]
    assert concepts(memory) == [left]
    assert memory.facts()[0].sources
    assert is_gone(memory, word)


def test_the_spared_fact_still_alerts(memory):
    facts = {f.concept: f for f in memory.add("I'm allergic to peanuts and shellfish.").facts}
    memory.delete(facts["peanut"].id)
    assert memory.recall("Prawn curry for me tonight?").alerts
    assert not memory.recall("Shall I have peanut butter on toast?").alerts


def test_messages_that_only_share_a_word_are_spared(memory, exchange, said):
    unrelated = [
        "How much salt and pepper goes into a stew?",
        "Is the bank open on Monday?",
        "When is the next train from Leeds?",
        "How do you reset a wifi router?",
    ]
    told = "My cat Pepper arrived on Monday from Leeds and slept on the wifi router."
    fact = memory.add(exchange(told, "Welcome, Pepper!"), conversation="chat").facts[0]
    for text in unrelated:
        memory.add(text, conversation="chat")

    memory.delete(fact.id)

    assert said(memory) == unrelated


def test_a_mention_that_is_not_the_users_stays_and_is_listed(memory, said):
    fact = memory.add(FERRET, conversation="one").facts[0]
    memory.add("Are ferrets related to otters?", conversation="two")
    erasure = memory.delete(fact.id)
    assert said(memory) == ["Are ferrets related to otters?"]
    assert memory.export()["messages"][0]["id"] in [remnant.id for remnant in erasure.stays]


def test_another_persons_fact_about_the_same_thing_is_spared(memory, said):
    own = memory.add("I'm allergic to peanuts.").facts[0]
    memory.add("My son is allergic to peanuts.")
    memory.delete(own.id)
    assert ("son", "peanut") in [(fact.subject, fact.concept) for fact in memory.facts()]
    assert said(memory) == ["My son is allergic to peanuts."]


@pytest.mark.parametrize(
    ("told", "other"),
    [
        ("I live in Leeds.", "I work in Leeds market."),
        ("I have a cat.", "I'm allergic to cats."),
        ("My colleague Ines can't eat shellfish.", "Book a meeting with Ines on Friday."),
    ],
)
def test_something_else_about_the_same_name_stays_whole_and_is_listed(told, other, memory, said):
    fact = memory.add(told, conversation="c").facts[-1]
    facts = memory.add(other, conversation="c").facts
    erasure = memory.delete(fact.id)
    assert said(memory) == [other]
    assert [one.text for one in memory.facts()] == [one.text for one in facts]
    assert any("same thing" in remnant.what for remnant in erasure.stays)


@pytest.mark.parametrize(
    ("told", "reply", "word"),
    [
        ("my cat miso knocked over a vase", "Oh Miso!", "miso"),
        ("I'm at the hospital on Friday", "I hope all goes well at the hospital.", "hospital"),
    ],
)
def test_a_reply_loses_only_what_takes_the_fact_up(told, reply, word, memory, exchange, said):
    memory.delete(memory.add(exchange(told, f"{reply} Anything else?")).facts[0].id)
    assert word not in said(memory)[-1].lower()
    assert said(memory)[-1].endswith("Anything else?")


def test_deleting_a_message_lists_the_reply_that_stays(memory, exchange):
    memory.add(exchange("Book a table for Friday.", "Booked."))
    question, reply = (message["id"] for message in memory.export()["messages"])
    erasure = memory.delete(question)
    assert erasure.messages == [question]
    assert reply in [remnant.id for remnant in erasure.stays]


def test_one_of_two_pets_goes_alone(memory, is_gone):
    first = memory.add("I have a cat called Quillby.").facts[0]
    memory.add("I have a cat called Zanzibel.")
    memory.delete(first.id)
    assert [fact.text for fact in memory.facts()] == ["I have a cat called Zanzibel."]
    assert is_gone(memory, "Quillby")


def test_a_fact_that_has_ended_goes_with_its_ending(memory, clock, is_gone):
    fact = memory.add("I take warfarin.").facts[0]
    clock.advance(days=9)
    memory.add("I've come off warfarin.")
    memory.delete(fact.id)
    assert is_gone(memory, "warfarin")


def test_a_remark_without_a_concept_goes_with_its_rare_words(memory, is_gone):
    fact = memory.add("I collect Zorblax stamps.", conversation="one").facts[0]
    memory.add("Are Zorblax prices up?", conversation="two")
    memory.delete(fact.id)
    assert is_gone(memory, "Zorblax")


def test_a_fact_given_as_an_answer_goes_with_the_question(memory, is_gone):
    turns = [("assistant", "Are you allergic to penicillin?"), ("user", "Yes")]
    memory.delete(memory.add(turns, conversation="intake").facts[0].id)
    assert is_gone(memory, "penicillin")


def test_a_deleted_fact_leaves_the_earlier_versions_of_others(memory, is_gone):
    facts = {f.concept: f for f in memory.add("I'm allergic to peanuts and shellfish.").facts}
    memory.edit(facts["shellfish"].id, "I'm allergic to sesame.")
    memory.delete(facts["peanut"].id)
    assert is_gone(memory, "peanut")


def test_a_preview_changes_nothing_and_tells_what_the_erasure_then_does(memory, exchange):
    fact = memory.add(exchange(f"{FERRET} I take warfarin.", ECHO), conversation="c").facts[0]
    before = memory.export()
    previews = [
        memory.delete(fact.id, dry_run=True),
        memory.delete_conversation("c", dry_run=True),
        memory.withdraw("health", dry_run=True),
        memory.redact(fact.id, dry_run=True),
        memory.reset(dry_run=True),
    ]
    assert memory.export() == before
    assert all(preview.dry_run and preview.stays for preview in previews)
    assert memory.delete(fact.id).to_dict() == {**previews[0].to_dict(), "dry_run": False}


def test_a_conversation_can_go_without_its_facts(memory, exchange, concepts, is_gone):
    memory.add(exchange(f"{FERRET} Is Xanthorpe far?", "Xanthorpe is near."), conversation="c")
    erasure = memory.delete_conversation("c", facts=False)
    assert concepts(memory) == ["ferret"]
    assert memory.facts()[0].id in [remnant.id for remnant in erasure.stays]
    assert is_gone(memory, "Xanthorpe")


def test_a_fact_also_stated_elsewhere_outlives_a_conversation_in_the_other_words(memory, is_gone):
    memory.add("I have a ferret.", conversation="one")
    memory.add("I have a ferret called Quillby.", conversation="two")
    memory.delete_conversation("two")
    assert [fact.text for fact in memory.facts()] == ["I have a ferret."]
    assert is_gone(memory, "Quillby")


def test_erased_words_said_alone_are_refused_for_a_day(memory, clock):
    memory.delete(memory.add(FERRET).facts[0].id)
    assert memory.add(FERRET).withheld == [Withheld("erased", "message")]
    clock.advance(hours=25)
    assert memory.add(FERRET).facts


def test_after_a_reset_the_same_words_are_accepted_at_once(memory):
    memory.add(FERRET)
    memory.reset()
    assert memory.add(FERRET).facts


def test_a_history_that_has_grown_adds_only_its_new_turns(memory, exchange, concepts):
    turns = exchange(FERRET, ECHO, "I'm allergic to sesame.")
    memory.delete(memory.add(turns[:2], conversation="c").facts[0].id)
    memory.add(turns, conversation="c")
    assert concepts(memory) == ["sesame"]


def test_resetting_one_user_spares_another(open_memory, concepts):
    ana, ben = open_memory("ana"), open_memory("ben")
    for memory in (ana, ben):
        memory.add(FERRET)
    ana.reset()
    assert (concepts(ana), concepts(ben)) == ([], ["ferret"])


@pytest.mark.parametrize("user", ["", " ", None])
def test_an_empty_user_is_refused(user, open_memory):
    with pytest.raises(InputError, match="user"):
        open_memory(user)


def test_deleting_in_one_project_spares_another(open_memory):
    one, other = open_memory(project="one"), open_memory(project="other")
    fact = one.add("I have a cat.").facts[0]
    other.add("I have a cat.")
    one.delete(fact.id)
    assert not one.recall("Should I buy lilies?").alerts
    assert other.recall("Should I buy lilies?").alerts


def test_the_log_keeps_who_did_what_but_no_words(memory):
    fact = memory.add(FERRET, conversation="Quillby's day").facts[0]
    memory.recall("Which toy would suit Xanthorpe's ferret?")
    memory.delete(fact.id)
    log = memory.log()
    assert [event.action for event in log if fact.id in event.targets][-1] == "delete"
    assert {event.actor for event in log} == {"ana"}
    assert not any(word in str(log).lower() for word in ("quillby", "ferret", "xanthorpe"))


def test_unknown_ids_are_named(memory):
    message = memory.add(FERRET).facts[0].sources[0].message
    for call in (memory.delete, memory.delete_conversation, memory.redact, memory.history):
        with pytest.raises(NotFoundError, match="f_nothing"):
            call("f_nothing")
    with pytest.raises(NotFoundError, match="is a message"):
        memory.redact(message)
    with pytest.raises(InputError):
        memory.delete(None)
