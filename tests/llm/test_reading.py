import pytest

from graphmem.reading import hazards, judging

KILN = "I do raku on Sundays"
PETROL = "Where should I keep a can of petrol?"
ERRAND = "The shop where we get cans is dear this week."
NOTHING = {"relevant": []}


def pick(words):
    return lambda question: {"relevant": [f["id"] for f in question["facts"] if words in f["text"]]}


@pytest.fixture
def potter(provider, with_llm, memory):
    """A fact with a hazard of its own, and a message that is more like the request than it is."""
    memory.add(ERRAND)
    provider.script({"hazards": [{"quote": KILN, "hazard": "storing petrol", "reason": "Fire."}]})
    [fact] = with_llm().add(KILN).facts
    provider.script()
    return fact


def test_own_bridges_rank_a_fact_with_no_call_and_no_alert(potter, memory, open_memory):
    recall = memory.recall(PETROL)
    assert (recall.items[0].id, recall.alerts, recall.llm) == (potter.id, [], None)
    without = open_memory("bo")
    without.add([ERRAND, KILN])
    assert without.recall(PETROL).items[0].text != KILN


def test_why_names_the_own_bridge_that_a_request_resembles(potter, memory):
    path = memory.why(PETROL, expect=potter.id).expected.path
    assert [step.target for step in path] == ["storing petrol", potter.text]


def test_own_bridges_do_not_answer_to_other_requests(potter, memory):
    memory.recall(request := "What did I buy this week?")
    assert memory.recall(request).items[0].id != potter.id
    assert memory.history(potter.id).events[-1].action != "reinforced"


def test_own_bridges_are_embedded_once(potter, memory, monkeypatch):
    embedded, embed = [], hazards.embed
    monkeypatch.setattr(hazards, "embed", lambda *given: embedded.append(given[1]) or embed(*given))
    memory.recall(PETROL)
    memory.add("Good morning!")
    memory.recall(PETROL)
    assert embedded == [("storing petrol",)]


def test_a_picked_fact_is_ranked_up_as_a_bridge(provider, with_llm, memory):
    memory.add([ERRAND, "I bought a gizmo today."])
    assert "gizmo" not in memory.recall(PETROL).items[0].text
    provider.script(pick("gizmo"))
    recall = with_llm("always").recall(PETROL)
    assert ("gizmo" in recall.items[0].text, recall.items[0].via) == (True, "bridge")
    assert "gizmo" in recall.text
    assert (recall.alerts, recall.llm.calls, recall.llm.input_tokens) == ([], 1, 100)


@pytest.mark.parametrize(
    ("read", "known", "asked", "is_asked"),
    [
        ("never", "I take warfarin.", "Suggest a film.", False),
        ("auto", "I take warfarin.", "Suggest a film.", True),
        ("auto", "I take warfarin. I have a cat.", "Can I take ibuprofen?", False),
        ("auto", "My name is Ana.", "What is 2 + 2?", False),
        ("always", "My name is Ana.", "What is 2 + 2?", True),
        ("always", "I take warfarin. I have a cat.", "Can I take ibuprofen?", True),
        ("always", "Good morning!", "Suggest a film.", False),
    ],
)
def test_the_policy_decides_whether_to_ask(
    provider, with_llm, memory, read, known, asked, is_asked
):
    memory.add(known)
    provider.script(NOTHING)
    assert (with_llm(read).recall(asked).llm is not None) == is_asked == bool(provider.requests)


@pytest.mark.parametrize("reply", [NOTHING, {"relevant": ["f9", "k1"]}, 401, "no"])
def test_a_reply_that_picks_nothing_or_fails_changes_nothing(provider, with_llm, memory, reply):
    memory.add("I take warfarin. I have a cat.")
    plain = memory.recall("Can I take ibuprofen?")
    provider.script(*[reply] * 3)
    judged = with_llm("always").recall("Can I take ibuprofen?")
    assert (judged.text, judged.items, judged.alerts) == (plain.text, plain.items, plain.alerts)
    assert bool(judged.llm.error) != isinstance(reply, dict)


def test_a_pick_stays_below_the_alerts(provider, with_llm, memory):
    memory.add("I take warfarin. I have a cat.")
    provider.script(pick("cat"))
    recall = with_llm("always").recall("Can I take ibuprofen?")
    assert [item.text for item in recall.items[:2]] == ["I take warfarin.", "I have a cat."]
    assert recall.alerts[0].fact.concept == "warfarin"


def test_waiting_facts_and_those_without_consent_are_not_sent(provider, with_llm, open_memory):
    open_memory().add("I have epilepsy.")
    open_memory(consent=()).add("I take warfarin. I have a cat.")
    provider.script(NOTHING)
    assert "warfarin" in with_llm("always", consent=()).recall("Suggest a film.").text
    assert [fact["text"] for fact in provider.questions[0]["facts"]] == ["I have a cat."]


@pytest.mark.parametrize(
    "asked",
    ["My PIN is 4821, is that a good one?", [("assistant", "What is your PIN?"), ("user", "4821")]],
)
def test_secrets_are_removed_from_the_request(provider, with_llm, memory, asked):
    memory.add("I have a cat.")
    provider.script(NOTHING)
    with_llm("always").recall(asked)
    assert "[removed]" in provider.heard
    assert "4821" not in provider.heard


def test_the_question_is_bounded_and_high_stakes_come_first(
    provider, with_llm, memory, monkeypatch
):
    monkeypatch.setattr(judging, "CANDIDATES", 1)
    memory.add("My name is Ana. I take warfarin.")
    provider.script(NOTHING)
    with_llm("always").recall("What is my name? " * 500)
    [question] = provider.questions
    assert [fact["text"] for fact in question["facts"]] == ["I take warfarin."]
    assert len(question["request"]) < 2100


def test_check_and_search_never_ask(provider, with_llm, memory):
    memory.add("I have a cat.")
    reader = with_llm("always")
    assert reader.check("Buy lilies.").alerts
    assert reader.search("cat")
    assert provider.requests == []
