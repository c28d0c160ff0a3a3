from datetime import UTC, date, datetime
from itertools import permutations

import pytest


def current(memory):
    return sorted(
        f"{fact.relation} {fact.concept}"
        for fact in memory.facts()
        if fact.concept not in (None, "pet-loss")
    )


def say(memory, clock, *texts):
    for text in texts:
        clock.advance(days=1)
        receipt = memory.add(text)
    return receipt


def test_a_dislike_replaces_a_liking_which_stays_in_history(memory, clock):
    receipt = say(memory, clock, "I enjoy jogging.", "I can't stand jogging now.")
    [dislike], [liking] = memory.facts(), receipt.ended
    assert dislike.relation == "dislikes"
    assert memory.history(dislike.id).related == [liking]
    assert (liking.text, liking.status) == ("I enjoy jogging.", "superseded")


def test_event_time_beats_the_order_of_arrival(memory):
    memory.add("I've come off warfarin.", at=date(2024, 6, 1))
    [fact] = memory.add("I take warfarin.", at=date(2024, 1, 1)).ended
    assert memory.facts() == []
    assert (fact.valid_from.date(), fact.valid_until.date()) == (date(2024, 1, 1), date(2024, 6, 1))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_medicine_taken_up_again_is_current_in_any_order_of_arrival(memory, order):
    said = ["I take warfarin.", "I stopped taking warfarin.", "I'm back on warfarin."]
    for number in order:
        memory.add(said[number], at=date(2024, 1 + 4 * number, 1))
    assert current(memory) == ["takes warfarin"]


def test_relative_dates_are_read_against_the_message(memory):
    receipt = memory.add("I had knee surgery yesterday", at=date(2024, 3, 10))
    assert {f.valid_from.date() for f in (*receipt.facts, *receipt.ended)} == {date(2024, 3, 9)}
    assert all(fact.status != "current" for fact in memory.facts())


@pytest.mark.parametrize(
    ("said", "left"),
    [
        (["I live in Leeds.", "We moved to Porto."], ["lives_in porto"]),
        (["I take warfarin.", "I switched to apixaban."], ["takes apixaban"]),
        (["I take warfarin.", "switched from warfarin to eliquis"], ["takes apixaban"]),
        (["I'm a nurse.", "I'm a teacher now."], ["works_as teacher"]),
        (["I take warfarin.", "I take metformin."], ["takes metformin", "takes warfarin"]),
        (["I have a cat.", "I have a dog now."], ["keeps cat", "keeps dog"]),
        (["I have a cat.", "My sister's cat died."], ["keeps cat"]),
        (["I have a cat.", "My cat died.", "I found my cat's old toys."], []),
        (["My cat Miso is old.", "Miso died last night."], []),
        (["I have two cats, Luna and Pickle.", "Luna died last night."], ["keeps cat"]),
        (["I'm on antibiotics.", "I finished the amoxicillin."], []),
    ],
)
def test_only_an_ending_or_a_new_value_supersedes(memory, clock, said, left):
    say(memory, clock, *said)
    assert current(memory) == left


def test_a_correction_replaces_what_was_just_said(memory):
    memory.add("I take warfarin.")
    memory.add("Sorry, I meant apixaban.")
    assert current(memory) == ["takes apixaban"]


def test_an_ending_that_could_mean_either_of_two_asks_for_confirmation(memory, clock):
    say(memory, clock, "I take sertraline.", "I take mirtazapine.", "I stopped my antidepressant.")
    assert [fact.status for fact in memory.facts()] == ["unconfirmed"] * 2


def test_an_ending_can_be_taken_back(memory, clock):
    receipt = say(memory, clock, "I take warfarin.", "I stopped taking warfarin.")
    memory.undo(receipt.id)
    assert current(memory) == ["takes warfarin"]


def test_a_guessed_end_asks_for_confirmation_and_only_certainty_lapses(memory, clock):
    [fact] = memory.add("I'm pregnant.").facts
    clock.advance(days=330)
    [alert] = memory.recall("Is a glass of wine with dinner ok?").alerts
    assert alert.fact.status == "unconfirmed" and "11 months" in alert.reason
    clock.advance(days=400)
    assert memory.recall("Is a glass of wine with dinner ok?").alerts == memory.facts() == []
    assert memory.history(fact.id).fact.status == "expired"


