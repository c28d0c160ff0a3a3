"""What one process does, as a second one on the same store sees it."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmem import Admin

SECOND = """
import json, sqlite3, sys
from datetime import datetime
from graphmem import Memory
for line in sys.stdin:
    code, store, now = json.loads(line)
    result = None
    exec(code)
    print(json.dumps(result), flush=True)
"""
# In a process of its own, because closing a file drops the locks that SQLite holds on it.
SCAN = """
import glob, sys
store, word = sys.argv[1:]
print(any(word.encode() in open(f, "rb").read().lower() for f in glob.glob(store + "*")))
"""


@pytest.fixture(scope="module")
def process():
    command = [sys.executable, "-c", SECOND]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        yield it


@pytest.fixture
def second(process, store, clock):
    """Runs code in the other process, where `memory` is open, and returns its `result`."""

    def run(code):
        print(json.dumps([code, str(store), clock.now.isoformat()]), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    run("memory = Memory(store, user='ana', clock=lambda: datetime.fromisoformat(now))")
    yield run
    run("memory.close()")


@pytest.fixture
def on_disk(store, backend, on_disk):
    def scan(word):
        command = [sys.executable, "-S", "-c", SCAN, str(store), word]
        return subprocess.check_output(command, text=True).strip() == "True"

    return scan if backend == "sqlite" else on_disk


def recalled(second, request):
    return second(f"result = memory.recall({request!r}).to_dict()")


def test_no_erasure_leaves_bytes_while_another_process_is_attached(
    second, memory, store, clock, on_disk
):
    admin = Admin(store, clock=clock)

    def redact(receipt):
        memory.edit(receipt.facts[0].id, "I take aspirin.")
        memory.redact(receipt.facts[0].id)

    def retention(_):
        clock.advance(days=2)
        admin.set_policy(retention_days=1)

    def withdraw(_):
        memory.withdraw("health")
        memory.grant("health")

    erasures = {
        "warfarin": lambda receipt: memory.delete(receipt.facts[0].id),
        "lithium": lambda receipt: memory.delete(receipt.facts[0].sources[0].message),
        "digoxin": lambda _: memory.delete_conversation("c"),
        "metformin": redact,
        "sertraline": lambda receipt: memory.undo(receipt.id),
        "apixaban": withdraw,
        "tramadol": lambda _: memory.reset(),
        "methotrexate": lambda _: admin.erase_user("ana"),
        "levothyroxine": retention,
    }
    for word, erase in erasures.items():
        receipt = memory.add(f"I take {word}.", conversation="c")
        assert word in recalled(second, "What do I take?")["text"]
        assert on_disk(word)
        erase(receipt)
        assert not on_disk(word), word
        assert word not in recalled(second, "What do I take?")["text"]
    admin.close()


@pytest.mark.only("sqlite")
def test_an_erasure_says_when_a_reader_keeps_the_words_on_disk(second, memory, on_disk):
    fact = memory.add("My ferret is called Quillby.").facts[0]
    second("db = sqlite3.connect(store); db.execute('BEGIN')")
    second("db.execute('SELECT * FROM graphmem_facts')")

    erasure = memory.delete(fact.id)

    assert not erasure.complete
    assert any("another connection" in remnant.what for remnant in erasure.stays)
    assert on_disk("quillby")
    assert recalled(second, "What is my ferret called?")["items"] == []
    second("db.close()")
    memory.sleep()
    assert not on_disk("quillby")


def test_an_edit_and_a_pause_hold_at_once_in_another_process(second, memory):
    fact = memory.add("I have a dog.").facts[0]
    assert not recalled(second, "Should I buy stargazer lilies?")["alerts"]
    memory.edit(fact.id, "I have a cat.")
    assert recalled(second, "Should I buy stargazer lilies?")["alerts"]
    second("memory.pause()")
    assert memory.recall("Should I buy lilies?").status == "paused"


def test_another_process_knows_to_ask_and_its_grant_keeps_what_waits_here(second, open_memory):
    memory = open_memory(consent=())
    memory.add("I take warfarin.")
    there = recalled(second, "Can I take ibuprofen?")
    assert (there["needs_consent"], there["alerts"]) == (["health"], [])
    assert "health" in there["text"]
    second("memory.grant('health')")
    assert [fact.concept for fact in memory.facts()] == ["warfarin"]
    assert recalled(second, "Can I take ibuprofen?")["alerts"]


def test_what_another_process_erased_does_not_return_with_a_grant(second, open_memory, on_disk):
    memory = open_memory(consent=())
    fact = memory.add("My ferret is called Quillby. I take warfarin.").facts[0]
    second(f"memory.delete({fact.id!r})")
    assert [fact.concept for fact in memory.grant("health").facts] == ["warfarin"]
    assert not on_disk("quillby")


def test_two_processes_add_at_once_without_errors_or_duplicates(second, memory):
    texts = [f"What is {number} times seven?" for number in range(20)] + ["I have a cat."]
    with ThreadPoolExecutor() as pool:
        there = pool.submit(second, f"[memory.add(text, conversation='c') for text in {texts!r}]")
        for text in texts:
            memory.add(text, conversation="c")
        there.result()
    assert sorted(message["text"] for message in memory.export()["messages"]) == sorted(texts)
    assert len(memory.facts()) == 1
