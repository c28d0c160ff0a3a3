import os
import random
import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event, inspect

from graphmem import Admin, InputError, Memory, NotFoundError, StoreError
from graphmem.state import snapshot
from graphmem.store import schema
from graphmem.store.database import Database, opened
from graphmem.store.ledger import Ledger
from graphmem.store.records import FactRecord, as_row
from graphmem.store.scope import SpaceKey

KEY = SpaceKey("default", "personal", "ana")


def test_the_migrations_build_the_schema(database):
    with database.backend.connect() as connection:
        options = {"version_table": schema.VERSION_TABLE, "compare_type": True}
        context = MigrationContext.configure(connection, opts=options)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []
        for name, table in schema.metadata.tables.items():
            key = inspect(connection).get_pk_constraint(name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()
            assert key[:2] == ["tenant", "space"]


def test_a_failed_write_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.write(KEY) as space:
        space.set("paused", True)
        space.set("never", 1 / 0)
    assert database.spaces("default") == []


def test_threads_and_processes_write_at_once_without_errors_or_duplicates(store, write_at_once):
    write_at_once(store)


def test_processes_create_a_store_at_once(store, in_processes):
    def work(number):
        with opened(store) as database, database.write(KEY) as space:
            space.set("count", space.settings().get("count", 0) + 1)

    in_processes(work, 4)

    with opened(store) as database:
        assert database.glance(KEY).settings == {"count": 4}


def test_opening_a_current_store_imports_no_alembic(database, store):
    code = (
        "import sys; from graphmem.store.database import Database; Database.acquire(sys.argv[1]); "
        "sys.exit('alembic' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, store], check=True)


def test_a_newer_format_is_refused(store):
    with opened(store) as database, database.backend.connect(write=True) as connection:
        connection.exec_driver_sql(f"UPDATE {schema.VERSION_TABLE} SET version_num = '99'")
    with pytest.raises(StoreError, match="newer version"):
        Memory(store, user="ana")


def test_a_reader_sees_one_state_throughout(database):
    with database.read(KEY) as reader:
        assert reader.rows(schema.settings) == []
        with database.write(KEY) as writer:
            writer.set("paused", True)
        assert reader.rows(schema.settings) == []


def test_no_transaction_touches_two_spaces(open_memory, store):
    spaces, transactions = {}, []

    def note(connection, statement, many, one, options):
        for values in many or [one]:
            if scope := values.get("_space") or values.get("space"):
                spaces.setdefault(connection, set()).add(scope)

    def end(connection):
        transactions.append(spaces.pop(connection, set()))

    with Admin(store) as admin:
        listeners = {"before_execute": note, "commit": end, "rollback": end}
        for name, listener in listeners.items():
            event.listen(Engine, name, listener)
        try:
            admin.add_member("team", "ana")
            open_memory().add("I take warfarin.")
            project = open_memory(project="p", mounts={"personal": "rw", "shared:team": "rw"})
            project.undo(project.add("I have a cat.").id)
            assert project.recall("Can I take ibuprofen?").alerts
            project.restore(project.export())
            project.facts()
            project.withdraw("health")
            admin.set_policy(retention_days=3)
            admin.erase_user("ana")
        finally:
            for name, listener in listeners.items():
                event.remove(Engine, name, listener)
    assert len(set().union(*transactions)) == 4
    assert max(map(len, transactions)) == 1


def test_a_withdrawal_waits_for_a_first_write_that_it_could_not_stop(
    open_memory, monkeypatch, on_disk
):
    project, personal, save = open_memory(project="p"), open_memory(), Ledger.save
    recorded, withdrawals = threading.Event(), []
    listed = Database.spaces_written_by

    def list_spaces(*arguments):
        recorded.set()
        return listed(*arguments)

    def save_late(*arguments):
        if not withdrawals:
            withdrawals.append(pool.submit(personal.withdraw, "health"))
            recorded.wait(0.5)  # SQLite has one lock for all spaces, so there it comes later.
            wait(withdrawals, 0.2)
        return save(*arguments)

    monkeypatch.setattr(Database, "spaces_written_by", list_spaces)
    monkeypatch.setattr(Ledger, "save", save_late)
    with ThreadPoolExecutor(1) as pool:
        project.add("I take warfarin.")
    assert [fact.concept for fact in withdrawals[0].result().facts] == ["warfarin"]
    assert not on_disk("warfarin")


def test_nul_and_lone_surrogates_are_stored_alike_on_every_way_in(memory, monkeypatch):
    odd = "a\0b\ud800c 🐈"
    fact = memory.add(f"I have a cat. {odd}", metadata={odd: odd}).facts[0]
    with pytest.raises(InputError, match="NUL"):
        memory.remember("avoids", odd)
    memory.edit(fact.id, f"I have a dog called {odd}.")
    assert memory.search(odd)
    assert memory.recall(odd).id
    for call in (memory.delete, memory.history, memory.undo, memory.delete_conversation):
        with pytest.raises((InputError, NotFoundError)):
            call(odd)
    before = memory.export()
    monkeypatch.setattr(snapshot, "_cache", snapshot._Cache())
    assert memory.export() == before
    assert "a\ufffdb\ufffdc 🐈" in memory.export("markdown")


def test_a_nul_that_reaches_the_store_is_replaced_on_both_databases(database, clock):
    times = dict.fromkeys(["created_at", "stated_at", "valid_from"], clock.now)
    words = dict.fromkeys(["text", "term", "name", "role"], "a\0b")
    fact = FactRecord(id="f_1", author="ana", relation="avoids", **words, **times)
    with database.write(KEY) as space:
        space.insert(schema.facts, [as_row(fact)])
        assert {space.rows(schema.facts)[0][column] for column in words} == {"a\ufffdb"}


def test_the_longest_names_fit_in_a_key(store):
    chance = random.Random(1)
    tenant, user, project = (
        "".join(chr(chance.randrange(0x10000, 0x10FFFF)) for _ in range(256)) for _ in range(3)
    )
    with Memory(store, tenant=tenant, user=user, project=project) as memory:
        memory.delete(memory.add("I have a dog.", conversation=project).facts[0].id)
        memory.add("I have a cat.")
        memory.pause()
    with Admin(store, tenant) as admin:
        assert [(counts.user, counts.facts) for counts in admin.counts()] == [(user, 1)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork.")
def test_kills_lose_nothing_that_was_acknowledged_and_tear_nothing(new_store):
    kills = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "kills.py"))
    outcomes = kills["run"](new_store, kills=10, seed=1)
    assert {kind for kind, outcome in outcomes if outcome != "had returned"} == {*kills["KINDS"]}
