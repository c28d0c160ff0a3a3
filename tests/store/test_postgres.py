import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from sqlalchemy import Engine, event

from graphmem import Admin, GraphmemError, Memory, ModelError, StoreError
from graphmem.cli.scope import Scope
from graphmem.store import schema
from graphmem.store.ledger import Ledger
from graphmem.store.scope import SpaceKey

pytestmark = pytest.mark.only("postgres")

ANA, BEN = (SpaceKey("default", "personal", user) for user in ("ana", "ben"))


@pytest.fixture
def hang_up(server, store):
    """The server ends every connection to the test's store."""
    name = store.rpartition("application_name=")[2]
    ours = f"FROM pg_stat_activity WHERE application_name = '{name}'"

    def end():
        assert server.sql(f"SELECT pg_terminate_backend(pid, 5000) {ours}")

    return end


def said(memory):
    return [message["text"] for message in memory.export()["messages"]]


def test_a_connection_dropped_between_calls_is_replaced(memory, hang_up):
    memory.add("I have a cat.")
    hang_up()
    memory.add("I have a dog.")
    hang_up()
    assert memory.recall("Should I buy lilies?").alerts
    assert said(memory) == ["I have a cat.", "I have a dog."]


def test_a_connection_dropped_during_a_write_stores_nothing(memory, hang_up, monkeypatch):
    save = Ledger.save
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="Lost the connection"):
        patch.setattr(Ledger, "save", lambda *arguments: hang_up() or save(*arguments))
        memory.add("I have a cat.")
    assert said(memory) == []
    memory.add("I have a cat.")
    assert said(memory) == ["I have a cat."]


def test_a_commit_whose_answer_was_lost_is_not_stored_twice_by_a_retry(memory, hang_up):
    memory.add("Hello there.")

    def lose_the_answer(connection):
        driver = connection.connection.driver_connection
        if driver.execute("SELECT txid_current_if_assigned()").fetchone()[0]:
            driver.execute("COMMIT; BEGIN")
            hang_up()

    event.listen(Engine, "commit", lose_the_answer)
    try:
        with pytest.raises(StoreError, match="repeating it stores nothing twice"):
            memory.add("I have a cat.")
    finally:
        event.remove(Engine, "commit", lose_the_answer)

    assert memory.add("I have a cat.").stored == 0
    assert said(memory) == ["Hello there.", "I have a cat."]


def test_a_crashed_server_gives_a_clear_error_and_after_its_restart_has_everything(own_servers):
    own = own_servers[0]
    with Memory(own.url, user="ana") as memory:
        memory.add("I have a cat.")
        own.crash()
        try:
            with pytest.raises(StoreError, match=r"Cannot use postgresql://graphmem@127.*refused"):
                memory.add("I have a dog.")
        finally:
            own.start()
        memory.add("I have a dog.")
        assert said(memory) == ["I have a cat.", "I have a dog."]


def test_writers_of_different_spaces_do_not_wait_for_each_other(database):
    def write(key):
        with database.write(key) as space:
            space.set("paused", True)

    with ThreadPoolExecutor(2) as pool:
        with database.write(ANA):
            same, other = pool.submit(write, ANA), pool.submit(write, BEN)
            other.result(60)
            assert not same.done()
        same.result(60)


def test_more_threads_than_connections_all_get_their_turn(open_memory):
    with ThreadPoolExecutor(12) as pool:
        receipts = pool.map(lambda n: open_memory(f"user {n}").add("I have a cat."), range(12))
        assert [receipt.stored for receipt in receipts] == [1] * 12


def test_a_handle_for_each_request_keeps_its_connections(server, store):
    def connections():
        with Admin(store) as admin:
            admin.set_policy()
        name = store.rpartition("=")[2]
        return server.sql(f"SELECT pid FROM pg_stat_activity WHERE application_name = '{name}'")

    assert connections() == connections() != []


def test_a_new_handle_finds_a_dropped_connection_or_dropped_tables_no_obstacle(
    server, store, hang_up
):
    tables = ", ".join([*schema.metadata.tables, schema.VERSION_TABLE])
    for mishap in (hang_up, lambda: server.sql(f"DROP TABLE {tables}", store)):
        Admin(store).close()
        mishap()
        with Admin(store) as admin:
            assert admin.set_policy(version_days=3).version_days == 3


