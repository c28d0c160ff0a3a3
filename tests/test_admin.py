import pytest

from graphmem import AccessError, Admin, Counts, InputError, Policy, StoreError, Withheld


@pytest.fixture
def admin(store, clock):
    with Admin(store, clock=clock) as admin:
        yield admin


def test_memory_can_be_switched_off_for_one_tenant(admin, open_memory):
    memory = open_memory()
    fact = memory.add("I have a cat.").facts[0]
    admin.set_policy(enabled=False)
    assert memory.add("I have a dog.").status == "switched_off"
    assert memory.recall("Should I buy lilies?").status == "switched_off"
    assert open_memory(tenant="other").add("I have a dog.").facts
    admin.set_policy(enabled=True)
    assert memory.recall("Should I buy lilies?").alerts[0].fact.id == fact.id


def test_the_policy_overrides_consent(admin, memory, on_disk):
    admin.set_policy(categories={"religion"})
    receipt = memory.add("I take warfarin.")
    assert (receipt.withheld, receipt.needs_consent) == ([Withheld("policy", "health")], [])
    with pytest.raises(AccessError, match="health"):
        memory.grant("health")
    assert not on_disk("warfarin")


def test_settings_that_are_not_given_stay(admin):
    admin.set_policy(retention_days=90, categories=())
    assert admin.set_policy(version_days=7) == admin.policy() == Policy(True, (), 90, 7)


@pytest.mark.parametrize(
    "setting",
    [{"enabled": 0}, {"retention_days": 0}, {"version_days": 10**9}, {"categories": "pets"}],
)
def test_a_bad_setting_changes_nothing(setting, admin):
    before = admin.policy()
    with pytest.raises(InputError):
        admin.set_policy(**setting)
    assert admin.policy() == before


@pytest.mark.parametrize("by", ["the next call", "the administrator"])
def test_retention_erases_what_is_old_and_spares_what_was_confirmed(
    by, admin, memory, clock, on_disk
):
    admin.set_policy(retention_days=30)
    memory.add("My ferret is called Quillby.", conversation="c")
    memory.add("I've come off lithium.", conversation="d")
    memory.delete_conversation("d", facts=False)
    cat = memory.add("I have a cat.").facts[0]
    clock.advance(days=20)
    memory.confirm(cat.id)
    clock.advance(days=11)

    memory.facts() if by == "the next call" else admin.set_policy()

    assert not on_disk("quillby")
    assert not on_disk("lithium")
    memory.add("My ferret is called Quillby.", conversation="c")
    assert [fact.id for fact in memory.facts()] == [cat.id]


def test_counts_are_all_that_the_administrator_sees(admin, open_memory):
    open_memory("ana").add("My ferret is called Quillby.")
    open_memory("ana", project="p").add(["I have a cat.", "Hello?"])
    open_memory("ben", tenant="other").add("I have a dog.")
    assert admin.counts() == [Counts("ana", spaces=2, facts=2, messages=3)]
    erasure = admin.erase_user("ana")
    assert (erasure.facts, erasure.messages, admin.counts()) == ([], [], [])


def test_erasing_a_user_takes_only_their_rows_and_all_their_standing(admin, open_memory, on_disk):
    for user in ("ana", "ben"):
        admin.add_member("team", user)
    ana, ben = open_memory("ana", shared="team"), open_memory("ben", shared="team")
    ana.add("My ferret is called Quillby.")
    ben.add("I have a cat.")
    ana.grant("health")
    project = open_memory("ana", project="p")
    project.add("I've come off lithium.", conversation="c")
    project.delete_conversation("c", facts=False)

    assert admin.erase_user("ana").complete

    assert [fact.concept for fact in ben.facts()] == ["cat"]
    assert admin.members("team") == ["ben"]
    assert not on_disk("quillby")
    assert not on_disk("lithium")
    assert open_memory("ana", consent=()).add("I take warfarin.").needs_consent == ["health"]


@pytest.mark.parametrize("user", ["", None])
def test_erasing_nobody_is_refused(user, admin):
    with pytest.raises(InputError):
        admin.erase_user(user)


def test_a_removed_member_loses_access_with_their_next_call(admin, open_memory):
    admin.add_member("team", "ana")
    ana = open_memory(shared="team")
    ana.add("I have a cat.")
    admin.remove_member("team", "ana")
    with pytest.raises(AccessError, match="not a member"):
        ana.recall("Should I buy lilies?")


def test_a_closed_administrator_says_so(admin):
    admin.close()
    with pytest.raises(StoreError, match="closed"):
        admin.counts()
