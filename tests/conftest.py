import os
import secrets
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from graphmem import Memory
from graphmem.language.embedder import load_embedder
from graphmem.riskmap.atlas import load_atlas
from graphmem.store import schema

# Here, whatever uses a store runs on both databases, unless it is marked `only` for one.
ON_BOTH = ("store", "state", "lifecycle", "test_admin.py")
NO_SERVER = "No PostgreSQL server: set GRAPHMEM_TEST_POSTGRES, or use `.ci/postgres run COMMAND`."


def pytest_configure(config):
    config.addinivalue_line("markers", "only(backend): runs on sqlite or on postgres, not on both")


def pytest_generate_tests(metafunc):
    part = metafunc.definition.path.relative_to(Path(__file__).parent).parts[0]
    if "backend" in metafunc.fixturenames and part in ON_BOTH:
        only = metafunc.definition.get_closest_marker("only")
        metafunc.parametrize(
            "backend", only.args if only else ["sqlite", "postgres"], indirect=True
        )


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


class Server:
    """Gives out empty schemas and databases on a PostgreSQL server, and clears them away."""

    def __init__(self, url):
        self.url, self.made = url, []

    def sql(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _with(self, option):
        return f"{self.url}{'&' if '?' in self.url else '?'}{option}"

    def new_schema(self):
        self.sql(f"CREATE SCHEMA {(name := f'test_{secrets.token_hex(6)}')}")
        self.made.append(f"SCHEMA {name} CASCADE")
        return self._with(f"options=-csearch_path%3D{name}&application_name={name}")

    def new_database(self, options=""):
        self.sql(f"CREATE DATABASE {(name := f'test_{secrets.token_hex(6)}')} {options}")
        self.made.append(f"DATABASE {name} WITH (FORCE)")
        return self._with(f"dbname={name}")

    def clear(self):
        # Schemas first: dropping a database makes the server flush every file that is left.
        for made in sorted(self.made, reverse=True):
            self.sql(f"DROP {made}")


@pytest.fixture(scope="session")
def server():
    if not os.environ.get("GRAPHMEM_TEST_POSTGRES"):
        pytest.skip(NO_SERVER)
    yield (server := Server(os.environ["GRAPHMEM_TEST_POSTGRES"]))
    server.clear()


@pytest.fixture
def backend(request):
    return getattr(request, "param", "sqlite")


@pytest.fixture
def new_store(backend, request, tmp_path):
    """Names a store that does not exist yet."""
    if backend == "postgres":
        return request.getfixturevalue("server").new_schema
    return lambda: tmp_path / f"{secrets.token_hex(6)}.db"


@pytest.fixture
def store(backend, new_store, tmp_path):
    return new_store() if backend == "postgres" else tmp_path / "memory.db"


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
def on_disk(store, backend, request):
    """Whether a word is anywhere in the bytes of the store's files; on a server, in any row."""

    def scan(word):
        files = Path(store).parent.glob(f"{store.name}*")
        return any(word.lower().encode() in file.read_bytes().lower() for file in files)

    def query(word):
        rows = " UNION ALL ".join(f"SELECT t::text FROM {t} t" for t in schema.metadata.tables)
        return word.lower() in str(request.getfixturevalue("server").sql(rows, store)).lower()

    return query if backend == "postgres" else scan


@pytest.fixture(scope="session")
def atlas():
    return load_atlas([], load_embedder(None))


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright's loop runs, `asyncio.run` cannot."""
    from playwright.sync_api import sync_playwright

    if not (path := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("The pages' tests need `chromium` on PATH, or its path in CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
