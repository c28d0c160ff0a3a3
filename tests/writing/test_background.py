import gc

from graphmem.language.embedder import load_embedder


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


def test_a_fact_that_was_undone_is_no_longer_known_to_the_next_turn(open_memory):
    memory, over = open_memory(), "i stopped the doxy last week"
    memory.add("I have a cat.")
    memory.add("I take doxycycline.")
    assert memory.add(over).ended
    other = open_memory("ben")
    other.add("I have a cat.")
    told = other.add("I take doxycycline.")
    other.add("Hello there.")
    other.undo(told.id)
    other.add(over)
    assert other.export()["endings"] == []