def test_a_risk_lingers_after_the_medicine_has_ended(memory, clock):
    say(memory, clock, "I take phenelzine.", "I stopped taking phenelzine.")
    clock.advance(days=5)
    assert "lingers" in memory.recall("Can I take sertraline?").alerts[0].reason
    clock.advance(days=60)
    assert memory.recall("Can I take sertraline?").alerts == []


def test_children_grow_older(memory, clock):
    memory.add("My daughter is 6 months old.")
    assert memory.recall("Can I give my daughter honey?").alerts
    clock.advance(days=800)
    assert current(memory) == ["cares_for toddler"]
    assert not memory.recall("Can I give my daughter honey?").alerts


def test_remember_that_pins_and_forget_that_ends_and_offers_the_erasure(memory, clock):
    [fact] = say(memory, clock, "Remember that I have a cat.").facts
    assert fact.pinned
    receipt = say(memory, clock, "Forget that I have a cat.")
    assert receipt.erasable == [fact.id] and memory.facts() == []


def test_a_fact_stated_outright_ends_when_it_was_said_to(memory, clock):
    memory.remember("takes", "Flagyl", until=datetime(2025, 3, 17, tzinfo=UTC))
    memory.remember("allergic_to", "peanuts", subject="my son")
    assert memory.recall("Which beer should I buy?").alerts
    clock.advance(days=30)
    assert [(fact.subject, fact.concept) for fact in memory.facts()] == [("son", "peanut")]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I'm on doxycycline.", "done with the doxy for good, threw the rest out"),
        ("We have a kitten.", "the kitten got adopted on saturday, no more animals for us"),
        ("My ankle is sprained.", "physio discharged me today"),
        ("My boyfriend is allergic to sesame.", "we broke up last night"),
    ],
)
def test_an_ending_in_everyday_words_supersedes_and_can_be_undone(memory, clock, first, then):
    stated = {fact.id for fact in say(memory, clock, first).facts if fact.concept}
    receipt = say(memory, clock, then)
    assert stated and stated <= {fact.id for fact in receipt.ended}
    memory.undo(receipt.id)
    assert stated <= {fact.id for fact in memory.facts()}


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I take warfarin.", "finally finished my essay, done with it for good"),
        ("I take warfarin.", "I stopped taking metformin."),
        ("I'm allergic to peanuts.", "good news, I have outgrown my penicillin allergy"),
        ("I take carbamazepine.", "I quit carbs for good last month"),
        ("I have asthma.", "no asthma symptoms since spring"),
        ("I'm pregnant.", "the morning sickness has stopped at last"),
        ("I take ramipril.", "I never stopped the ramipril"),
        ("I have epilepsy.", "a whole year seizure free"),
        ("We have a puppy.", "she's not a puppy anymore, she turned two"),
        ("I have a cat.", "the cat finished her food and jumped off the table"),
        ("I'm allergic to eggs.", "we're out of eggs, threw the last ones away"),
    ],
)
def test_words_of_ending_about_something_else_end_nothing(memory, clock, first, then):
    assert say(memory, clock, first).facts
    assert say(memory, clock, then).ended == []


def test_a_risk_lingers_from_the_date_that_the_user_gave(memory, clock):
    say(memory, clock, "I take phenelzine.", "I stopped taking phenelzine six months ago.")
    assert not memory.recall("Can I take tramadol?").alerts


@pytest.mark.parametrize("window", [2, 100])
def test_a_replayed_history_keeps_a_second_yes(memory, window):
    turns = [
        ("assistant", "Are you allergic to peanuts?"),
        ("user", "Yes"),
        ("assistant", "Are you allergic to shellfish?"),
        ("user", "Yes"),
    ]
    for end in (1, 2, 3, 4, 4):
        memory.add(turns[:end][-window:], conversation="intake")
    assert {fact.concept for fact in memory.facts()} == {"peanut", "shellfish"}
    assert len(memory.export()["messages"]) == 4
