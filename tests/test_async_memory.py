import asyncio
import inspect
import shutil
import threading

import pytest

from graphmem import InputError, Memory, StoreError
from graphmem.async_memory import AsyncMemory
from graphmem.language.embedder import load_embedder
from graphmem.state import handle
from graphmem.store.database import Database

VERBS = [name for name in dir(Memory) if not name.startswith("_")]


def shape(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


class Gate:
    """Holds up a function until the event loop lets it go, which a blocked loop cannot do."""

    def __init__(self, function):
        self.function, self.reached, self.opened = function, threading.Event(), threading.Event()

    def __call__(self, *args):
        self.reached.set()
        assert self.opened.wait(20), "The event loop was blocked."
        return self.function(*args)

    async def holding(self, work):
        task = asyncio.ensure_future(work)
        assert await asyncio.to_thread(self.reached.wait, 60)
        return task

    async def passed_by(self, work):
        task = await self.holding(work)
        assert not task.done()
        self.opened.set()
        return await task


@pytest.mark.parametrize("name", VERBS)
def test_every_verb_of_memory_can_be_awaited_with_the_same_arguments(name):
    verb = getattr(AsyncMemory, name)
    assert inspect.iscoroutinefunction(verb)
    assert shape(verb) == shape(getattr(Memory, name))


def test_it_is_opened_with_the_same_arguments_and_adds_no_verb():
    assert shape(AsyncMemory) == shape(Memory)
    assert [name for name in dir(AsyncMemory) if not name.startswith("_")] == VERBS


def test_the_cat_is_recalled_when_flowers_come_up(store):
    async def talk():
        async with AsyncMemory(store, user="ana") as memory:
            await memory.add("Miso, my cat, woke me at five again.")
            assert "Miso" in await memory.export("markdown")
            return await memory.recall("Which flowers make a good centerpiece?")

    assert asyncio.run(talk()).alerts[0].fact.concept == "cat"


def test_the_loop_runs_while_the_store_opens_the_model_loads_and_the_store_closes(
    store, monkeypatch
):
    opening, loading, closing = map(Gate, (Database.acquire, load_embedder, Database.release))
    monkeypatch.setattr(Database, "acquire", opening)
    monkeypatch.setattr(handle, "load_embedder", loading)
    monkeypatch.setattr(Database, "release", lambda database: closing(database))

    async def talk():
        memory = AsyncMemory(store, user="ana")
        assert not store.exists()
        await opening.passed_by(memory.__aenter__())
        receipt = await loading.passed_by(memory.add("I have a cat."))
        await closing.passed_by(memory.close())
        return receipt

    assert asyncio.run(talk()).facts[0].concept == "cat"


def test_calls_made_at_once_share_one_store():
    async def talk():
        memory = AsyncMemory(":memory:", user="ana")
        await asyncio.gather(*(memory.add(f"I have a {pet}.") for pet in ("cat", "dog", "rabbit")))
        facts = await memory.facts()
        await memory.close()
        return facts

    assert {fact.concept for fact in asyncio.run(talk())} == {"cat", "dog", "rabbit"}


def test_closing_waits_for_a_write_even_if_its_caller_gave_up(store, clock, tmp_path):
    gate = Gate(clock)

    async def talk():
        memory = AsyncMemory(store, user="ana", clock=gate)
        (await gate.holding(memory.add("I have a cat."))).cancel()
        await gate.passed_by(memory.close())
        shutil.copy(store, tmp_path / "copy.db")

    asyncio.run(talk())
    with Memory(tmp_path / "copy.db", user="ana", clock=clock) as copy:
        assert [fact.concept for fact in copy.facts()] == ["cat"]


def test_a_handle_outlives_its_first_loop_but_not_its_closing(store):
    memory = AsyncMemory(store, user="ana")
    asyncio.run(memory.add("I have a cat."))
    assert len(asyncio.run(memory.facts())) == 1
    asyncio.run(memory.close())
    asyncio.run(memory.close())
    with pytest.raises(StoreError, match="closed"):
        asyncio.run(memory.facts())


def test_a_missing_argument_is_reported_at_once_and_a_bad_one_on_opening(store):
    with pytest.raises(TypeError, match="user"):
        AsyncMemory(store)
    with pytest.raises(InputError, match="not a category"):
        asyncio.run(AsyncMemory(store, user="ana", consent="helth").__aenter__())
