import random
import re
import shutil
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from graphmem import InputError, Memory, StoreError
from graphmem.store import schema, sqlite
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey

pytestmark = pytest.mark.only("sqlite")

KEY = SpaceKey("default", "personal", "ana")


def run(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def a_text_file(store):
    store.write_text("Dear diary, " * 100)


def another_programs(store):
    run(store, "CREATE TABLE invoices (total)")


def a_newer_format(store):
    Database.acquire(store).release()
    run(store, f"UPDATE {schema.VERSION_TABLE} SET version_num = '99'")


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (a_text_file, "not a graphmem store"),
        (another_programs, "another program's database"),
        (a_newer_format, "newer version"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(make, complaint, store):
    make(store)
    before = store.read_bytes(), store.stat().st_mode
    with pytest.raises(StoreError, match=complaint):
        Memory(store, user="ana")
    assert (store.read_bytes(), store.stat().st_mode) == before


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(StoreError, match="folder"):
        Memory(tmp_path, user="ana")
    for store in ("", None, "a\0b"):
        with pytest.raises(InputError, match="path of a file"):
            Memory(store, user="ana")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
@pytest.mark.parametrize("was_touched", [False, True])
def test_the_files_are_their_owners_alone(was_touched, store, open_memory):
    if was_touched:
        store.touch(mode=0o644)
    open_memory().add("I have a cat.")
    modes = [stat.S_IMODE(file.stat().st_mode) for file in store.parent.glob("memory.db*")]
    assert modes == [0o600] * 3


def test_after_the_last_close_the_one_file_can_be_copied(memory, store, tmp_path, clock):
    memory.add("I have a cat.")
    memory.close()
    assert list(tmp_path.iterdir()) == [store]
    with Memory(shutil.copy(store, tmp_path / "copy.db"), user="ana", clock=clock) as copy:
        assert copy.recall("Should I buy lilies?").alerts
    with pytest.raises(StoreError, match="closed"):
        memory.facts()


def test_a_backup_without_the_write_ahead_log_gets_it_back(database, store, tmp_path):
    run(store, f"VACUUM INTO '{tmp_path / 'backup.db'}'")
    Database.acquire(tmp_path / "backup.db").release()
    assert run(tmp_path / "backup.db", "PRAGMA journal_mode") == [("wal",)]


def test_a_store_in_memory_can_erase(clock):
    with Memory(":memory:", user="ana", clock=clock) as memory:
        assert memory.delete(memory.add("I have a cat.").facts[0].id).complete
        assert memory.facts() == []


def test_a_rebuild_that_is_locked_out_is_put_off(store, open_memory, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_MS", 10)
    memory, scrub = open_memory(), Database.scrub
    fact = memory.add("I have a cat.").facts[0]

    def behind_a_writer(database):
        with closing(sqlite3.connect(store, isolation_level=None)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            return scrub(database)

    with monkeypatch.context() as patch:
        patch.setattr(Database, "scrub", behind_a_writer)
        assert not memory.delete(fact.id).complete
    assert memory.facts() == []
    memory.sleep()
    assert run(store, "SELECT * FROM graphmem_unscrubbed") == []


def test_rebalanced_pages_keep_no_copy_of_erased_rows(database, store, clock):
    """With `secure_delete` and a checkpoint alone, this leaves a few."""
    chance, numbers = random.Random(2), list(range(4000))
    row = {"author": "ana", "role": "user", "at": clock.now, "stored_at": clock.now}
    row |= {"fingerprint": "", "receipt": "", "withheld": [], "metadata": {}}
    texts = [f"zq{number}qz " + "w " * chance.randint(5, 200) for number in numbers]
    with database.write(KEY) as space:
        rows = ({**row, "id": f"m{n}", "position": n, "text": texts[n]} for n in numbers)
        space.insert(schema.messages, rows)
    chance.shuffle(numbers)
    with database.write(KEY) as space:
        for number in numbers[:2800]:
            space.delete(schema.messages, schema.messages.c.id == f"m{number}")
        space.note_erasure()

    assert database.scrub()

    found = {int(number) for number in re.findall(rb"zq(\d+)qz", store.read_bytes())}
    assert found == set(numbers[2800:])
    assert run(store, "SELECT * FROM graphmem_unscrubbed") == []
