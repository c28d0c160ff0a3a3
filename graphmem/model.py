"""The frozen types that the public API returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal

Severity = Literal["warning", "critical"]
Stakes = Literal["low", "high", "critical"]
Layer = Literal["alert", "profile", "bridge", "search"]
Status = Literal["ok", "paused", "incognito", "switched_off", "unsupported_language"]
Origin = Literal["rules", "llm", "stated"]
Stage = Literal["recalled", "not_stored", "no_bridge", "not_routed"]
FactStatus = Literal["current", "unconfirmed", "superseded", "merged", "expired", "ended"]


def _plain(value: object) -> object:
    if isinstance(value, _Result):
        return value.to_dict()
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value


@dataclass(frozen=True)
class _Result:
    def to_dict(self) -> dict[str, Any]:
        """The same content as plain, JSON-ready data."""
        return {f.name: _plain(getattr(self, f.name)) for f in fields(self)}


@dataclass(frozen=True)
class Source(_Result):
    """A message in which a fact was stated."""

    message: str
    conversation: str | None
    at: datetime


@dataclass(frozen=True)
class Fact(_Result):
    """Something true of the user or of someone near them, in the user's own words."""

    id: str
    text: str
    subject: str
    relation: str
    concept: str | None
    status: FactStatus
    stakes: Stakes
    pinned: bool
    valid_from: datetime
    valid_until: datetime | None
    created_at: datetime
    author: str
    linked: bool = False
    origin: Origin = "rules"
    salience: float = 1.0
    category: str | None = None
    llm_hazards: tuple[str, ...] = ()
    profile_reason: str | None = None
    sources: tuple[Source, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Step(_Result):
    """One hop of a path. Each step starts where the one before it ended."""

    source: str
    link: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} -{self.link}-> {self.target}"


@dataclass(frozen=True)
class Alert(_Result):
    """A request puts a fact at stake. `path` leads from the request to the fact."""

    id: str
    fact: Fact
    severity: Severity
    reason: str
    path: tuple[Step, ...]
    hazards: tuple[str, ...]
    provenance: str

    def __str__(self) -> str:
        route = "".join(f" -{step.link}-> {step.target}" for step in self.path)
        return f"{self.severity}: {self.reason} [{self.path[0].source}{route}]"


@dataclass(frozen=True)
class Item(_Result):
    """A fact or a passage of a message, verbatim, and the layer that chose it."""

    id: str
    text: str
    at: datetime
    conversation: str | None
    via: Layer
    role: str = "user"


@dataclass(frozen=True)
class Recall(_Result):
    """What the agent should know before it answers. `text` is ready for a prompt."""

    text: str = ""
    alerts: list[Alert] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    profile: list[Fact] = field(default_factory=list)
    omitted: list[Item] = field(default_factory=list)
    needs_consent: list[str] = field(default_factory=list)
    status: Status = "ok"
    id: str | None = None
    llm: "LlmUse | None" = None


@dataclass(frozen=True)
class Check(_Result):
    """The alerts that a draft raises."""

    alerts: list[Alert] = field(default_factory=list)
    needs_consent: list[str] = field(default_factory=list)
    status: Status = "ok"


@dataclass(frozen=True)
class Trace(_Result):
    """How an item was reached. `path` is empty where only stakes or search chose it."""

    item: Item
    path: tuple[Step, ...]
    in_text: bool


@dataclass(frozen=True)
class Verdict(_Result):
    """What became of an expected fact. `cause` is a code, and `reason` says it in plain words."""

    stage: Stage
    cause: str
    reason: str
    fact: Fact | None = None
    message: str | None = None
    path: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Explanation(_Result):
    """Why `recall` returns what it does. `concepts` are those that the request puts forward."""

    concepts: list[str] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    expected: Verdict | None = None
    needs_consent: list[str] = field(default_factory=list)
    status: Status = "ok"


@dataclass(frozen=True)
class Withheld(_Result):
    """Something that was not stored. It names the kind and never the words."""

    reason: Literal["secret", "consent", "policy", "shared_space", "erased"]
    kind: str


@dataclass(frozen=True)
class LlmUse(_Result):
    """What one call to graphmem asked of the LLM. With an `error`, the rules' result stands."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class Receipt(_Result):
    """What a write changed. `undo(id)` takes it back."""

    id: str | None = None
    facts: list[Fact] = field(default_factory=list)
    ended: list[Fact] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    needs_consent: list[str] = field(default_factory=list)
    erasable: list[str] = field(default_factory=list)
    stored: int = 0
    status: Status = "ok"
    llm: LlmUse | None = None


@dataclass(frozen=True)
class Event(_Result):
    """An entry of the log: who did what to which memories, and when. It holds no content."""

    id: str
    at: datetime
    actor: str
    action: str
    targets: tuple[str, ...]
    detail: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Version(_Result):
    """What an edited fact said before."""

    text: str
    replaced_at: datetime
    kept_until: datetime


@dataclass(frozen=True)
class History(_Result):
    """One fact, the facts that it replaced or that replaced it, and all that happened to it."""

    fact: Fact
    related: list[Fact]
    events: list[Event]
    versions: list[Version]


@dataclass(frozen=True)
class Remnant(_Result):
    """Something that an erasure leaves behind, and for how long."""

    what: str
    until: str
    id: str | None = None


@dataclass(frozen=True)
class Erasure(_Result):
    """What a deletion took, or with `dry_run` would take, and what stays."""

    facts: list[Fact] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    trimmed: list[str] = field(default_factory=list)
    stays: list[Remnant] = field(default_factory=list)
    complete: bool = True
    dry_run: bool = False


@dataclass(frozen=True)
class Policy(_Result):
    """What a tenant's administrator has set."""

    enabled: bool = True
    categories: tuple[str, ...] = ()
    retention_days: int | None = None
    version_days: int = 30


@dataclass(frozen=True)
class Counts(_Result):
    """How much a user has stored, in all their spaces."""

    user: str
    spaces: int = 0
    facts: int = 0
    messages: int = 0
