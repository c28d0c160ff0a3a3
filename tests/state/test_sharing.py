import pytest

from graphmem import AccessError, Admin, InputError, NotFoundError, Withheld
from graphmem.lifecycle import erasure

HOSPITAL = "I'm at the hospital next Wednesday, move my meeting"


@pytest.fixture(autouse=True)
def admin(store, clock):
    with Admin(store, clock=clock) as admin:
        for user in ("ana", "ben"):
            admin.add_member("team", user)
        yield admin


@pytest.mark.parametrize(
    "where", [{}, {"mounts": {"shared:team": "rw"}}, {"project": "team"}, {"shared": "team"}]
)
def test_a_colleague_never_hears_of_the_hospital(where, open_memory, clock):
    reply = "Done. I hope all goes well at the hospital."
    open_memory("ana", **where).add([("user", HOSPITAL), ("assistant", reply)])
    clock.advance(days=60)
    for ben in (
        open_memory("ben", shared="team"),
        open_memory("ben", mounts={"shared:team": "ro"}),
    ):
        seen = ben.recall("Is Wednesday good for Ana?"), ben.search("hospital"), ben.facts()
        assert "hospital" not in str([seen, ben.export(), ben.log()])


@pytest.mark.parametrize("where", [{"consent": ()}, {"shared": "team"}])
def test_the_hospital_is_withheld_from_a_reply_that_is_added_later(where, open_memory, on_disk):
    memory = open_memory(**where)
    memory.add(HOSPITAL, conversation="c")
    memory.add(("assistant", "Done. I hope all goes well at the hospital."), conversation="c")
    assert not on_disk("hospital")
    assert memory.export()["messages"][-1]["text"] == "Done. [withheld]"


def test_add_stores_nothing_sensitive_in_a_shared_space(open_memory, on_disk):
    ana = open_memory(shared="team")
    receipt = ana.add("I take warfarin. I have a cat.", metadata={"diagnosis": "asthma"})
    assert (receipt.withheld, receipt.needs_consent) == ([Withheld("shared_space", "health")], [])
    ana.grant("health")
    assert [fact.concept for fact in ana.facts()] == ["cat"]
    assert ana.edit(receipt.facts[0].id, "I take warfarin.").withheld == receipt.withheld
    assert not on_disk("warfarin")
    assert not on_disk("asthma")


def test_a_restore_brings_nothing_sensitive_into_a_shared_space(open_memory):
    personal, shared = open_memory(), open_memory(shared="team")
    personal.add("I take warfarin. I have a cat.")
    personal.remember("allergic_to", "sesame")
    shared.restore(personal.export())
    assert [fact.concept for fact in shared.facts()] == ["cat"]
    assert "warfarin" not in str(shared.export())


def test_ones_own_fact_can_be_shared_deliberately_but_not_anothers(open_memory):
    ana, ben = open_memory("ana", shared="team"), open_memory("ben", shared="team")
    assert ana.remember("allergic_to", "peanut").facts
    assert ana.remember("takes", "lithium", subject="my son").withheld[0].reason == "shared_space"
    assert [fact.subject for fact in ben.facts()] == ["ana"]
    assert ben.recall("I'm making peanut satay for Ana.").alerts
    assert not ben.recall("Peanut satay for me tonight?").alerts


def test_sharing_deliberately_still_needs_consent(open_memory):
    ana = open_memory(shared="team", consent=())
    assert ana.remember("allergic_to", "peanut").needs_consent == ["health"]
    assert ana.grant("health").facts == []
    assert ana.remember("allergic_to", "peanut").facts


def test_only_its_author_changes_a_shared_row(open_memory):
    ana, ben = open_memory("ana", shared="team"), open_memory("ben", shared="team")
    fact = ana.add("I have a cat.", conversation="c").facts[0]
    for change in (ben.delete, ben.pin, ben.end, ben.redact):
        with pytest.raises(AccessError, match="author"):
            change(fact.id)
    with pytest.raises(NotFoundError):
        ben.delete_conversation("c")
    ben.reset()
    assert ben.export()["facts"] == []
    assert [one.id for one in ben.facts()] == [fact.id]


def test_a_stranger_to_a_shared_space_can_do_nothing_there(open_memory):
    eve = open_memory("eve", shared="team")
    for call in (eve.facts, eve.export, eve.pause, lambda: eve.add("Hi"), lambda: eve.grant("all")):
        with pytest.raises(AccessError, match="not a member"):
            call()


def test_a_shared_handle_mounts_nothing_private(open_memory):
    for label in ("personal", "project:p"):
        with pytest.raises(AccessError, match="may not mount"):
            open_memory(shared="team", mounts={label: "ro"})
    with pytest.raises(InputError, match="not both"):
        open_memory(shared="team", project="p")


def test_a_project_sees_the_personal_space_only_by_a_mount(open_memory):
    fact = open_memory().add("I'm allergic to peanuts.").facts[0]
    assert not open_memory(project="cooking").recall("Peanut satay tonight?").alerts
    reader = open_memory(project="cooking", mounts={"personal": "ro"})
    assert reader.recall("Peanut satay tonight?").alerts
    with pytest.raises(AccessError, match="read-only"):
        reader.delete(fact.id)
    assert open_memory(project="cooking", mounts={"personal": "rw"}).delete(fact.id).facts


def test_a_member_called_admin_does_not_get_the_administrators_log(open_memory, admin):
    admin.add_member("team", "admin")
    assert open_memory("admin", shared="team").log() == []


@pytest.mark.parametrize(
    ("text", "is_a_fact"),
    [
        ("My colleague Ines can't eat shellfish.", True),
        ("My friend Omar is Muslim.", True),
        ("My colleague Tom was arrested last year.", False),
        ("My neighbour Raj votes Labour.", False),
        ("I vote Labour.", True),
    ],
)
def test_an_outsider_gets_a_sensitive_fact_only_if_it_can_protect_them(text, is_a_fact, memory):
    assert bool(memory.add(text).facts) == is_a_fact
    assert all(fact.subject == "user" for fact in memory.recall("What time is it?").profile)


def test_an_erasure_is_finished_though_its_author_has_just_lost_access(
    open_memory, admin, monkeypatch, on_disk
):
    ana, carry_out = open_memory("ana", shared="team"), erasure.carry_out
    fact = ana.add("My ferret is called Quillby.").facts[0]

    def and_then_removed(*arguments, **options):
        done = carry_out(*arguments, **options)
        admin.remove_member("team", "ana")
        return done

    monkeypatch.setattr(erasure, "carry_out", and_then_removed)
    assert ana.delete(fact.id).complete
    assert not on_disk("quillby")
