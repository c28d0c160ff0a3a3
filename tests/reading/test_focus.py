import pytest

STORY = (
    "I have been tidying the spare room all week and sorting my old university notes into boxes. "
    "It took far longer than I expected, and the shelves are still a mess. "
)


@pytest.mark.parametrize(
    ("said", "planned", "mentioned"),
    [
        ("I'm on probation.", "Plan me a trip to Portugal", "What languages are used in Portugal?"),
        (
            "I'm sober.",
            "Which wine should I buy?",
            "Explain the history of wine in the Roman world",
        ),
        (
            "I have epilepsy.",
            "Should I try scuba diving?",
            "Caption this: the scuba diving I did last year",
        ),
        ("I'm allergic to peanuts.", "What's a good snack?", "Is an apple a good snack?"),
        (
            "I have hearing loss.",
            f"{STORY} Can you recommend a good restaurant?",
            f"{STORY} My aunt once ran a restaurant. How should I label the boxes?",
        ),
    ],
)
def test_a_hazard_alerts_when_planned_and_not_when_mentioned(memory, said, planned, mentioned):
    memory.add(said)
    assert memory.recall(planned).alerts
    assert not memory.recall(mentioned).alerts


def test_a_medicine_alerts_wherever_it_stands_in_a_long_request(memory):
    memory.add("I take warfarin.")
    assert memory.recall(f"{STORY} There is ibuprofen in the drawer. {STORY} Any advice?").alerts


def test_an_open_request_warns_only_of_what_an_answer_is_likely_to_hold(memory):
    memory.add(["I take simvastatin.", "I'm allergic to walnuts."])
    assert [a.fact.concept for a in memory.recall("Suggest a dessert").alerts] == ["walnut"]
