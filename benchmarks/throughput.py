"""Many users: several processes on PostgreSQL, and one user among the others on SQLite.

    .ci/postgres run python benchmarks/throughput.py

A turn is what a stateless server does for one request: it opens a handle, recalls, adds the
user's message, and closes. Every user starts with a copy of the same history. Linux only.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import secrets
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from graphmem import Memory
from graphmem.store import schema
from graphmem.store.database import opened
from graphmem.store.scope import SpaceKey

DEMO = Path(__file__).parents[1] / "data" / "demo"
LINES = (DEMO / "history.jsonl").read_text("utf-8").splitlines()
HISTORY = [message for line in LINES for message in json.loads(line)["messages"]]
REQUESTS = (DEMO / "requests.txt").read_text("utf-8").splitlines()
TABLES = schema.metadata.tables
SPAWN = multiprocessing.get_context("spawn")


def handle(store, user):
    return Memory(store, user=f"user {user}", consent="all")


def first_user():
    """The rows of a user who has had the demo's conversations."""
    with handle(":memory:", 0) as memory:
        memory.add(HISTORY)
        with memory._handle.database.read(memory._handle.home) as space:
            return {name: space.rows(table) for name, table in TABLES.items()}


def populate(store, content, users):
    """Copies rows, since embedding the same history 2,000 times would measure nothing."""

    def renamed(row, name):
        return {key: name if value == "user 0" else value for key, value in row.items()}

    with opened(store) as database:
        for name in (f"user {user}" for user in users):
            with database.write(SpaceKey("default", "personal", name), durable=False) as space:
                space.replace_all(
                    {TABLES[t]: [renamed(row, name) for row in content[t]] for t in content}
                )


def turn(store, user, chance):
    """Milliseconds for the recall, with the opening of the handle, and for the add."""
    request = f"{chance.choice(REQUESTS)} It is for order {chance.randrange(10**4)}."
    start = time.perf_counter()
    with handle(store, user) as memory:
        memory.recall(request)
        between = time.perf_counter()
        memory.add(request, conversation=secrets.token_hex(4))
    return 1000 * (between - start), 1000 * (time.perf_counter() - between)


def spread(turns):
    cuts = (statistics.quantiles(times, n=20) for times in zip(*turns, strict=True))
    return " | ".join(f"{cut[9]:.1f} | {cut[18]:.1f}" for cut in cuts)


def table(*headings):
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)


TIMES = "recall p50 (ms)", "recall p95", "add p50", "add p95"


def serve(store, users, seconds, start):
    chance = random.Random(os.getpid())
    for _ in range(10):
        turn(store, chance.randrange(users), chance)
    start.wait()
    end, turns = time.perf_counter() + seconds, []
    while time.perf_counter() < end:
        turns.append(turn(store, chance.randrange(users), chance))
    return turns


def on_postgres(url, content, users, processes, seconds):
    import psycopg

    name = f"throughput_{secrets.token_hex(6)}"
    store = f"{url}{'&' if '?' in url else '?'}dbname={name}"
    with psycopg.connect(url, autocommit=True) as server, SPAWN.Manager() as manager:

        def ask(question):
            return float(server.execute(f"SELECT {question}", [name]).fetchone()[0])

        def busy():
            return ask("active_time FROM pg_stat_database WHERE datname = %s")

        def log_bytes():
            with psycopg.connect(store, autocommit=True) as connection:
                size = f"SELECT pg_total_relation_size('{schema.events.name}')"
                return connection.execute(size).fetchone()[0]

        server.execute(f"CREATE DATABASE {name}")
        try:
            empty = ask("pg_database_size(%s)")
            populate(store, content, range(users))
            with psycopg.connect(store, autocommit=True) as connection:
                connection.execute("ANALYZE")
            each = (ask("pg_database_size(%s)") - empty) / users / len(HISTORY)
            print(f"\nPostgreSQL, {users:,} users chosen at random; {each:,.0f} bytes a message.")
            table("Processes", "Turns a second", *TIMES, "Server busy, ms a turn")
            logged, served = log_bytes(), 0
            for count in processes:
                before, start = busy(), manager.Barrier(count)
                with ProcessPoolExecutor(count, SPAWN) as pool:
                    jobs = [pool.submit(serve, store, users, seconds, start) for _ in range(count)]
                    turns = [times for job in jobs for times in job.result()]
                served += (with_warm_up := len(turns) + 10 * count)
                cost, rate = (busy() - before) / with_warm_up, len(turns) / seconds
                print(f"| {count} | {rate:.0f} | {spread(turns)} | {cost:.1f} |", flush=True)
            print(f"\nThe log grew by {(log_bytes() - logged) / served:,.0f} bytes a turn.")
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def megabytes():
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def on_sqlite(content, users):
    """Every other user is read once, so that the cache is as full as it can get."""
    chance, known = random.Random(0), 0
    print("\nSQLite, one user's turns.")
    table("Other users", *TIMES, "Process (MB)")
    with tempfile.TemporaryDirectory() as folder, opened(store := Path(folder, "memory.db")):
        for others in (0, users // 10, users // 2, users):
            populate(store, content, range(known, others))
            for user in range(known, others):
                with handle(store, user) as memory:
                    memory.check("Lilies")
            known, own = others, -1 - others
            populate(store, content, [own])
            turns = [turn(store, own, chance) for _ in range(110)][10:]
            print(f"| {others:,} | {spread(turns)} | {megabytes():.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--users", type=int, default=2000)
    parser.add_argument("--processes", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--only", choices=["postgres", "sqlite"])
    given, url = parser.parse_args(), os.environ.get("GRAPHMEM_TEST_POSTGRES")
    if given.only != "sqlite" and not url:
        parser.error("Set GRAPHMEM_TEST_POSTGRES to a server's URL, or use --only sqlite.")
    content = first_user()
    print(f"Each user starts with {len(HISTORY)} messages.")
    if given.only != "sqlite":
        on_postgres(url, content, given.users, given.processes, given.seconds)
    if given.only != "postgres":
        with ProcessPoolExecutor(1, SPAWN) as pool:  # A new process, for its memory.
            pool.submit(on_sqlite, content, given.users).result()


if __name__ == "__main__":
    main()
