"""The rows that every benchmark yields."""

from dataclasses import dataclass, field
from typing import Any

ALL = "all"  # The group that holds all the others.


@dataclass(frozen=True)
class Result:
    """How one system did on one request. `group` is a setting, or a type of question.

    `kind` tells apart the requests of one case. `hits` has the measures that apply to this one.
    """

    group: str
    case: str
    kind: str
    system: str
    request: str
    hits: dict[str, bool]
    tokens: int = 0
    detail: dict[str, Any] = field(default_factory=dict)
    context: str = ""
