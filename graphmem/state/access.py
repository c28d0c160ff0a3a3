"""What the tenant's policy and the user's own choices allow at this moment."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphmem.errors import AccessError
from graphmem.model import Policy, Status
from graphmem.riskmap.types import CATEGORIES
from graphmem.state.handle import Handle
from graphmem.store.database import Database
from graphmem.store.scope import SpaceKey
from graphmem.store.space import Space

# The names of settings. Consent is kept in the personal space, and holds in all the user's spaces.
POLICY, MEMBER, PAUSED, CONSENT, DISMISSED = "policy", "member", "paused", "consent", "dismissed"


@dataclass(frozen=True, slots=True)
class Access:
    status: Status
    policy: Policy
    allowed: frozenset[str]  # Categories that may be stored.
    askable: frozenset[str]  # Categories on which the user has not yet decided.
    readable: tuple[SpaceKey, ...]
    dismissed: frozenset[str]


def as_policy(settings: Mapping[str, Any]) -> Policy:
    stored = settings.get(POLICY, {})
    return Policy(**{**stored, "categories": tuple(stored.get("categories", CATEGORIES))})


def read_policy(database: Database, tenant: str) -> Policy:
    return as_policy(database.glance(SpaceKey(tenant, "tenant")).settings)


def spaces_that_decide(handle: Handle) -> list[SpaceKey]:
    return list(dict.fromkeys((*handle.mounts, handle.personal)))


def read_access(handle: Handle, held: Space) -> Access:
    """For a writer, once it holds its space.

    The other spaces are read outside its transaction. A withdrawal that this misses was recorded
    later, so its erasure waits for the held space, and then finds what the writer stored.
    """
    glance, user = handle.database.glance, handle.user
    return decide_access(
        handle,
        {
            key: held.settings(user) if key == held.key else glance(key, user).settings
            for key in spaces_that_decide(handle)
        },
    )


def decide_access(handle: Handle, settings: Mapping[SpaceKey, Mapping[str, Any]]) -> Access:
    """Done afresh in every call, so that a change in any process holds at once."""
    policy = read_policy(handle.database, handle.home.tenant)
    for key in handle.mounts:
        if key.kind == "shared" and not settings[key].get(MEMBER):
            raise AccessError(
                f"{handle.user!r} is not a member of the shared space {key.name!r}. "
                "The tenant's administrator adds members with Admin.add_member()."
            )
    status: Status = "ok"
    if not policy.enabled:
        status = "switched_off"
    elif handle.incognito:
        status = "incognito"
    elif settings[handle.home].get(PAUSED):
        status = "paused"
    recorded: dict[str, bool] = settings[handle.personal].get(CONSENT, {})
    allowed = {c for c in policy.categories if recorded.get(c, c in handle.consent)}
    return Access(
        status=status,
        policy=policy,
        allowed=frozenset(allowed),
        askable=frozenset(policy.categories) - allowed - recorded.keys(),
        readable=tuple(k for k in handle.mounts if k == handle.home or not settings[k].get(PAUSED)),
        dismissed=frozenset(id for key in handle.mounts for id in settings[key].get(DISMISSED, ())),
    )
