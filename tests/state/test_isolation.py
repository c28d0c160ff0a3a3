"""Random calls from many scopes, against a model of who wrote what where."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from graphmem import AccessError, Admin, Memory, NotFoundError

# Names that collide when they are joined, folded, trimmed, quoted or used as patterns.
FAMILIES = [
    ("a", "a:a"),
    ("a", "A"),
    ("a", "a "),
    ("%", "_"),
    ("1", "01"),
    ("é", "e\u0301"),
    ('", "', "' OR ''='"),
    ("personal", "admin"),
]
MARKER = re.compile(r"Zq[a-j]+x", re.IGNORECASE)
CONVERSATION = "the same everywhere"

names = st.integers(0, 1)
spaces = st.tuples(st.sampled_from(["personal", "project", "shared"]), names)
scopes = st.tuples(
    names, names, spaces, st.dictionaries(spaces, st.sampled_from(["ro", "rw"]), max_size=2)
)
picks = st.integers(0, 50)


def now():
    return datetime(2025, 3, 10, tzinfo=UTC)


def markers(result):
    return {marker.lower() for marker in MARKER.findall(str(result))}


@dataclass(frozen=True)
class Row:
    space: tuple
    author: str
    marker: str
    fact: str
    receipt: str


@dataclass(frozen=True)
class Opened:
    memory: Memory
    user: str
    home: tuple
    sight: dict


class Scopes(RuleBasedStateMachine):
    def __init__(self, store):
        super().__init__()
        self.store = store

    @initialize(family=st.sampled_from(FAMILIES), first=st.lists(scopes, min_size=5, max_size=5))
    def populate(self, family, first):
        self.names, self.rows, self.numbers = family, [], count()
        self.admins = {tenant: Admin(self.store, tenant, clock=now) for tenant in family}
        for admin in self.admins.values():
            for user in family:
                self.join(admin, user)
        for scope in first:
            self.add(scope)

    def join(self, admin, user):
        for shared in self.names:
            admin.add_member(shared, user)

    def teardown(self):
        for admin in getattr(self, "admins", {}).values():
            admin.close()

    def open(self, scope):
        tenant, user, home, mounts = self.names[scope[0]], self.names[scope[1]], *scope[2:]

        def key(kind, number):
            name = "" if kind == "personal" else self.names[number]
            return tenant, kind, "" if kind == "shared" else user, name

        allowed = (item for item in mounts.items() if home[0] != "shared" or item[0][0] == "shared")
        sight = {key(*space): mode for space, mode in allowed}
        labels = {k[1] if k[1] == "personal" else f"{k[1]}:{k[3]}": m for k, m in sight.items()}
        where = {} if home[0] == "personal" else {home[0]: self.names[home[1]]}
        memory = Memory(
            self.store, user=user, tenant=tenant, mounts=labels, consent="all", clock=now, **where
        )
        return Opened(memory, user, key(*home), {**sight, key(*home): "rw"})

    def forget(self, is_gone):
        """After an erasure, every space still holds exactly what the model says."""
        before, self.rows = self.rows, [row for row in self.rows if not is_gone(row)]
        for space, author in {(row.space, row.author) for row in before}:
            tenant, kind, _, name = space
            where = {} if kind == "personal" else {kind: name}
            with Memory(self.store, user=author, tenant=tenant, clock=now, **where) as memory:
                own = {r.marker for r in self.rows if (r.space, r.author) == (space, author)}
                assert markers(memory.export()) == own

    @rule(scope=scopes)
    def add(self, scope):
        it = self.open(scope)
        marker = "zq" + "".join("abcdefghij"[int(d)] for d in str(next(self.numbers))) + "x"
        with it.memory as memory:
            receipt = memory.add(
                f"I have a cat called {marker.title()}.", conversation=CONVERSATION
            )
        assert markers(receipt) == {marker}
        self.rows.append(Row(it.home, it.user, marker, receipt.facts[0].id, receipt.id))

    @rule(scope=scopes)
    def read(self, scope):
        it = self.open(scope)
        seen = [row for row in self.rows if row.space in it.sight]
        expected = {row.marker for row in seen}
        hidden = [row for row in self.rows if row not in seen]
        with it.memory as memory:
            assert markers(memory.facts()) == markers(memory.search("cat", k=99)) == expected
            assert markers(memory.recall("Should I buy lilies for my cat?")) <= expected
            assert markers(memory.check("Buy lilies.")) <= expected
            assert markers(memory.export("markdown")) <= expected
            assert not any(row.receipt in str(memory.log()) for row in hidden)

    @precondition(lambda self: self.rows)
    @rule(
        scope=scopes,
        pick=picks,
        verb=st.sampled_from(["delete", "undo", "pin", "edit", "redact", "history"]),
        as_author=st.booleans(),
    )
    def use_an_id(self, scope, pick, verb, as_author):
        row = self.rows[pick % len(self.rows)]
        if as_author:  # Or few calls would get as far as changing anything.
            tenant, kind, _, name = row.space
            mount = {(kind, self.names.index(name) if name else 0): ("rw", "rw", "ro")[pick % 3]}
            scope = self.names.index(tenant), self.names.index(row.author), scope[2], mount
        it = self.open(scope)
        may_change = it.sight.get(row.space) == "rw" and row.author == it.user
        text = f"My cat is {row.marker.title()}."
        given = {"undo": [row.receipt], "edit": [row.fact, text]}.get(verb, [row.fact])
        with it.memory as memory:
            if may_change or (verb == "history" and row.space in it.sight):
                assert markers(getattr(memory, verb)(*given)) <= {row.marker}
            else:
                with pytest.raises(
                    (AccessError, NotFoundError) if row.space in it.sight else NotFoundError
                ):
                    getattr(memory, verb)(*given)
        self.forget(lambda other: other is row and may_change and verb in ("delete", "undo"))

    @rule(scope=scopes, whole=st.booleans())
    def erase_a_space(self, scope, whole):
        it = self.open(scope)
        own = [row for row in self.rows if (row.space, row.author) == (it.home, it.user)]
        with it.memory as memory:
            erasure = (
                memory.delete_conversation(CONVERSATION) if own and not whole else memory.reset()
            )
        assert markers(erasure) == {row.marker for row in own}
        self.forget(own.__contains__)

    @rule(tenant=names, user=names)
    def erase_a_user(self, tenant, user):
        tenant, user = self.names[tenant], self.names[user]
        self.admins[tenant].erase_user(user)
        self.join(self.admins[tenant], user)
        self.forget(lambda row: (row.space[0], row.author) == (tenant, user))


def test_no_call_reaches_another_scope(new_store, backend):
    run_state_machine_as_test(
        seed(5)(lambda: Scopes(new_store())),
        settings=settings(
            max_examples=12 if backend == "sqlite" else 5,
            stateful_step_count=15,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
