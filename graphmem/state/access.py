"""What the tenant's policy and the user's own choices allow at this moment."""

from dataclasses import dataclass

from graphmem.errors import AccessError
from graphmem.model import Policy, Status
from graphmem.riskmap.types import CATEGORIES
from graphmem.state.handle import Handle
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


def read_policy(space: Space) -> Policy:
    stored = space.sibling(SpaceKey(space.key.tenant, "tenant")).settings().get(POLICY, {})
    return Policy(**{**stored, "categories": tuple(stored.get("categories", CATEGORIES))})


def read_access(handle: Handle, space: Space) -> Access:
    """Read afresh in every call, so that a change in any process holds at once."""
    policy = read_policy(space)
    keys = dict.fromkeys((*handle.mounts, handle.personal))
    settings = {key: space.sibling(key).settings(handle.user) for key in keys}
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
