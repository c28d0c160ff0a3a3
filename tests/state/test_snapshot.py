"""What a process keeps of a space, and what it reads when another process has changed that."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from graphmem import Admin, InputError
from graphmem.lifecycle import exporting
from graphmem.reading.holdings import Holdings
from graphmem.state import snapshot
from graphmem.store.ledger import Ledger


@pytest.fixture(autouse=True)
def cache(monkeypatch):
    monkeypatch.setattr(snapshot, "_cache", cache := snapshot._Cache())
    return cache


@contextmanager
def elsewhere():
    """Stands for another process, which has a cache of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshot, "_cache", snapshot._Cache())
        yield


@pytest.fixture
def loads(cache, monkeypatch):
    """The spaces whose whole ledger this process has loaded."""
    loaded, load = [], Ledger.load

    def counted(space):
        loaded.extend([space.key] if snapshot._cache is cache else [])
        return load(space)

    monkeypatch.setattr(Ledger, "load", counted)
    return loaded


def test_another_process_s_writes_are_taken_in_without_loading_all(memory, clock, loads):
    chance, things = random.Random(4), ["cat", "dog", "parrot", "rabbit"]
    memory.add("I have a cat.")
    loads.clear()
    for number in range(12):
        with elsewhere():
            for _ in range(chance.randint(1, 3)):
                clock.advance(hours=1)
                form = chance.choice(["I have a {}.", "My {} died.", "What does a {} eat?"])
                facts = memory.add(form.format(chance.choice(things)), conversation=f"c{number}")
                for fact in facts.facts:
                    chance.choice([memory.pin, memory.end, memory.confirm])(fact.id)
            expected = memory.export()
        assert memory.export() == expected
    assert expected["endings"]
    assert loads == []


def test_a_process_that_fell_far_behind_loads_afresh(memory, loads):
    cat = memory.add("I have a cat.").facts[0]
    loads.clear()
    with elsewhere():
        memory.add("I have a dog.")
        for _ in range(33):
            memory.pin(cat.id)
    assert sorted(fact.concept for fact in memory.facts()) == ["cat", "dog"]
    assert len(loads) == 1


def test_the_cache_stays_within_its_bytes(open_memory, cache, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_SPACES_MB", "1")
    monkeypatch.setattr(snapshot, "_BYTES_A_FACT", 150_000)
    for number in range(6):
        open_memory(f"user {number}").add("I have a cat.")
    assert open_memory("user 0").recall("Should I buy lilies?").alerts
    assert 500_000 < sum(found.size for found, _ in cache._entries.values()) <= 1_000_000


def test_metadata_counts_towards_the_bytes(open_memory, cache, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_SPACES_MB", "1")
    for number in range(20):
        open_memory(f"user {number}").add("Hello.", metadata={"page": "ab " * 20_000})
    assert len(cache._entries) * 60_000 <= 1_000_000


def test_a_shared_space_is_not_kept_once_for_every_member(open_memory, store):
    pets = {"ana": "cat", "ben": "dog", "eva": "parrot", "max": "rabbit"}
    members = [*pets, *(f"reader {number}" for number in range(6))]
    with Admin(store) as admin:
        for user in members:
            admin.add_member("team", user)
    for user, pet in pets.items():
        told = open_memory(user, shared="team").add(f"I have a {pet}.").facts[0]
    for user in members * 2:
        profile = open_memory(user, shared="team").recall("Hello").profile
        assert [fact.concept for fact in profile] == ([pets[user]] if user in pets else [])
    gc.collect()
    kept = [o for o in gc.get_objects() if type(o) is Holdings and told.id in o.by_id]
    assert len(kept) <= 4
    assert len({id(holdings.index) for holdings in kept}) == 1


def test_an_export_has_no_half_of_another_thread_s_write(memory, monkeypatch):
    memory.add("I have a cat.")
    before = memory.export()

    def overtaken(*arguments):
        found = snapshot.snapshot(*arguments)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(memory.add, "I have a dog.").result(60)
        return found

    monkeypatch.setattr(exporting, "snapshot", overtaken)
    assert memory.export() == before


def test_the_spaces_of_one_call_do_not_evict_each_other(open_memory, loads, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_SPACES_MB", "0")
    open_memory().add("I have a cat.")
    project = open_memory(project="garden", mounts={"personal": "ro"})
    project.add("Let us plan the border.")
    project.facts()
    loads.clear()
    project.add("It faces south.")
    assert project.recall("Should I buy lilies?").alerts
    assert loads == []


def test_a_bound_that_is_no_number_is_refused(memory, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_SPACES_MB", "1GB")
    with pytest.raises(InputError, match="GRAPHMEM_SPACES_MB"):
        memory.facts()
