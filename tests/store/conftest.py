import pytest

from graphmem.store.database import Database


@pytest.fixture
def database(store):
    database = Database.acquire(store)
    yield database
    database.release()
