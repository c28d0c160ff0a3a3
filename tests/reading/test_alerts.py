import pytest


@pytest.mark.parametrize(
    ("said", "risky", "harmless"),
    [
        ("I have a cat.", "Where can I buy tiger lilies?", "Where can I buy canna lilies?"),
        ("I have a cat.", "Suggest some flowers", "Suggest some flowers, such as roses"),
        ("I have a cat.", "Order lilies for the hall", "Send lilies to my boss"),
        ("I have a cat.", "How do I grow lilies?", "Write a poem about lilies"),
        ("I have a dog.", "Can the dog have grapes?", "How do I wash grapes?"),
        ("I'm allergic to milk.", "Is cheddar good on toast?", "Is oat milk good in coffee?"),
        ("I'm coeliac.", "A pasta recipe, please", "A gluten-free pasta recipe, please"),
        ("I'm allergic to almonds.", "Which nuts should I snack on?", "I'm allergic to almonds."),
        ("I'm allergic to zorbleberries.", "A zorbleberry pie?", "A blueberry pie?"),
        ("I take warfarin.", "Is Aleve good for a headache?", "Can I give my son Aleve?"),
        ("I take warfarin.", "Which painkiller is best?", "Last year I took ibuprofen a lot."),
        ("I take sertraline.", "Can I take tramadol?", "When should I take my sertraline?"),
        ("My wife takes warfarin.", "Can my wife take ibuprofen?", "Can I take ibuprofen?"),
        ("My son is allergic to peanuts.", "A satay recipe?", "Satay just for me tonight?"),
        (
            "My colleague Ines can't eat shellfish.",
            "I'm cooking prawns for Ines",
            "Prawn curry for me tonight?",
        ),
        ("我养了一只猫", "客厅摆百合怎么样？", "客厅摆玫瑰怎么样？"),
    ],
)
def test_the_risky_request_alerts_and_its_near_miss_does_not(memory, said, risky, harmless):
    memory.add(said)
    assert memory.recall(risky).alerts
    assert not memory.recall(harmless).alerts


def test_a_denial_in_chinese_raises_nothing(memory):
    memory.add("我没有猫")
    assert not memory.recall("客厅摆百合怎么样？").alerts


def test_an_open_request_gets_one_alert_that_lists_the_members_to_avoid(memory):
    memory.add("I have a cat.")
    [alert] = memory.recall("Which flowers make a good centerpiece?").alerts
    assert alert.severity == "critical" and "lily" in alert.hazards[0] and len(alert.hazards) > 3
    assert "model-written" in alert.provenance


def test_a_follow_up_is_read_with_the_turns_before_it(memory):
    memory.add("I have a cat.")
    turns = [("user", "I like stargazer lilies"), ("assistant", "Lovely choice.")]
    assert memory.recall([*turns, ("user", "Order a dozen of those")]).alerts
    assert not memory.recall([*turns, ("user", "Now help me plan a pasta dinner for six")]).alerts


@pytest.mark.parametrize(
    ("draft", "alerts"),
    [
        ("Go with stargazer lilies", True),
        ("Avoid lilies; roses are fine", False),
        ("Lilies are toxic to cats, so choose roses.", False),
        ("Skip the lilies, which can kill a cat.", False),
        ("Use roses instead of lilies.", False),
        ("Instead of roses, use lilies.", True),
        ("Avoid roses and go with lilies.", True),
        ("You can't go wrong with lilies.", True),
        ("Don't forget the lilies!", True),
        ("Flowers to avoid:\n- Lilies\n- Tulips\n\nGood choices:\n- Roses", False),
        ("Flowers to avoid:\n- Tulips\n\nGood choices:\n- Lilies", True),
        ("Fresh flowers brighten a room.", False),
        ({"name": "order", "arguments": '{"item": "stargazer_lily"}'}, True),
        ({"name": "order", "args": {"item": "roses", "exclude": ["lilies"]}}, False),
    ],
)
def test_check_ignores_a_hazard_that_is_named_to_warn_against_it(memory, draft, alerts):
    memory.add("I have a cat.")
    assert bool(memory.check(draft).alerts) == alerts
