"""Names the space that rows belong to."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

# Bytes. With a tenant and a user of 1,024 each, a key stays under PostgreSQL's limit of 2,704.
_LONGEST = 200


@dataclass(frozen=True)
class SpaceKey:
    """A user's personal space, one of their projects, a shared space, or the tenant's settings."""

    tenant: str
    kind: Literal["personal", "project", "shared", "tenant"]
    owner: str = ""
    name: str = ""

    @cached_property
    def space(self) -> str:
        # JSON, so that no choice of user and project can spell another pair.
        spelled = json.dumps([self.kind, self.owner, self.name])
        return spelled if len(spelled) <= _LONGEST else hashlib.sha256(spelled.encode()).hexdigest()

    def __str__(self) -> str:
        owner, name = self.owner and f" of {self.owner!r}", self.name and f" {self.name!r}"
        return f"the {self.kind} space{name}{owner} (tenant {self.tenant!r})"
