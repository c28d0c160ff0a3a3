"""A full disk, a read-only file and a damaged file."""

import os
import random
import re
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from graphmem import Memory, StoreError
from graphmem.lifecycle.doctor import examine
from graphmem.state import snapshot
from graphmem.store import checks, sqlite
from graphmem.store.backup import back_up
from graphmem.store.database import opened

resource = pytest.importorskip("resource", reason="These faults are made with Unix's means.")
pytestmark = pytest.mark.only("sqlite")

NOBODY = 65534
LONG = "Please note " + " ".join(f"item {number}" for number in range(300))


def texts(store):
    with opened(store) as database, Memory(store, user="ana") as memory:
        assert database.backend.problems() + checks.problems(database) == []
        return [message["text"] for message in memory.export()["messages"]]


@contextmanager
def quota(size):
    """The kernel refuses to let any file grow beyond this."""
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def page_limit(size):
    """SQLite fails as it does when the disk has no more room."""
    configure = sqlite._configure

    def limited(connection, record):
        configure(connection, record)
        connection.execute(f"PRAGMA max_page_count={size // 4096}")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite, "_configure", limited)
        yield


@pytest.mark.parametrize("limit", [quota, page_limit])
def test_a_full_disk_refuses_the_write_and_keeps_all_before_it(limit, store, atlas):
    Memory(":memory:", user="ana").add(LONG)  # Whatever is cached on first use is written now.
    stored = []
    with limit(250_000), Memory(store, user="ana") as memory:
        with pytest.raises(StoreError, match="full"):
            for number in range(100):
                memory.add(text := f"I have a cat. {number} {LONG}")
                stored.append(text)
        assert memory.check("Buy lilies.").alerts
        assert [message["text"] for message in memory.export()["messages"]] == stored
    assert stored
    assert texts(store) == stored


def test_an_erasure_without_room_to_rebuild_says_so_and_is_finished_later(store, on_disk):
    with Memory(store, user="ana") as memory:
        fact = memory.add("My ferret is called Quillby.").facts[0]
        memory.add([f"{number} {LONG}" for number in range(12)])
    with Memory(store, user="ana") as memory:
        with quota(store.stat().st_size):
            erasure = memory.delete(fact.id)
        assert not erasure.complete
        assert any("no room" in remnant.what for remnant in erasure.stays)
        memory.sleep()
        assert not on_disk("quillby")


def test_a_backup_without_room_leaves_no_file(memory, database, tmp_path):
    memory.add("I have a cat.")
    (folder := tmp_path / "backups").mkdir()
    with quota(20_000), pytest.raises(StoreError, match=r"No backup was written.*full"):
        back_up(database, folder / "backup.db")
    assert list(folder.iterdir()) == []


@pytest.fixture
def ordinary_users_store():
    """Root may write anything, so it becomes nobody for the test. By then all is imported."""
    with tempfile.TemporaryDirectory() as folder:
        store, user = Path(folder, "memory.db"), os.geteuid()
        with Memory(store, user="ana") as memory:
            memory.add("I have a cat.")
            memory.recall("Lilies?")
            memory.check("Buy lilies.")
            memory.export()
        if user == 0:
            for path in (folder, store):
                os.chown(path, NOBODY, NOBODY)
            os.seteuid(NOBODY)
        try:
            yield store
        finally:
            os.seteuid(user)


def test_a_read_only_file_can_be_read_and_refuses_writes(ordinary_users_store):
    (store := ordinary_users_store).chmod(0o400)
    before = store.read_bytes()
    with Memory(store, user="ana") as memory:
        assert memory.check("Buy lilies.").alerts
        for write in (memory.add, memory.recall):
            with pytest.raises(StoreError, match="read-only"):
                write("I have a dog.")
    assert store.read_bytes() == before

    store.chmod(0o600)

    with Memory(store, user="ana") as memory:
        memory.add("I have a dog.")
    assert texts(store) == ["I have a cat.", "I have a dog."]


@pytest.mark.parametrize(
    ("part", "mode", "cause"),
    [(".", 0o500, "folder is read-only"), ("memory.db", 0, "permissions")],
)
def test_a_file_out_of_reach_names_the_cause(part, mode, cause, ordinary_users_store):
    (path := ordinary_users_store.parent / part).chmod(mode)
    with pytest.raises(StoreError, match=cause):
        Memory(ordinary_users_store, user="ana")
    path.chmod(0o700)
    assert texts(ordinary_users_store) == ["I have a cat."]


@pytest.fixture
def healthy(store):
    with Memory(store, user="ana") as memory:
        memory.add(["I have a cat.", "My ferret is called Quillby.", LONG])
        memory.recall("Lilies?")
    return store.read_bytes()


def test_damage_to_any_page_gives_a_clear_error_or_the_right_answer(healthy, store, monkeypatch):
    with Memory(store, user="ana") as memory:
        right = memory.export()
    chance, refused = random.Random(3), 0
    for start in range(0, len(healthy), 4096):
        damaged = healthy[:start] + chance.randbytes(4096) + healthy[start + 4096 :]
        store.write_bytes(damaged)
        monkeypatch.setattr(snapshot, "_cache", snapshot._Cache())
        try:
            with Memory(store, user="ana") as memory:
                assert memory.export() == right
        except StoreError as error:
            assert "damaged" in str(error)
            refused += 1
        assert store.read_bytes() == damaged
    assert refused > 10


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"Quillby", b"Quil\xff\xfey"),
        lambda data: data.replace(b"[]{}", b"[]{{"),
        lambda data: re.sub(rb"(\d{4})-(\d\d)-", rb"\1x\2x", data),
    ],
    ids=["cut short", "no text", "no JSON", "no date"],
)
def test_a_damaged_file_is_reported_without_its_words(damage, healthy, store, monkeypatch):
    store.write_bytes(damage(healthy))
    monkeypatch.setattr(snapshot, "_cache", snapshot._Cache())
    with pytest.raises(StoreError, match="damaged") as raised, Memory(store, user="ana") as memory:
        memory.add("I have a dog.")
    assert "ferret" not in str(raised.getrepr(style="native"))
    assert store.read_bytes() == damage(healthy)
    assert "damaged" in examine(store, None, ())[0].problems[0]
