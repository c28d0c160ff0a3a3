"""What format 1 wrote must open for good. The map may add to it, but nothing may go."""

import json
import shutil
from pathlib import Path

import pytest

from graphmem import Admin, Withheld
from graphmem.store import checks, schema
from graphmem.store.database import opened
from graphmem.store.moving import move

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPORT = json.loads((FIXTURES / "export-1.json").read_text(encoding="utf-8"))
TABLES = """spaces settings messages passages facts sources endings uses versions unscrubbed
tombstones events"""
PARTS = ("messages", "facts", "sources", "endings", "versions", "uses", "tombstones", "log")


@pytest.fixture
def old_store(store, backend, tmp_path):
    copy = shutil.copyfile(FIXTURES / "store-1.sqlite", tmp_path / "memory.db")
    if backend == "postgres":
        with opened(copy) as source, opened(store) as target:
            move(source, target)
    return store


def assert_holds_the_export(memory):
    data = memory.export()
    for part in PARTS:
        assert EXPORT[part]
        for old in EXPORT[part]:
            # A map that has grown may link a fact that had no concept.
            kept = old if old.get("concept", True) else {"id": old["id"], "text": old.get("text")}
            assert any(all(new.get(k) == v for k, v in kept.items()) for new in data[part]), old
    assert data["dismissed"] == EXPORT["dismissed"] != []
    assert memory.recall("Should I buy stargazer lilies?").alerts
    assert "Bag 24" in memory.search("Bag 24")[0].text
    replayed = memory.add("My ferret is called Quillby.", conversation="ferret")
    assert replayed.withheld == [Withheld("erased", "message")]
    assert memory.add("I take warfarin.", conversation="health").stored == 0


@pytest.mark.only("sqlite")
def test_the_store_of_format_1_has_rows_in_every_table(old_store):
    with opened(old_store) as database, database.backend.connect() as connection:
        assert checks.problems(database) == []
        for name in TABLES.split():
            assert connection.execute(schema.metadata.tables[f"graphmem_{name}"].select()).all()


def test_a_store_of_format_1_opens(old_store, open_memory):
    memory = open_memory(consent=())
    assert memory.recall("Hello").needs_consent == ["religion"]
    assert memory.export()["consent"] == EXPORT["consent"]
    assert_holds_the_export(memory)
    memory.undo([event.id for event in memory.log() if event.action == "add"][-1])
    assert "sesame" not in memory.export("markdown")
    assert open_memory(project="garden").recall("Hello").status == "paused"
    assert {fact.author for fact in open_memory("ben", shared="team").facts()} == {"ana", "ben"}
    assert [fact.text for fact in open_memory(tenant="firm").facts()] == ["I have a horse."]
    with Admin(old_store) as admin:
        assert (admin.policy().retention_days, admin.policy().version_days) == (3650, 45)


def test_an_export_of_format_1_is_restored(memory):
    memory.restore(EXPORT)
    assert_holds_the_export(memory)
