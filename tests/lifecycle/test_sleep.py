from datetime import timedelta

import pytest

EPISODE, LASTING, HIGH = (
    "I went to a pottery fair today.",
    "I collect typewriters.",
    "I have a cat.",
)


def texts(facts):
    return {fact.text for fact in facts}


@pytest.fixture
def three(memory):
    memory.add([EPISODE, LASTING, HIGH])
    return memory


def test_salience_halves_with_each_half_life(three, clock):
    before = {fact.text: fact.salience for fact in three.facts()}
    clock.advance(days=30)
    left = {fact.text: fact.salience / before[fact.text] for fact in three.facts()}
    assert left == pytest.approx({EPISODE: 0.5**10, LASTING: 0.5, HIGH: 1})


def test_episodes_fade_first_and_high_stakes_never(three, clock):
    assert three.sleep().ended == []
    clock.advance(days=10)
    assert texts(three.sleep().ended) == {EPISODE}
    clock.advance(days=3650)
    assert texts(three.sleep().ended) == {LASTING}
    assert texts(three.facts()) == texts(three.recall("hello").profile) == {HIGH}


def test_half_lives_can_be_set(three, open_memory, clock):
    clock.advance(days=10)
    slow = {"episode": timedelta(days=30), "lasting": timedelta(days=1)}
    assert texts(open_memory(half_lives=slow).sleep().ended) == {LASTING}


def test_a_retirement_is_logged_once_and_the_message_can_still_be_found(three, clock):
    clock.advance(days=10)
    [fact] = three.sleep().ended
    assert three.sleep().id is None
    [event] = [event for event in three.log() if event.action == "expired"]
    assert (event.targets, event.detail) == ((fact.id,), {"cause": "faded", "age_days": 10})
    assert event in three.history(fact.id).events
    assert three.search("pottery")[0].text == EPISODE


@pytest.mark.parametrize(("request_", "stays"), [("What do I collect?", True), ("2 + 2?", False)])
def test_use_keeps_a_fact_alive_and_being_in_the_profile_is_not_use(three, clock, request_, stays):
    for _ in range(3):
        clock.advance(days=40)
        assert LASTING in texts(three.recall(request_).profile)
    assert any(event.action == "reinforced" for event in three.log()) == stays
    three.sleep()
    assert (LASTING in texts(three.facts())) == stays


def test_a_pinned_fact_never_fades(three, clock):
    three.pin(next(fact.id for fact in three.facts() if fact.text == EPISODE))
    clock.advance(days=3650)
    assert texts(three.sleep().ended) == {LASTING}


def test_duplicates_are_merged_with_their_sources(memory, clock):
    for text in ("I have a cat.", "My ragdoll sheds.", LASTING, "I actually collect typewriters!"):
        clock.advance(hours=1)
        memory.add(text)
    merged = memory.sleep().ended
    assert [fact.status for fact in merged] == ["merged"] * 2
    assert [(f.concept, len(f.sources)) for f in memory.facts()] == [("ragdoll", 2), (None, 2)]
    into = {event.detail["into"] for event in memory.log() if event.action == "merged"}
    assert into == {fact.id for fact in memory.facts()}


def test_remarks_that_only_look_alike_are_not_merged(memory):
    memory.add(
        [
            "I own 3 guitars.",
            "I own 4 guitars.",
            "I prefer tea to milk.",
            "I never knit.",
            "I knit.",
        ]
    )
    assert memory.sleep().ended == []


def test_contradictions_are_settled_but_high_stakes_only_need_confirming(open_memory, clock):
    ana, elsewhere = open_memory(), open_memory(project="other")
    ana.add(["I live in Leeds.", "I take warfarin."])
    clock.advance(days=1)
    elsewhere.add(["I live in Porto.", "I switched to apixaban."])
    ana.restore(elsewhere.export())
    assert texts(ana.sleep().ended) == {"I live in Leeds."}
    [doubted] = [fact for fact in ana.facts() if fact.status == "unconfirmed"]
    assert doubted.concept == "warfarin"
    ana.confirm(doubted.id)
    ana.sleep()
    assert all(fact.status == "current" for fact in ana.facts())


def test_an_interrupted_sleep_changes_nothing(three, clock, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    clock.advance(days=400)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("graphmem.store.space.Space.touch", interrupt)
        three.sleep()
    assert len(three.facts()) == 3 and [event.action for event in three.log()] == ["add"]
    assert len(three.sleep().ended) == 2
