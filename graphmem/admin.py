"""What a tenant's administrator can do. No call here returns a word of anyone's memories."""

import os
import weakref
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from typing import Self

from graphmem import clock as clocks
from graphmem.errors import InputError, StoreError
from graphmem.lifecycle import erasure, retention
from graphmem.model import Counts, Erasure, Policy
from graphmem.state import arguments
from graphmem.state.access import CONSENT, DISMISSED, MEMBER, POLICY, as_policy, read_policy
from graphmem.store import schema
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey

_ACTOR = "admin"
_LONGEST_DAYS = 36_500


class _Same(Enum):
    AS_BEFORE = "as before"


def _days(value: object, what: str, least: int) -> int:
    if (days := arguments.whole_number(value, what, least)) > _LONGEST_DAYS:
        raise InputError(f"{what} can be at most {_LONGEST_DAYS:,}.")
    return days


class Admin:
    """Sets a tenant's policy, manages shared spaces, counts, and erases users."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        tenant: str = "default",
        *,
        clock: clocks.Clock | None = None,
    ) -> None:
        self._key = SpaceKey(arguments.name(tenant, "tenant"), "tenant")
        self._clock = arguments.function(clock or clocks.wall_clock, "clock")
        self._opened = Database.acquire(store)
        self._release = weakref.finalize(self, self._opened.release)

    @property
    def _database(self) -> Database:
        if not self._release.alive:
            raise StoreError("This Admin is closed. Open a new one.")
        return self._opened

    def policy(self) -> Policy:
        return read_policy(self._database, self._key.tenant)

    def set_policy(
        self,
        *,
        enabled: bool | _Same = _Same.AS_BEFORE,
        categories: Iterable[str] | str | _Same = _Same.AS_BEFORE,
        retention_days: int | _Same | None = _Same.AS_BEFORE,
        version_days: int | _Same = _Same.AS_BEFORE,
    ) -> Policy:
        """Changes the settings that are given. Then erases, in every space, what is overdue."""
        now = clocks.read(self._clock)
        with self._database.write(self._key) as space:
            policy = as_policy(space.settings())
            if not isinstance(enabled, _Same):
                if not isinstance(enabled, bool):
                    raise InputError(f"enabled must be True or False, not {enabled!r:.40}.")
                policy = replace(policy, enabled=enabled)
            if not isinstance(categories, _Same):
                policy = replace(policy, categories=tuple(sorted(arguments.categories(categories))))
            if not isinstance(retention_days, _Same):
                days = (
                    None if retention_days is None else _days(retention_days, "retention_days", 1)
                )
                policy = replace(policy, retention_days=days)
            if not isinstance(version_days, _Same):
                policy = replace(policy, version_days=_days(version_days, "version_days", 0))
            space.set(POLICY, policy.to_dict())
            space.log(now, _ACTOR, "policy", **policy.to_dict())
        for key in self._database.spaces(self._key.tenant):
            retention.enforce(self._database, key, policy, now)
        self._database.scrub()
        return policy

    def _shared(self, name: str) -> SpaceKey:
        return arguments.home(self._key.tenant, "", None, arguments.name(name, "shared"))

    def _set_member(self, shared: str, user: str, is_member: bool) -> None:
        with self._database.write(self._shared(shared)) as space:
            space.set(MEMBER, is_member or None, arguments.name(user, "user"))
            space.log(
                clocks.read(self._clock),
                _ACTOR,
                "add_member" if is_member else "remove_member",
                user=user,
            )

    def add_member(self, shared: str, user: str) -> None:
        """Lets a user open and mount a shared space, which is created if it is new."""
        self._set_member(shared, user, True)

    def remove_member(self, shared: str, user: str) -> None:
        """Their access ends with their next call. What they wrote there stays."""
        self._set_member(shared, user, False)

    def members(self, shared: str) -> list[str]:
        with self._database.read(self._shared(shared)) as space:
            return sorted(
                row["user"] for row in space.rows(schema.settings, schema.settings.c.name == MEMBER)
            )

    def counts(self) -> list[Counts]:
        """For each user who has stored anything."""
        spaces, facts, messages = Counter[str](), Counter[str](), Counter[str]()
        for key in self._database.spaces(self._key.tenant):
            with self._database.read(key) as space:
                found = [
                    space.count_by(table.c.author) for table in (schema.facts, schema.messages)
                ]
            facts.update(found[0])
            messages.update(found[1])
            spaces.update({*found[0], *found[1]})
        return [Counts(user, spaces[user], facts[user], messages[user]) for user in sorted(spaces)]

    def erase_user(self, user: str) -> Erasure:
        """Takes their spaces, their rows in shared ones, their consent and their memberships.

        The result lists no facts or messages, since those are not the administrator's to see.
        """
        database, now, tenant = self._database, clocks.read(self._clock), self._key.tenant
        user = arguments.name(user, "user")
        for key in (*database.spaces(tenant, user), *database.spaces(tenant, "")):
            with database.write(key) as space:
                for name in (MEMBER, CONSENT, DISMISSED):
                    space.set(name, None, user)
        for key in database.spaces_written_by(tenant, user):
            erasure.wipe(database, key, user, now, by=_ACTOR)
        return erasure.scrubbed(database, Erasure())

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
