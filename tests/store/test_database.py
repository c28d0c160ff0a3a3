from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from graphmem.store import schema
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


def test_threads_add_and_erase_at_once_without_errors_or_duplicates(open_memory):
    texts = [f"What is {number} times seven?" for number in range(8)] + ["I have a cat."]

    def work(number):
        memory, own = open_memory(), open_memory(f"user {number}")
        for text in texts:
            memory.add(text, conversation="c")
        return own.delete(own.add("I have a dog.").facts[0].id).complete

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))
    data = open_memory().export()
    assert sorted(message["text"] for message in data["messages"]) == sorted(texts)
    assert len(data["facts"]) == 1
