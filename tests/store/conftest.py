import multiprocessing
import subprocess
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import pytest

from graphmem import Memory
from graphmem.store import checks
from graphmem.store.database import Database, opened

SCRIPT = Path(__file__).parents[2] / ".ci" / "postgres"


@pytest.fixture
def database(store):
    database = Database.acquire(store)
    yield database
    database.release()


class OwnServer:
    """A PostgreSQL server that a test may crash."""

    def __init__(self, folder):
        self.folder = folder

    def start(self):
        done = subprocess.run([SCRIPT, "start", self.folder], capture_output=True, text=True)
        if done.returncode == 3:
            pytest.skip(done.stderr)
        assert done.returncode == 0, done.stderr
        self.url = done.stdout.strip()

    def crash(self):
        subprocess.run([SCRIPT, "stop", self.folder], check=True)


@pytest.fixture(scope="session")
def own_servers(server):
    with ExitStack() as stack:
        servers = [OwnServer(stack.enter_context(tempfile.TemporaryDirectory())) for _ in "ab"]
        for own in servers:
            stack.callback(own.crash)
            own.start()
        yield servers


@pytest.fixture
def in_processes():
    """Calls `work(number)` in several processes at once. They are forked, to start with the map."""
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("This system cannot fork.")

    def run(work, count):
        context = multiprocessing.get_context("fork")
        start, results = context.Barrier(count), context.Queue()

        def child(number):
            start.wait(60)
            try:
                results.put((work(number), None))
            except BaseException:
                results.put((None, traceback.format_exc()))

        children = [context.Process(target=child, args=[n], daemon=True) for n in range(count)]
        for process in children:
            process.start()
        done = [results.get(timeout=120) for _ in children]
        for process in children:
            process.join()
        assert not (failures := [failure for _, failure in done if failure]), failures[0]
        return [result for result, _ in done]

    return run


@pytest.fixture
def write_at_once(in_processes):
    """Processes and threads tell one store the same things, and each a thing of its own."""

    def run(store):
        texts = [f"What is {number} times seven?" for number in range(4)] + ["I have a cat."]

        def talk(name):
            with Memory(store, user="ana") as memory, Memory(store, user=name) as own:
                for text in texts:
                    memory.add(text, conversation="c")
                    memory.recall("Should I buy lilies?")
                memory.add(f"This is {name} speaking.", conversation="c")
                own.delete(own.add("I have a dog.").facts[0].id)
                return f"This is {name} speaking."

        def work(number):
            with ThreadPoolExecutor(2) as pool:
                return list(pool.map(talk, [f"{number}a", f"{number}b"]))

        with Memory(store, user="ana") as memory:  # Open across the fork, as in a server.
            memory.add("I take the bus.")
            expected = ["I take the bus.", *texts, *chain(*in_processes(work, 3))]
            data = memory.export()
            assert sorted(message["text"] for message in data["messages"]) == sorted(expected)
            assert [fact.concept for fact in memory.facts()].count("cat") == 1
            assert [event.action for event in memory.log()].count("recall") == 6 * len(texts)
            assert max(use["count"] for use in data["uses"]) >= 6
        with opened(store) as database:
            assert checks.problems(database) == []

    return run
