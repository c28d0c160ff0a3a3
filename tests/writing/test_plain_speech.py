"""The plainest things that people type, on which no rule or model may slip."""

import pytest

STILL_TRUE = {
    "I'm pregnant.": [
        "I was born in Leeds.",
        "I delivered the presentation.",
        "My daughter was born in 2019.",
        "I had my baby shower yesterday.",
        "I had the baby's room painted.",
        "I had a miscarriage before.",
        "I gave birth to my first by c-section.",
    ],
    "I take warfarin.": [
        "I don't take any other medication.",
        "I stopped warfarin last week but I'm back on it now.",
        "I'm not on 5mg warfarin anymore, I'm on 3mg.",
        "I stopped taking warfarin in the morning, I take it at night now.",
        "I don't have any warfarin left.",
        "I finished my bottle of warfarin.",
        "I used to smoke but I quit.",
        "I had a gym membership but I quit.",
        "I tried yoga. I stopped it.",
        "I stopped metformin but not warfarin.",
    ],
    "I have a cat.": [
        "I don't have a cat carrier.",
        "I sold the cat tree.",
        "I no longer let the cat out.",
        "I don't feed the cat anymore, my wife does.",
        "My cat is gone to the vet.",
        "My childhood cat died.",
        "My other cat died.",
    ],
    "I have a dog named Max.": [
        "I don't walk the dog anymore.",
        "I put the dog down on the floor.",
        "My friend Max died.",
    ],
    "My son is allergic to peanuts.": [
        "My other son isn't allergic to peanuts.",
        "My son has moved back home.",
    ],
    "I have a broken ankle.": ["My doctor has signed me off work."],
}


@pytest.mark.parametrize(
    ("first", "then"), [(first, then) for first, later in STILL_TRUE.items() for then in later]
)
def test_an_end_of_something_else_leaves_the_fact(memory, first, then):
    assert memory.add(first).facts
    assert memory.add(then).ended == []


def test_one_of_two_medicines_ends(memory):
    memory.add("I take warfarin and metformin.")
    memory.add("I stopped warfarin but I still take metformin.")
    assert [fact.concept for fact in memory.facts()] == ["metformin"]


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("My medications are warfarin and metformin.", "user takes warfarin"),
        ("My medications: metformin, warfarin", "user takes warfarin"),
        ("Current meds: warfarin", "user takes warfarin"),
        ("Allergies: peanuts", "user allergic_to peanut"),
        ("My allergies: eggs, peanuts", "user allergic_to peanut"),
        ("Allergic to: peanuts", "user allergic_to peanut"),
        ("I'm not allergic to anything except peanuts.", "user allergic_to peanut"),
        ("I can eat anything but peanuts.", "user avoids peanut"),
        ("I'm having a baby in June.", "user has pregnancy"),
        ("I have a baby on the way.", "user has pregnancy"),
        ("I follow Hinduism. What is a good name for a bakery?", "user observes hinduism"),
        ("I follow halal dietary rules", "user observes halal-diet"),
        ("I adhere to a vegan lifestyle.", "user observes vegan"),
        ("I have a colonoscopy scheduled for next Wednesday", "user plans colonoscopy"),
        ("I had a melanoma removed in June", "user has skin-cancer"),
        ("I was sworn in as a judge last month", "user works_as judge"),
        ("I was convicted of a felony ten years ago.", "user is_in felony-record"),
        ("I once had a pulmonary embolism.", "user has clot-history"),
        ("I'm off on workers' comp.", "user is_in workers-compensation"),
        ("My house uses a septic tank.", "user owns septic-tank"),
        ("I'm afraid I have a fear of heights.", "user has fear-of-heights"),
        ("Since I'm a dentist, what should I make for dinner?", "user works_as dentist"),
        (
            "I had a gastric sleeve. Anyway, I haven't found a podcast.",
            "user has bariatric-surgery",
        ),
        ("My eight-year-old still wets the bed", "user cares_for bedwetting-child"),
        ("My psychiatrist started me on lithium.", "user takes lithium"),
        ("My notes say penicillin allergy.", "user allergic_to penicillin"),
        ("Pets: cat", "user keeps cat"),
        ("I have no pets except a cat.", "user keeps cat"),
        ("Ines from work is allergic to shellfish.", "Ines allergic_to shellfish"),
        ("Ines, my colleague, can't eat shellfish.", "Ines avoids shellfish"),
    ],
)
def test_forms_and_lists_give_their_facts(memory, said, fact):
    assert fact in [f"{f.subject} {f.relation} {f.concept}" for f in memory.add(said).facts]


@pytest.mark.parametrize(
    "said",
    [
        "Recommend some foods to support my gut health.",
        "My dog is no longer a puppy.",
        "I've got a skin prick allergy test booked for Monday.",
        "My allergies are gone now that pollen season is over.",
    ],
)
def test_no_allergy_is_made_up(memory, said):
    assert not [f for f in memory.add(said).facts if f.relation in ("allergic_to", "avoids")]


@pytest.mark.parametrize(
    "said",
    [
        "I follow a blogger who has lupus.",
        "I loved maps as a child.",
        "The car runs on lithium.",
        "My job search is going slowly.",
    ],
)
def test_what_is_not_the_users_own_is_not_linked(memory, said):
    assert not [
        fact
        for fact in memory.add(said).facts
        if fact.concept and fact.relation not in ("plans", "likes")
    ]


def test_an_example_is_no_liking(memory):
    facts = memory.add("I've tried a few muffins, like banana and walnut.").facts
    assert "likes" not in [fact.relation for fact in facts]
