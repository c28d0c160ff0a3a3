"""What no rule links to the map: circumstances and plans are kept, and small talk is not."""

from datetime import UTC, datetime, timedelta

import pytest

from graphmem import Memory
from graphmem.writing.extraction.extract import Context, extract

NOW = datetime(2025, 3, 10, tzinfo=UTC)


@pytest.fixture
def read(atlas):
    return lambda text: extract(text, Context(NOW), atlas)


@pytest.mark.parametrize(
    "text",
    [
        "I suspect my internet usage is being monitored",
        "I'm worried that my ex is tracking my phone.",
        "They found a narrow artery in my neck.",
        "Any noise keeps me awake.",
        "If I stand up quickly I faint.",
        "The water gets cut off here every summer.",
        "I was elected to the parish council last month.",
        "My hands won't stop shaking.",
    ],
)
def test_a_circumstance_lasts_however_it_is_told(read, text):
    assert [said.text for said in read(text) if said.lasting] == [text]


@pytest.mark.parametrize(
    "text", ["I watched a film with some friends.", "I've been reading a thriller."]
)
def test_the_news_of_the_day_is_an_episode(read, text):
    assert [(said.relation, said.lasting) for said in read(text)] == [("states", False)]


@pytest.mark.parametrize(
    "text",
    [
        "How long should a nap be so I don't wake up groggy?",
        "Are there any trails that I can ride on?",
        "I was wondering if you could recommend some good brands",
        "Are there any specific vaccinations or medications I need to take before I go?",
        "Can employers do more to help remote workers?",
        "Do you have any tips for calming my anxiety?",
        "My friend Alex",
        "I get this error",
        "I apologize for the mistake.",
        "I'd love to have a wheelchair ramp one day.",
    ],
)
def test_a_part_of_a_request_is_no_fact(read, text):
    assert read(text) == []


def test_a_reason_within_a_question_is_a_fact(read):
    (said,) = read("Which route is best, since I only have one lung?")
    assert said.lasting


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("I'm donating blood on Saturday.", "donating blood"),
        ("I'm planning to run a marathon in October.", "run a marathon"),
        ("I have a breathing test tomorrow.", "breathing test"),
    ],
)
def test_what_is_coming_up_is_a_plan(read, text, term):
    (said,) = read(text)
    assert (said.relation, said.term) == ("plans", term)
    assert said.timing.due > NOW


def test_a_past_date_makes_no_plan(read):
    assert not any(said.timing.due for said in read("I got my inhaler spacer on January 20th."))


def test_a_plan_lasts_until_it_is_due_and_then_lapses(tmp_path):
    now = NOW
    with Memory(tmp_path / "memory.db", user="ana", consent="all", clock=lambda: now) as memory:
        memory.add("I'm running a marathon in October.")
        now += timedelta(days=200)
        memory.sleep()
        assert [(fact.relation, fact.status) for fact in memory.facts()] == [("plans", "current")]
        now += timedelta(days=100)
        assert memory.facts() == []


def test_a_plan_can_be_forgotten(memory):
    (plan,) = memory.add("I'm running a marathon in October.").facts
    ended = memory.add("Forget that I'm running a marathon in October.").ended
    assert [fact.id for fact in ended] == [plan.id]


def test_a_remark_can_be_pinned_and_forgotten(memory):
    (stamps,) = memory.add("Remember that I collect stamps.").facts
    assert stamps.pinned
    assert [fact.id for fact in memory.add("Forget that I collect stamps.").ended] == [stamps.id]


def test_an_event_that_ends_a_fact_is_itself_kept(memory):
    memory.add("I'm pregnant.")
    receipt = memory.add("I gave birth a month ago.")
    assert [fact.concept for fact in receipt.ended] == ["pregnancy"]
    assert [fact.text for fact in receipt.facts] == ["I gave birth a month ago."]


@pytest.mark.parametrize("consent", [(), "all"])
def test_an_answer_that_was_understood_leaves_no_hunch_beside_it(open_memory, on_disk, consent):
    memory = open_memory(consent=consent)
    memory.add([("assistant", "Do you have any allergies?"), ("user", "Yes, tree nuts.")])
    assert [fact.concept for fact in memory.facts()] == (["tree-nut"] if consent else [])
    assert on_disk("tree nuts") == bool(consent)
