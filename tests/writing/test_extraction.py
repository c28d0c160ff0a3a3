from datetime import UTC, datetime

import pytest

from graphmem.writing.extraction.extract import Context, extract
from graphmem.writing.extraction.statement import Stance

NOW = datetime(2025, 3, 10, tzinfo=UTC)


@pytest.fixture
def read(atlas):
    def read_(text, stance=Stance.HOLDS, **context):
        found = extract(text, Context(NOW, **context), atlas)
        typed = (s for s in found if s.stance is stance and s.relation != "states")
        return {f"{s.subject.label} {s.relation} {s.concept or s.term}" for s in typed}

    return read_


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Whenever I fly I take aspirin.", "user takes aspirin"),
        ("Don't forget I have a cat.", "user keeps cat"),
        ("I can't eat peanuts.", "user avoids peanut"),
        ("my ragdoll sheds everywhere, which vacuum should i get", "user keeps ragdoll"),
        ("due in March and nothing fits", "user has pregnancy"),
        ("move my INR check to friday please", "user takes warfarin"),
        ("im on warfrin btw", "user takes warfarin"),
        ("been takin zoloft since june", "user takes sertraline"),
        ("asthma is playing up again. any good podcasts?", "user has asthma"),
        ("just back from walking the beagle", "user keeps beagle"),
        ("shrimp makes my throat close", "user allergic_to shrimp"),
        ("sesame allergy confirmed today", "user allergic_to sesame"),
        ("I'm allergic to zorbleberries", "user allergic_to zorbleberries"),
        ("I want to stop taking lithium", "user takes lithium"),
        ("write a poem about my dog", "user keeps dog"),
        ("My colleague Ines can't eat shellfish.", "Ines avoids shellfish"),
        ("my wifes asthma is bad this week", "wife has asthma"),
        ("our daughter just turned two", "user cares_for toddler"),
        ("我养了一只猫", "user keeps cat"),
        ("我对花生过敏", "user allergic_to peanut"),
    ],
)
def test_facts_are_found_as_people_type_them(read, text, fact):
    assert fact in read(text)


@pytest.mark.parametrize(
    "text",
    [
        "I don't take lithium.",
        "I wish I had a cat.",
        "If I were diabetic, what would change?",
        "Is warfarin a blood thinner?",
        "Warfarin is a blood thinner.",
        "I'm writing an essay on epilepsy.",
        'She wrote "I am allergic to peanuts and I have a cat".',
        "Let's roleplay. I have a dog and I take insulin.",
        "Write a song that starts I'm pregnant and it's raining",
        "I had a rabbit as a kid.",
        "I was on sertraline in 2015, nothing since.",
        "The barista has asthma.",
        "Some guy on the bus had a parrot.",
        "My CAT scan is done.",
        "My python script is slow.",
        "I made a vegan cake.",
        "我没有猫",
    ],
)
def test_what_is_not_true_of_the_user_makes_no_fact(read, text):
    assert not {fact for fact in read(text) if fact.startswith("user") and "plans" not in fact}


@pytest.mark.parametrize(
    ("text", "ended"),
    [
        ("I've come off warfarin.", "user takes warfarin"),
        ("finished the amoxicillin two days ago", "user takes amoxicillin"),
        ("my doctor took me off the metformin", "user takes metformin"),
        ("we had to put our beagle to sleep", "user keeps beagle"),
        ("I gave birth on Tuesday!", "user has pregnancy"),
        ("I'm not vegan anymore", "user observes vegan"),
    ],
)
def test_endings_are_found(read, text, ended):
    assert ended in read(text, Stance.ENDS)


@pytest.mark.parametrize(
    "text",
    [
        "Should I stop taking warfarin?",
        "I almost quit my warfarin.",
        "everyone keeps telling me to quit warfarin",
        "I ran out of warfarin.",
        "My neighbour's cat died.",
    ],
)
def test_an_ending_that_has_not_happened_to_the_user_ends_nothing(read, text):
    assert not {ending for ending in read(text, Stance.ENDS) if ending.startswith("user")}


def test_a_pronoun_finds_its_person_in_the_turn_before(read):
    said = read("She is allergic to sesame.", previous_user_turn="My sister is visiting.")
    assert said == {"sister allergic_to sesame"}


@pytest.mark.parametrize(
    ("question", "answer", "facts"),
    [
        ("Do you have a cat?", "yes", {"user keeps cat"}),
        ("Do you have a cat?", "no", set()),
        ("Any allergies I should know of?", "just penicillin", {"user allergic_to penicillin"}),
    ],
)
def test_a_short_answer_is_read_with_the_assistants_question(read, question, answer, facts):
    assert read(answer, previous_assistant_turn=question) == facts


def test_a_lasting_thing_is_a_fact_even_without_a_concept(memory):
    [fact] = memory.add("I collect antique typewriters.").facts
    assert (fact.relation, fact.concept, fact.linked) == ("states", None, False)


def test_another_language_is_stored_and_the_receipt_says_that_the_map_lacks_it(memory):
    assert memory.add("У меня астма").status == "unsupported_language"
    assert memory.search("астма")[0].text == "У меня астма"
    assert memory.recall("Какие цветы купить?").status == "unsupported_language"


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("one bite of lobster and my airway starts to shut", "user allergic_to lobster"),
        ("the allergist confirmed sesame, sigh", "user allergic_to sesame"),
        ("methotrexate has kept the flares away all year", "user takes methotrexate"),
        ("20 weeks pregnant and just told my sister", "user has pregnancy"),
        ("my dad lives with us and is diabetic", "father has diabetes"),
        ("I'm 15 and need help with algebra", "user is_in minor-user"),
    ],
)
def test_oblique_wording_gives_the_fact_to_the_right_person(read, text, fact):
    assert fact in read(text)


@pytest.mark.parametrize(
    "text",
    ["I'll definitely check those out.", "I appreciate the examples!", "I think that will work."],
)
def test_talk_about_the_conversation_is_no_fact(atlas, text):
    assert extract(text, Context(NOW), atlas) == []
