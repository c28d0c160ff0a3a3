"""Kills a writer with SIGKILL, again and again, and checks what the store holds afterwards.

    python benchmarks/kills.py [--kills 200] [--seed 0] [--postgres URL]

A forked child makes a few calls, and is killed at a seeded statement of the last. A twin store
in memory gets the same calls unharmed. The store must then reopen, pass the doctor's checks, and
equal the twin after the calls that returned, or after the interrupted one too.
"""

import argparse
import os
import random
import secrets
import signal
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from pathlib import Path

from sqlalchemy import Engine, event

from graphmem import Memory
from graphmem.store import checks
from graphmem.store.database import opened
from graphmem.store.scope import SpaceKey

KINDS = ("add", "edit", "delete", "sleep", "migration")
# A little more than the statements that each runs from its first write on, so all get their turn.
STATEMENTS = {"add": 12, "edit": 22, "delete": 26, "sleep": 18, "migration": 24}
RETURNED, NOW = b"r", b"!"


class Life:
    """One user's calls on one store. Each is decided by its kind, its number and the store."""

    def __init__(self, store):
        self.number = 0
        brief = timedelta(hours=1)  # So that every sleep() has something to retire.
        self.memory = Memory(
            store,
            user="ana",
            consent="all",
            clock=lambda: datetime(2025, 3, 10, tzinfo=UTC) + self.number * timedelta(hours=4),
            half_lives={"episode": brief, "lasting": brief},
        )

    def call(self, kind, number):
        self.number, memory = number, self.memory
        word = "Zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{number:05}")
        if kind == "add":
            turns = [
                {"role": "user", "content": f"I'm allergic to {word}ite. I collect {word} stamps."},
                {"role": "assistant", "content": f"Noted, as number {number}."},
            ]
            memory.add(turns, conversation=f"c{number}")
        elif kind == "sleep":
            memory.sleep()
        else:
            facts = sorted(memory.facts(), key=lambda fact: fact.text)
            fact = facts[number % len(facts)]
            if kind == "edit":
                memory.edit(fact.id, f"I'm allergic to {word}ol.")
            else:
                memory.delete(fact.id)

    def state(self, number):
        """Everything in the export, but for the ids, which are random."""
        self.number = number
        data = self.memory.export()
        return {
            "messages": [(message["text"], message["at"]) for message in data["messages"]],
            "facts": sorted((fact["text"], fact["status"]) for fact in data["facts"]),
            "log": sorted((entry["at"], entry["action"]) for entry in data["log"]),
            **{part: sorted(row["text"] for row in data[part]) for part in ("sources", "versions")},
            "tombstones": sorted(stone["fingerprint"] for stone in data["tombstones"]),
        }


def at_statement(nth, act):
    """Counts statements and commits, from the first that changes a row or a table."""
    seen = 0

    def step(is_write):
        nonlocal seen
        seen += bool(seen or is_write)
        if seen == nth:
            act()

    def before(connection, cursor, statement, *_):
        step(statement.lstrip().startswith(("INSERT", "UPDATE", "DELETE", "CREATE")))

    event.listen(Engine, "before_cursor_execute", before)
    event.listen(Engine, "commit", lambda _: step(False))


def kill_during(steps, kind, chance):
    """Runs the steps in a child, kills it in the last, and says how many had returned.

    Half the kills fall exactly before a statement. The others come from outside a moment later,
    and so fall inside statements, commits, checkpoints and the rebuilding of the file.
    """
    nth, is_exact = chance.randint(1, STATEMENTS[kind]), chance.random() < 0.5
    delay = chance.uniform(0, 0.002)
    reading, writing = os.pipe()

    def act():
        os.kill(os.getpid(), signal.SIGKILL) if is_exact else os.write(writing, NOW)

    if not (child := os.fork()):
        try:
            for step in steps:
                if step is steps[-1]:
                    at_statement(nth, act)
                step()
                os.write(writing, RETURNED)
            os.kill(os.getpid(), signal.SIGKILL)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(writing)
    returned = 0
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        while said := pipe.read(1):
            returned += said == RETURNED
            if said == NOW:
                time.sleep(delay)
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, "A call failed."
    return returned


def reopened_state(store, number):
    with opened(store) as database:
        with database.write(SpaceKey("default", "personal", "ana")):
            pass  # A server may still be committing what the dead process sent.
        assert database.backend.problems() + checks.problems(database) == []
        with (life := Life(store)).memory:
            return life.state(number)


def kill_a_call(store, twin, kind, numbers, chance):
    calls = [("add", next(numbers)), (kind, next(numbers))]
    lives = []

    def first():
        lives.append(Life(store))
        lives[0].call(*calls[0])

    returned = kill_during([first, lambda: lives[0].call(*calls[1])], kind, chance)
    found = reopened_state(store, number := calls[1][1])
    twin.call(*calls[0])
    is_missing = returned == 1 and found == twin.state(number)
    twin.call(*calls[1])
    if is_missing:  # As a caller would, try again.
        with (life := Life(store)).memory:
            life.call(*calls[1])
            found = life.state(number)
    assert found == twin.state(number), f"Call {number}, {kind}, is lost or half written."
    return "not stored" if is_missing else "stored whole" if returned == 1 else "had returned"


def kill_a_migration(store, chance):
    returned = kill_during([lambda: Life(store)], "migration", chance)
    with (life := Life(store)).memory:
        life.call("add", 0)
    assert reopened_state(store, 0)["facts"]
    return "had returned" if returned else "reopened"


def run(new_store, kills, seed):
    """Goes on until `kills` have fallen inside a call. Counts the outcomes by kind."""
    chance, numbers, outcomes = random.Random(seed), count(1), Counter()
    store, twin = new_store(), Life(":memory:")
    with twin.memory:
        with (life := Life(store)).memory:
            for one in (life, twin):  # Which also loads all that the children need.
                one.call("add", 0)
        for kind, _ in zip(cycle(KINDS), range(kills)):
            outcome = "had returned"
            while outcome == "had returned":
                if kind == "migration":
                    outcome = kill_a_migration(new_store(), chance)
                else:
                    outcome = kill_a_call(store, twin, kind, numbers, chance)
                outcomes[kind, outcome] += 1
    return outcomes


def new_schema(url):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {(name := f'kills_{secrets.token_hex(6)}')}")
    return f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{name}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres", metavar="URL", help="A throwaway server; schemas are left.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:

        def new_store():
            if given.postgres:
                return new_schema(given.postgres)
            return Path(folder, f"{secrets.token_hex(6)}.db")

        outcomes = run(new_store, given.kills, given.seed)
    for (kind, outcome), times in sorted(outcomes.items()):
        print(f"{kind:10} {outcome:13} {times:4}")
    print(f"{given.kills} kills inside a call, {outcomes.total()} in all: nothing lost or torn.")


if __name__ == "__main__":
    main()
