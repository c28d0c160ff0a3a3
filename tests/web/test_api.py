import pytest

from graphmem import Admin, Memory
from graphmem.lifecycle import erasure
from graphmem.riskmap.types import RELATIONS
from graphmem.store.postgres import Postgres
from graphmem.web import erasing

FLOWERS = "Which flowers make a good centerpiece?"


def cards(api):
    return api.get("/facts").json()["facts"]


def erase(api, dry_run, **order):
    return api.post("/erase", json={"dry_run": dry_run, **order}).raise_for_status().json()


def choice(api, category):
    return next(c for c in api.get("/state").json()["consent"] if c["category"] == category)


def summaries(api, **params):
    return [entry["summary"] for entry in api.get("/log", params=params).json()["entries"]]


@pytest.mark.parametrize(
    ("said", "meaning", "group"),
    [
        ("I have a tree nut allergy.", "You are allergic to tree nut", "Allergies"),
        ("My son is allergic to peanuts.", "Your son is allergic to peanut", "Allergies"),
        ("I take warfarin.", "You take warfarin", "Health"),
        ("I have an iguana.", "You have an iguana", "Family"),
        ("I live in Leeds.", "You live in Leeds", "Work, home"),
    ],
)
def test_a_fact_is_put_in_plain_words_and_grouped(api, memory, said, meaning, group):
    memory.grant("health")
    memory.add(said)
    assert {card["meaning"]: card["group"] for card in cards(api)}[meaning].startswith(group)


def test_every_relation_has_plain_words(api, memory):
    memory.grant("all")
    for relation in RELATIONS:
        memory.remember(relation, f"zorb {relation[::-1].replace('_', '')}")
    meanings = [card["meaning"] for card in cards(api)]
    assert len(meanings) == len(RELATIONS)
    assert all(meaning.startswith("You ") and "_" not in meaning for meaning in meanings)


def test_a_deleted_memory_can_be_typed_in_again_at_once(api):
    (cat,) = api.post("/facts", json={"text": "I have a cat."}).json()["facts"]
    erase(api, False, what="fact", id=cat["id"])
    assert api.post("/facts", json={"text": "I have a cat."}).json()["facts"]


def test_what_is_left_out_is_explained(api, on_disk):
    saved = api.post("/facts", json={"text": "My password is hunter2. I take warfarin."}).json()
    assert (saved["facts"], saved["needs_consent"]) == ([], ["health"])
    assert "password" in saved["notes"][0]
    assert "health" in saved["notes"][1]
    assert not on_disk("hunter2")


def test_search_finds_parts_of_words_and_also_the_sense(api, memory):
    (cat,) = memory.add("I have a cat.").facts
    (leeds,) = memory.add("I live in Leeds.").facts
    assert api.post("/facts/search", json={"query": "LEE"}).json()["exact"] == [leeds.id]
    found = api.post("/facts/search", json={"query": "kitten"}).json()
    assert (found["exact"], found["similar"][0]) == ([], cat.id)


def test_trying_a_request_leaves_no_trace(api, memory):
    memory.add("I have a cat.")
    before = memory.export()
    (alert,) = api.post("/try", json={"request": FLOWERS}).json()["alerts"]
    assert memory.export() == before
    assert alert["reason"] == memory.recall(FLOWERS).alerts[0].reason
    assert memory.export()["uses"] != before["uses"]


def test_an_allergen_is_not_called_a_risk_for_itself(api, memory):
    memory.grant("health")
    memory.add("I'm allergic to peanuts.")
    (alert,) = api.post("/try", json={"request": "Shall I snack on peanuts?"}).json()["alerts"]
    assert alert["stops"] == [{"label": "peanut", "link": "you said"}]


def test_a_preview_quotes_what_goes_and_the_erasure_does_not(api, memory, on_disk):
    (fact,) = memory.add("I have a ferret called Zebedee. What is a good vacuum?").facts
    preview = erase(api, True, what="fact", id=fact.id)
    assert preview["goes"][0]["quotes"] == [fact.text]
    assert on_disk("Zebedee")
    done = erase(api, False, what="fact", id=fact.id)
    assert [part["what"] for part in done["goes"]] == [part["what"] for part in preview["goes"]]
    assert "Zebedee" not in str(done)
    assert not on_disk("Zebedee")


def test_what_stays_is_told_without_jargon(api, memory):
    memory.add("I have a cat.")
    stays = " ".join(part["what"] for part in erase(api, True, what="everything")["stays"])
    assert "Your privacy choices." in stays
    assert not any(word in stays.lower() for word in ("tombstone", "the user", "agent"))


