import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from graphmem import Admin, Memory
from graphmem.store import moving, schema
from graphmem.store.space import Space


@pytest.fixture(params=["sqlite", "postgres"])
def other(request, tmp_path):
    """A second store, which does not exist yet."""
    if request.param == "postgres":
        return request.getfixturevalue("server").new_schema()
    return tmp_path / "other.db"


def export(store, **scope):
    with Memory(store, **{"user": "ana", **scope}) as memory:
        return memory.export()


def add(store, text, **scope):
    with Memory(store, **{"user": "ana", **scope}) as memory:
        return memory.add(text)


def test_a_backup_made_while_others_write_is_whole(run, other, tmp_path):
    add(other, "I have a cat.")
    done, file = threading.Event(), tmp_path / "backup.db"

    def write():
        with Memory(other, user="ana") as memory:
            for number in range(1000):
                memory.add([f"What is {number} squared?", f"And {number} cubed?"])
                if done.is_set():
                    return

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        result = run("backup", file, "--store", other, "--json")
        done.set()
        writer.result()

    assert result.json["bytes"] == file.stat().st_size
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not list(tmp_path.glob(".graphmem-*"))
    messages = export(file)["messages"]
    assert len(messages) % 2 == 1
    assert messages == export(other)["messages"][: len(messages)]
    assert run("doctor", "--store", file).code == 0


def test_a_backup_replaces_nothing_and_invents_no_store(run, cat, store, tmp_path):
    assert "replaces nothing" in run("backup", store).err
    assert "No backup was written" in run("backup", tmp_path / "no" / "folder.db").err
    assert "no store at" in run("backup", tmp_path / "b.db", "--store", tmp_path / "typo.db").err
    assert "hunter2" not in run("backup", "postgresql://ana:hunter2@127.0.0.1/db").err
    assert list(tmp_path.iterdir()) == [store]


def test_the_doctor_passes_a_sound_installation(run, other):
    add(other, "I have a cat.")
    found = run("doctor", "--store", other, "--json").json
    assert [(one["part"], one["ok"]) for one in found] == [
        (part, True) for part in ("store", "model", "packs")
    ]


def test_the_doctor_reports_every_part_that_fails(run, cat, store, tmp_path):
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("DELETE FROM graphmem_messages")
    result = run("doctor", "--embedder", tmp_path / "model", "--pack", tmp_path / "pack")
    assert result.code == 1
    assert result.out.count("FAILED") == 3
    assert "personal space of 'ana'" in result.out
    assert "message that is not there" in result.out


def test_the_doctor_creates_no_store(run, other):
    for _ in range(2):
        assert "There is no store at" in run("doctor", "--store", other).out


def test_a_move_takes_every_tenant_and_can_be_repeated(run, cat, store, other):
    scopes = [{}, {"tenant": "firm", "user": "ben", "project": "p"}, {"shared": "team"}]
    with Admin(store) as admin:
        admin.add_member("team", "ana")
        policy = admin.set_policy(version_days=3)
    for scope in scopes:
        add(store, "I have a dog.", **scope)
    before = store.read_bytes()

    assert run("move", other, "--json").json["copied"] == 4
    assert run("move", other, "--json").json == {"copied": 0, "rows": 0, "present": 4}

    assert store.read_bytes() == before
    assert [export(other, **scope) for scope in scopes] == [export(store, **s) for s in scopes]
    with Admin(other) as admin:
        assert admin.policy() == policy


def test_a_repeated_move_takes_what_the_source_has_since_learned_or_erased(run, cat, store, other):
    run("move", other)
    export(other)
    with Memory(store, user="ana") as memory:
        memory.delete(cat)
        memory.add("I have a dog.")
    assert run("move", other, "--json").json["copied"] == 1
    assert export(other) == export(store)


def test_a_repeated_move_never_undoes_what_was_done_in_the_target(run, cat, store, other):
    run("move", other)
    with Memory(other, user="ana") as memory:
        memory.delete(cat)
    assert run("move", other, "--json").json["copied"] == 0

    add(store, "I have a dog.")
    result = run("move", other)

    assert result.code == 1
    assert "written in both" in result.err
    assert export(other)["facts"] == []


def test_trying_a_recall_on_the_target_first_does_no_harm(run, known, cat, other):
    run("recall", "Lilies?", "--store", other)
    assert run("move", other).code == 0
    assert known("--store", other) == ["cat"]
    assert [event["action"] for event in export(other)["log"]] == ["add", "recall"]


def test_a_copy_that_differs_is_not_kept(run, cat, other, monkeypatch):
    insert = Space.insert
    with monkeypatch.context() as patch:
        lossy = lambda space, table, rows: table is schema.sources or insert(space, table, rows)  # noqa: E731
        patch.setattr(Space, "insert", lossy)
        assert "differs" in run("move", other).err
    assert export(other)["facts"] == []


def test_a_write_during_the_move_is_noticed(run, cat, store, other, monkeypatch):
    move = moving.move
    monkeypatch.setattr(moving, "move", lambda *a: (move(*a), add(store, "I have a dog."))[0])
    assert "changed during the move" in run("move", other).err


def test_no_command_prints_the_password(run, cat, server, tmp_path):
    url = f"{server.new_schema()}&sslpassword=hunter2"
    password = server.url.partition("://")[2].rpartition("@")[0].partition(":")[2] or "hunter2"
    for command in (["move", url], ["doctor", "--store", url], ["facts", "--store", url]):
        result = run(*command)
        assert result.code == 0
        assert "hunter2" not in (shown := result.out + result.err)
        assert f":{password}@" not in shown


def test_a_misplaced_url_is_refused_without_its_password(run):
    url = "postgresql://app:hunter2@127.0.0.1/db"
    for command in (["move", "memory.db", url], ["doctor", url], ["admin", url], [url]):
        result = run(*command)
        assert result.code == 2
        assert "postgresql://..." in result.err
        assert "hunter2" not in result.out + result.err
