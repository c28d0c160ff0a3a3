import gc
from dataclasses import replace

from graphmem.language.embedder import load_embedder
from graphmem.writing.background import background


class Counting:
    def __init__(self):
        self.model, self.asked = load_embedder(None), []
        self.name = self.model.name

    def embed(self, texts):
        self.asked += texts
        return self.model.embed(texts)


def is_remembered(*pieces):
    """Whether a mapping in this process has a key that holds the word."""
    gc.collect()
    word = "".join(pieces)
    keys = [key for found in gc.get_objects() if type(found) is dict for key in list(found)]
    parts = (part for key in keys for part in (key if type(key) is tuple else [key]))
    return any(type(part) is str and word in part for part in parts)


def test_a_sentence_is_embedded_once_for_its_fact_and_its_passage(open_memory):
    memory = open_memory(embedder=(embedder := Counting()))
    assert memory.add("I take warfarin.").facts
    assert embedder.asked.count("I take warfarin.") == 1


def test_the_last_turn_is_kept_for_the_next_until_it_is_erased(memory):
    memory.add("Hello there.")
    fact = memory.add("I have a cat called Quillo" + "".join(["zar", "."])).facts[0].id
    assert is_remembered("Quillo", "zar")
    memory.delete(fact)
    assert not is_remembered("Quillo", "zar")


def test_a_withheld_sentence_is_not_kept_for_the_next_turn(open_memory):
    memory = open_memory(consent=())
    memory.add("Hello there.")
    assert memory.add("I take warfarin from Brindle" + "".join(["wick", "."])).needs_consent
    assert not is_remembered("Brindle", "wick")


def test_what_is_known_follows_the_facts_as_they_come_and_go(memory, atlas):
    def known():
        snapshot = memory._view().home
        kept = background(snapshot, "ana", atlas).known
        fresh = background(replace(snapshot, memo={}, derived={}), "ana", atlas).known
        assert vars(kept) == vars(fresh)
        return {fact.concept for facts in kept._by_class.values() for fact in facts}

    cat = memory.add("I have a cat.").facts[0]
    assert known() == {"cat"}
    memory.add("I take warfarin.")
    assert known() == {"cat", "warfarin"}
    memory.end(cat.id)
    assert known() == {"warfarin"}