@pytest.mark.parametrize(
    ("remnants", "cause"),
    [(Postgres.remnants, "database server"), ([erasure._UNSCRUBBED], "another program")],
)
def test_words_that_linger_in_a_database_are_told_with_their_own_cause(remnants, cause):
    (part,) = erasing._stays(remnants, {})
    assert cause in part.what
    assert part.until != remnants[0].until


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/erase", {"what": "everything"}, 422, "dry_run"),
        ("/erase", {"what": "everything", "dry_run": "no"}, 422, "dry_run"),
        ("/erase", {"what": "everything", "dry_run": False, "id": "f_1"}, 422, "id"),
        ("/erase", {"what": "fact", "id": "f_1", "dry_run": False}, 404, "f_1"),
        ("/erase", {"what": "conversation", "name": "x", "dry_run": False}, 404, "conversation"),
        ("/facts", {"text": "  "}, 422, "text"),
        ("/facts", {"text": "x" * 10_001}, 422, "10000"),
        ("/facts", {"text": "I have a dog.", "user": "ben"}, 422, "user"),
        ("/facts/f_1/pin", None, 404, "f_1"),
        ("/facts/f_1/reset", None, 422, "action"),
        ("/consent/shoe-size", None, 400, "shoe-size"),
        ("/receipts/r_1/undo", None, 404, "r_1"),
        ("/conversations/search", {"offset": -1}, 422, "offset"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named_and_changes_nothing(api, memory, path, body, status, cause):
    memory.add("I have a cat.")
    before = memory.export()
    answer = api.post(path, json=body)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert memory.export() == before


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/facts", b"{"),
        ("/facts", b"\xff\xfe\xfd"),
        ("/facts", rb'{"text": "\ud800"}'),
        ("/facts", rb'{"text": "Hello", "\ud800": 1}'),
        ("/erase", rb'{"what": "\ud800", "dry_run": true}'),
        ("/erase", rb'{"what": "fact", "id": "\ud800", "dry_run": true}'),
        ("/erase", rb'{"what": "conversation", "name": "\ud800", "dry_run": true}'),
    ],
)
def test_a_body_that_is_not_text_is_the_callers_fault(api, path, body):
    answer = api.post(path, content=body, headers={"Content-Type": "application/json"})
    assert answer.is_client_error
    assert answer.json()["detail"]


def test_consent_is_reported_by_whoever_decided_it(api, serve, open_memory, memory, store):
    memory.add("I'm on probation.")
    memory.grant("health")
    memory.withdraw("politics")
    with Admin(store) as admin:
        admin.set_policy(categories={"health", "politics", "religion", "criminal"})
    serve(open_memory(consent={"religion"}))
    assert [choice(api, c)["choice"] for c in ("health", "politics", "religion", "union")] == [
        "allowed",
        "refused",
        "allowed_here",
        "forbidden",
    ]
    assert (choice(api, "criminal")["choice"], choice(api, "criminal")["asked"]) == (
        "undecided",
        True,
    )
    assert api.post("/consent/union").status_code == 403


def test_a_write_during_a_pause_is_refused_and_does_not_seem_done(api, memory):
    (cat,) = memory.add("I have a cat.").facts
    memory.pause()
    for path, body in [
        ("/facts", {"text": "I have a dog."}),
        (f"/facts/{cat.id}/pin", None),
        ("/try", {"request": FLOWERS}),
    ]:
        answer = api.post(path, json=body)
        assert (answer.status_code, "paused" in answer.json()["detail"]) == (409, True)
    assert erase(api, False, what="fact", id=cat.id)["complete"]


def test_another_users_memories_are_out_of_reach(api, open_memory):
    (cat,) = open_memory("ben").add("I have a cat.", conversation="pets").facts
    assert cards(api) == []
    assert api.post("/conversations/search", json={}).json()["total"] == 0
    assert api.get(f"/facts/{cat.id}").status_code == 404


def test_another_members_fact_is_shown_and_cannot_be_changed(api, serve, open_memory, store):
    with Admin(store) as admin:
        admin.add_member("team", "ana")
        admin.add_member("team", "ben")
    open_memory("ben", shared="team").add("I have a cat.")
    serve(open_memory(shared="team"))
    (card,) = cards(api)
    assert (card["meaning"], card["changeable"]) == ("ben has a cat", False)
    assert api.put(f"/facts/{card['id']}", json={"text": "I have a dog."}).status_code == 403


def test_the_log_says_why_something_was_forgotten(api, memory, clock):
    memory.add("I collect stamps.")
    (cat,) = memory.add("I have a cat.").facts
    clock.advance(days=90)
    assert {card["text"]: card["fading"] for card in cards(api)} == {
        "I collect stamps.": True,
        "I have a cat.": False,
    }
    clock.advance(days=110)
    memory.sleep()
    memory.end(cat.id)
    assert summaries(api, kind="forgotten") == [
        "You marked it as no longer true",
        "Faded from lack of use, 200 days after you said it",
    ]
    memory.delete(cat.id)
    assert summaries(api)[0] == "You deleted 1 memory"
    assert "a cat" not in api.get("/log").text


def test_an_export_can_be_restored(api, memory, tmp_path):
    (cat,) = memory.add("I have a cat.").facts
    with Memory(tmp_path / "copy.db", user="ana") as copy:
        copy.restore(api.get("/export.json").json())
        assert [fact.id for fact in copy.facts()] == [cat.id]
    assert api.get("/export.md").text == memory.export("markdown")