def test_the_tables_can_live_beside_an_applications(server, store, open_memory):
    server.sql("CREATE TABLE messages AS SELECT 'theirs' AS text", store)
    assert open_memory().add("I have a cat.").stored == 1
    assert server.sql("SELECT * FROM messages", store) == [("theirs",)]


def test_a_database_that_cannot_hold_all_text_is_refused(server):
    url = server.new_database("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    with pytest.raises(StoreError, match="UTF8"):
        Memory(url, user="ana")


def test_a_read_only_server_says_so(memory, store):
    memory.add("I have a cat.")
    url = store.replace("options=", "options=-cdefault_transaction_read_only%3Don%20")
    with Memory(url, user="ana") as replica:
        assert replica.check("Buy lilies.").alerts
        with pytest.raises(StoreError, match="read-only"):
            replica.add("I have a dog.")


def test_an_erasure_says_what_the_server_keeps(memory):
    fact = memory.add("I have a cat.").facts[0]
    for erasure in (memory.delete(fact.id, dry_run=True), memory.delete(fact.id)):
        assert any("dead rows" in remnant.what for remnant in erasure.stays)


def test_the_documented_vacuum_clears_the_tables_files(own_servers, server):
    own = own_servers[1]
    url = type(server)(own.url).new_database()
    (number,) = server.sql("SELECT oid FROM pg_database WHERE datname = current_database()", url)[0]

    def in_files(word):
        server.sql("CHECKPOINT", url)
        files = Path(own.folder, "data", "base", str(number)).iterdir()
        return any(word in file.read_bytes() for file in files)

    with Memory(url, user="ana") as memory:
        fact = memory.add("My ferret is called Quillby.").facts[0]
        server.sql("ANALYZE", url)
        memory.delete(fact.id)
    assert in_files(b"Quillby")
    server.sql("VACUUM (FULL, ANALYZE)", url)
    server.sql("VACUUM FULL pg_statistic", url)
    assert not in_files(b"Quillby")


def without_the_password(store):
    """All that a failure shows: its message, and its traceback with every cause."""
    with pytest.raises(GraphmemError) as raised:
        Memory(store, user="ana")
    shown = "".join(traceback.format_exception(raised.value)) + repr(Scope(store=store))
    assert "s3c" not in shown
    assert "r3t" not in shown
    return str(raised.value)


@pytest.mark.parametrize(
    "store",
    [
        "postgresql://ana:s3c@r3t@127.0.0.1/db",
        "postgresql://ana:s3c/r3t@127.0.0.1/db",
        "postgresql://ana:s3c?r3t@127.0.0.1/db",
        "postgresql://ana:s3c%r3t@127.0.0.1/db",
        "postgresql://ana:s3cr3t/db",
        "postgresql://ana:s3cr3t@[::1/db",
        "postgresql://ana:s3cr3t\0@127.0.0.1/db",
        "postgresql://127.0.0.1/db?password=s3c&r3t",
        "postgresql://127.0.0.1?password=s3c@r3t",
        "postgresql:/ana:s3cr3t@127.0.0.1/db",
        "mysql://ana:s3cr3t@127.0.0.1/db",
        "host=127.0.0.1 password=s3cr3t",
        Path("postgresql://ana:s3cr3t@127.0.0.1/db"),
        b"postgresql://ana:s3cr3t@127.0.0.1/db",
    ],
)
def test_a_malformed_url_is_refused_without_its_password(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "URL" in without_the_password(store)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "form", ["postgres://ana:s3c%40r3t@{}/db", "postgresql://{}/db?user=ana&password=s3cr3t"]
)
def test_a_refused_login_is_reported_without_its_password(form, own_servers):
    address = urlsplit(own_servers[0].url).netloc.rpartition("@")[2]
    message = without_the_password(form.format(address))
    assert f"postgresql://ana@{address}/db" in message
    assert "authentication failed" in message


def test_without_psycopg_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(ModelError, match=r"graphmem\[postgres\]"):
        Memory("postgresql://127.0.0.1/db", user="ana")
