"""Names the space that rows belong to."""

import json
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class SpaceKey:
    """A user's personal space, one of their projects, a shared space, or the tenant's settings."""

    tenant: str
    kind: Literal["personal", "project", "shared", "tenant"]
    owner: str = ""
    name: str = ""

    @property
    def space(self) -> str:
        # JSON, so that no choice of user and project can spell another pair.
        return json.dumps([self.kind, self.owner, self.name])

    @classmethod
    def parse(cls, tenant: str, space: str) -> "SpaceKey":
        return cls(tenant, *json.loads(space))
