import os
import sqlite3
from contextlib import closing, contextmanager

import pytest

from graphmem.store import schema


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("LANGSMITH_", "LANGCHAIN_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def said(open_memory):
    """The role and text of each message that is stored for a user."""

    def said_(user="ana", **scope):
        return [(m["role"], m["text"]) for m in open_memory(user, **scope).export()["messages"]]

    return said_


@pytest.fixture
def broken(store):
    """While it lasts, every read of the store fails in the database itself."""

    def rename(old, new):
        with closing(sqlite3.connect(store)) as connection:
            connection.execute(f"ALTER TABLE {old} RENAME TO {new}")

    @contextmanager
    def broken_():
        rename(schema.spaces.name, "mislaid")
        yield
        rename("mislaid", schema.spaces.name)

    return broken_
