import random
import re
import subprocess
import sys
import weakref
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from graphmem import InputError, Memory, ModelError
from graphmem.graph import querying, schema

PAGE = (Path(__file__).parents[2] / "docs" / "graph.md").read_text(encoding="utf-8")
WALK = re.search(r'WALK = """(.*?)"""', PAGE, re.S)[1]
SHORTCUT = """
MATCH (:Concept {id: $named})-[:IS_A|CONTAINS|INVOLVES*0..12]->(:Concept)<-[risk:HAZARD]-(fact:Fact)
WHERE risk.severity <> 'info' AND NOT risk.only_if_involved RETURN DISTINCT fact.id AS id
"""
TEXTS = "MATCH (n:Fact:Message) RETURN DISTINCT n.text AS text"
FACTS = {
    "keeps": ["ragdoll", "labrador"],
    "takes": ["warfarin", "simvastatin", "phenelzine"],
    "allergic_to": ["peanut", "penicillin"],
    "has": ["celiac disease", "gout"],
    "observes": ["vegan"],
    "avoids": ["alcohol"],
}


def texts(memory):
    return {row["text"] for row in memory.cypher(TEXTS)}


@pytest.fixture(scope="module")
def household():
    with Memory(":memory:", user="ana", consent="all") as memory:
        for relation, concepts in FACTS.items():
            for concept in concepts:
                memory.remember(relation, concept)
        yield memory


def test_a_cypher_walk_finds_the_facts_that_recall_alerts_on(household):
    things = household.cypher(
        "MATCH (c:Concept) WHERE c.kind IN ['food', 'medicine', 'plant'] AND NOT c.open "
        "RETURN c.id AS id, c.name AS name ORDER BY id"
    )
    named = ["true-lily", "naproxen", "grapefruit", "amoxicillin", "satay", "beer"]
    # Each is drawn by its own id, so that a new row in the map does not change the others.
    drawn = [t for t in things if t["id"] in named or random.Random(t["id"]).random() < 0.012]
    alerted = []
    for thing in drawn:
        alerts = household.recall(f"Where can I buy {thing['name']}?").alerts
        alerted += (ids := {alert.fact.id for alert in alerts})
        for query in (WALK, SHORTCUT):
            found = {row["id"] for row in household.cypher(query, {"named": thing["id"]})}
            assert found == ids, thing
    assert set(alerted) == {fact.id for fact in household.facts()}
    assert len(drawn) > 40 and len(alerted) > 40


def test_a_risk_between_medicines_runs_both_ways(household):
    query = "MATCH (:Concept {id: $a})-[r:RISK]->(:Concept {id: $b}) RETURN r.severity AS severity"
    for a, b in (("nsaid", "anticoagulant"), ("anticoagulant", "nsaid")):
        assert household.cypher(query, {"a": a, "b": b}) == [{"severity": "critical"}]


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("MATCH (f:Fact) DETACH DELETE f", None, "only be read"),
        ("COMMIT; MATCH (f:Fact) DETACH DELETE f", None, "one Cypher statement"),
        ("MATCH (f:Fact RETURN f", None, "Parser exception"),
        ("MATCH (f:Fakt) RETURN f", None, "Fakt does not exist"),
        ("RETURN $name", {"nmae": "cat"}, r"needs a value for \$name"),
        ("RETURN $name", {"name": {"cat"}}, "name holds a set"),
        ("RETURN $mixed", {"mixed": [1, "a"]}, "query failed"),
        ("RETURN 1", ["cat"], "parameters must map"),
        (" ", None, "empty"),
        (None, None, "must be text"),
    ],
)
def test_a_bad_query_is_explained_and_changes_nothing(household, query, parameters, message):
    with pytest.raises(InputError, match=message):
        household.cypher(query, parameters)
    assert household.cypher("MATCH (f:Fact) RETURN count(*) AS n") == [{"n": 11}]


def test_parameters_stay_values_and_times_keep_their_zone(household):
    words, noon = (
        "' }) DETACH DELETE f //",
        datetime(2025, 1, 1, 12, tzinfo=timezone(timedelta(hours=2))),
    )
    found = household.cypher(
        "RETURN $a AS a, $b AS b, 'US$5' AS c", {"a": words, "b": noon, "z": 1}
    )
    assert found == [{"a": words, "b": noon, "c": "US$5"}]


def test_the_page_names_every_table_and_property():
    tables = {**schema.NODES, **{name: r.properties for name, r in schema.RELATIONSHIPS.items()}}
    for table, properties in tables.items():
        [row] = re.findall(rf"^\| [^|]*`{table}`[^|]* \|.*", PAGE, re.M)
        assert [name for name in properties if f"`{name}`" not in row] == [], table


def test_a_query_sees_the_scope_and_its_mounts_and_forgets_what_is_erased(open_memory, clock):
    personal, project = open_memory(), open_memory(project="menu", mounts={"personal": "ro"})
    [cat] = personal.add("I have a cat.", conversation="pets").facts
    project.add("I'm vegan.")
    open_memory("ben").add("I have a dog.")
    open_memory(project="other").add("I have a rabbit.")
    assert texts(project) == {"I have a cat.", "I'm vegan."}
    query = "MATCH p = (:Message)-[:STATES]->(:Fact {id: $id})-[:OF]->(:Subject) RETURN p"
    message, fact, subject = project.cypher(query, {"id": cat.id})[0]["p"]["nodes"]
    assert (message["type"], message["conversation"], message["at"]) == ("Message", "pets", clock())
    assert (fact["space"], subject["name"], message["at"].tzinfo) == ("personal", "user", UTC)

    [cached] = map(weakref.ref, querying._last.values())
    project.recall("Which flowers should I buy?")
    project.cypher("RETURN 1")
    assert cached() is not None
    personal.delete(cat.id)
    assert cached() is None
    assert texts(project) == {"I'm vegan."}


def test_a_kept_database_serves_neither_a_pause_nor_a_fact_that_has_lapsed(memory, clock):
    memory.remember("takes", "amoxicillin", until=clock() + timedelta(days=5))
    current = "MATCH (f:Fact) WHERE f.current RETURN f.concept AS concept"
    assert memory.cypher(current) == [{"concept": "amoxicillin"}]
    clock.advance(days=400)
    assert memory.cypher(current) == []
    memory.pause()
    assert texts(memory) == set()


def test_without_the_extra_the_error_says_what_to_install(memory, monkeypatch):
    for name in ("querying", "engine"):
        monkeypatch.delitem(sys.modules, f"graphmem.graph.{name}")
        monkeypatch.delattr(f"graphmem.graph.{name}")
    for name in ("kuzu", "ladybug"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModelError, match=r"graphmem\[graph\]"):
        memory.cypher("RETURN 1")


def test_the_handle_loads_no_inspection_until_it_is_asked():
    code = "import sys, graphmem.memory; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"kuzu", "ladybug", "graphmem.graph"} & set(loaded.stdout.split())
