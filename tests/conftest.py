from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from graphmem import Memory
from graphmem.language.embedder import load_embedder
from graphmem.riskmap.atlas import load_atlas


class Clock:
    """Stands still until a test moves it."""

    def __init__(self):
        self.now = datetime(2025, 3, 10, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **length):
        self.now += timedelta(**length)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def open_memory(store, clock):
    """Opens handles on the test's store, with every consent unless told otherwise."""
    opened = []

    def open_(user="ana", **options):
        opened.append(Memory(store, user=user, **{"consent": "all", "clock": clock, **options}))
        return opened[-1]

    yield open_
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory()


@pytest.fixture
def on_disk(store):
    """Whether a word is anywhere in the bytes of the store's files."""

    def scan(word):
        files = Path(store).parent.glob(f"{store.name}*")
        return any(word.lower().encode() in file.read_bytes().lower() for file in files)

    return scan


@pytest.fixture(scope="session")
def atlas():
    return load_atlas([], load_embedder(None))
