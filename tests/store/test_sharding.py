"""A coordinator on the test server, and two shards on servers of their own."""

import re
from types import SimpleNamespace

import pytest
from sqlalchemy import Engine, event

from graphmem import Admin, GraphmemError, Memory, StoreError
from graphmem.cli import main
from graphmem.store import schema

USERS = [f"user {number}" for number in range(6)]


def graphmem(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


@pytest.fixture
def new_shards(server, own_servers):
    return lambda: [type(server)(own.url).new_database() for own in own_servers]


@pytest.fixture(scope="module")
def cluster(server, own_servers):
    shards = [type(server)(own.url).new_database() for own in own_servers]
    url = server.new_database()
    assert graphmem("shard", "--store", url, *shards) == 0
    for user in USERS:
        with Memory(url, user=user) as memory:
            memory.add("I have a cat.")
            memory.recall("Lilies?")
    return SimpleNamespace(url=url, shards=shards)


def owners(server, shard):
    return {owner for (owner,) in server.sql("SELECT owner FROM graphmem_spaces", shard)} & {*USERS}


def test_each_space_is_whole_on_one_shard(cluster, server):
    every = " UNION ".join(f"SELECT tenant, space FROM {name}" for name in schema.metadata.tables)
    first, second = ({*server.sql(every, shard)} for shard in cluster.shards)
    assert first and second and first.isdisjoint(second)
    assert {*server.sql(every, cluster.url)} == first | second


def test_threads_and_processes_write_at_once(cluster, write_at_once):
    write_at_once(cluster.url)


def test_sharing_consent_and_erasure_reach_across_shards(cluster):
    with Admin(cluster.url, "firm") as admin:
        admin.add_member("team", "ana")
        for where in ({}, {"shared": "team"}, *({"project": name} for name in "abcd")):
            with Memory(cluster.url, tenant="firm", user="ana", consent="all", **where) as memory:
                memory.remember("takes", "warfarin")
                memory.undo(
                    memory.edit(memory.add("I have a dog.").facts[0].id, "I have a cat.").id
                )
        with Memory(cluster.url, tenant="firm", user="ana", mounts={"shared:team": "rw"}) as ana:
            assert ana.history(ana.recall("Can I take ibuprofen?").alerts[0].fact.id).events
            assert len(ana.withdraw("health").facts) == 6
        assert [(counts.spaces, counts.facts) for counts in admin.counts()] == [(6, 6)]
        admin.erase_user("ana")
        assert admin.counts() == []


def test_a_turn_asks_one_shard_for_what_it_needs_and_no_more(cluster):
    plans = []

    def explain(connection, cursor, statement, values, *_):
        if statement.startswith(("SELECT graphmem_", "UPDATE", "DELETE")):
            plan = cursor.connection.execute(f"EXPLAIN VERBOSE {statement}", values).fetchall()
            plans.append((statement, "\n".join(line for (line,) in plan)))

    with Memory(cluster.url, user=USERS[0]) as memory:
        event.listen(Engine, "before_cursor_execute", explain)
        try:
            memory.add("I have a dog.")
            memory.recall("Lilies?")
        finally:
            event.remove(Engine, "before_cursor_execute", explain)
    assert any("DESC" in statement for statement, _ in plans)
    for statement, plan in plans:
        assert len(set(re.findall(r"on \w+\.graphmem_[a-z]+_(\d)", plan))) == 1, plan
        assert "Filter" not in plan.replace("Join Filter", ""), plan
        assert "DESC" not in statement or re.search("Remote SQL.*DESC", plan), plan


def test_while_a_shard_is_down_the_other_serves_its_spaces(cluster, server, own_servers):
    """A tenant's policy is a space too, so its shard is needed by all its users."""
    with Admin(cluster.url) as admin:
        admin.set_policy()
    policy = "SELECT 1 FROM graphmem_spaces WHERE tenant = 'default' AND kind = 'tenant'"
    down = 1 if server.sql(policy, cluster.shards[0]) else 0
    lost, served = (min(owners(server, cluster.shards[n])) for n in (down, 1 - down))
    with Memory(cluster.url, user=lost) as away, Memory(cluster.url, user=served) as there:
        away.facts()
        own_servers[down].crash()
        try:
            for number in range(8):  # Enough for the server to try a generic plan.
                assert there.add(f"What is {number} squared?").stored
            with pytest.raises(StoreError, match="Cannot use") as raised:
                away.add("I have a parrot.")
        finally:
            own_servers[down].start()
        assert own_servers[down].url.split(":")[2][:20] not in str(raised.getrepr(style="native"))
        assert away.add("I have a parrot.").stored == 1


def test_a_file_moves_into_the_shards_and_they_into_a_backup(cluster, tmp_path):
    with Memory(tmp_path / "old.db", tenant="moved", user="ana") as memory:
        memory.add("I have a cat.")
        before = memory.export()
    assert graphmem("move", "--store", tmp_path / "old.db", cluster.url) == 0
    assert graphmem("backup", "--store", cluster.url, tmp_path / "backup.db") == 0
    with Memory(tmp_path / "backup.db", tenant="moved", user="ana") as memory:
        assert memory.export() == before


def test_a_lost_coordinator_is_replaced_and_the_set_up_can_be_repeated(cluster, server):
    url = server.new_database()
    for _ in range(2):
        assert graphmem("shard", "--store", url, *cluster.shards) == 0
    with Memory(url, user=USERS[1]) as memory:
        assert memory.check("Buy lilies.").alerts


def test_a_set_up_that_would_hide_rows_is_refused(cluster, server, new_shards, capsys):
    empty, ordinary, (one, two) = server.new_schema(), server.new_schema(), new_shards()
    Admin(ordinary).close()
    for store, shards, complaint in (
        (empty, cluster.shards[::-1], "is shard 2 of 2, and cannot become shard 1"),
        (cluster.url, [one, two], "no shard of this store"),
        (ordinary, [one, two], "holds a store already"),
        (empty, [one, one], "twice"),
        (empty, [empty], "its own shards"),
        ("memory.db", [one], "must be a postgresql:// URL"),
    ):
        assert graphmem("shard", "--store", store, *shards)
        assert complaint in capsys.readouterr().err
    with pytest.raises(GraphmemError, match="URL of its coordinator"):
        Memory(cluster.shards[0], user="ana")
