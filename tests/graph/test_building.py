import pytest

from graphmem import InputError

FLOWERS = "Which flowers make a good centerpiece?"


def edges(graph, *types):
    def name(id):
        return graph.nodes[id].get("text") or graph.nodes[id]["name"]

    found = graph.edges(data="type")
    return {(name(a), type, name(b)) for a, b, type in found if not types or type in types}


def test_the_extent_grows_from_the_facts_to_the_whole_map(memory):
    memory.add([said := "I have a ragdoll.", {"role": "assistant", "content": "Lovely!"}])
    facts, around, everything = (memory.graph(extent=e) for e in ("facts", None, "all"))
    assert edges(facts) >= {
        (said, "STATES", said),
        (said, "OF", "user"),
        (said, "ABOUT", "ragdoll"),
        ("ragdoll", "IS_A", "cat"),
    }
    assert edges(facts) < edges(around) < edges(everything)
    assert edges(around) - edges(facts) >= {
        ("cat", "RISK", "true lily"),
        (said, "HAZARD", "true lily"),
    }
    assert "warfarin" in everything and "warfarin" not in around
    assert ["Lovely!" in dict(g.nodes(data="text")).values() for g in (around, everything)] == [
        False,
        True,
    ]


def test_a_request_gives_the_paths_of_its_alerts_and_logs_nothing(memory):
    memory.add([cat := "I have a cat.", nuts := "I'm allergic to almonds.", "I take warfarin."])
    log = memory.log()
    assert edges(memory.graph(FLOWERS)) == {
        (cat, "OF", "user"),
        (cat, "ABOUT", "cat"),
        ("cat", "RISK", "true lily"),
        ("true lily", "IS_A", "flowers"),
    }
    assert edges(memory.graph("Give me a macaron recipe.")) >= {
        (nuts, "ABOUT", "almond"),
        ("almond flour", "IS_A", "almond"),
        ("macaron", "CONTAINS", "almond flour"),
    }
    assert memory.log() == log


def test_an_allergen_that_the_map_lacks_is_a_fact_without_a_concept(memory):
    memory.add(said := "I'm allergic to quillberries.")
    assert edges(memory.graph("How do I bake a quillberry pie?")) == {(said, "OF", "user")}


def test_a_superseded_fact_stays_but_has_no_hazards(memory, clock):
    memory.add(old := "I live in Lisbon.")
    [warfarin] = memory.add("I take warfarin.").facts
    clock.advance(days=30)
    memory.add(new := "I live in Oslo now.")
    memory.end(warfarin.id)
    graph = memory.graph()
    assert edges(graph, "SUPERSEDES") == {(new, "SUPERSEDES", old)}
    assert graph.nodes[warfarin.id]["current"] is False
    assert warfarin.text not in {fact for fact, _, _ in edges(graph, "HAZARD")}


def test_words_that_wait_for_consent_reach_no_graph(open_memory):
    memory = open_memory(consent=())
    memory.add("I have a cat. I take warfarin.")
    request = "Can I take ibuprofen?"
    assert memory.recall(request).alerts
    for graph in (memory.graph(), memory.graph(request)):
        assert "warfarin" not in str([text for _, text in graph.nodes(data="text")])
        assert "warfarin" not in dict(graph.nodes(data="concept")).values()


def test_a_paused_or_incognito_graph_is_empty_and_says_why(memory, open_memory):
    memory.add("I have a cat.")
    hidden = open_memory(incognito=True).graph()
    memory.pause()
    found = [(len(g), g.graph["status"]) for g in (hidden, memory.graph(), memory.graph(FLOWERS))]
    assert found == [(0, "incognito"), (0, "paused"), (0, "paused")]


@pytest.mark.parametrize("options", [{"extent": "map"}, {"request": FLOWERS, "extent": "all"}])
def test_a_bad_extent_is_named(memory, options):
    with pytest.raises(InputError, match="extent"):
        memory.graph(**options)
