"""What the map is made of."""

from dataclasses import dataclass, field
from datetime import timedelta

from graphmem.riskmap.tables import Row

# Each kind of concept, and the relation that users mean when they call one their own.
KINDS: dict[str, str | None] = {
    "condition": "has",
    "medicine": "takes",
    "animal": "keeps",
    "person": "cares_for",
    "occupation": "works_as",
    "practice": "observes",
    "situation": "is_in",
    "possession": "owns",
    "event": "plans",
    "activity": "does",
    **dict.fromkeys(["food", "plant", "substance", "product", "place", "topic"]),
}
RELATIONS = (
    *filter(None, KINDS.values()),
    "allergic_to",
    "avoids",
    "likes",
    "dislikes",
    "lives_in",
)
LINKS = ("is_a", "contains", "involves")
SEVERITIES = ("off", "info", "warning", "critical")
CATEGORIES = (
    *("health", "religion", "politics", "sexuality"),
    *("immigration", "ethnicity", "criminal", "union"),
)
MAX_REASON = 140


@dataclass(slots=True)
class Concept:
    """All rows with one id, added up. Each list entry remembers the row that gave it."""

    id: str
    row: Row
    kind: str = ""
    open: bool = False
    category: str = ""
    lasts: timedelta | None = None
    ages: tuple[timedelta, timedelta] | None = None
    lists: dict[str, dict[str, Row]] = field(default_factory=dict)

    def entries(self, column: str) -> dict[str, Row]:
        return self.lists.get(column, {})

    @property
    def names(self) -> dict[str, Row]:
        return self.entries("names") or {self.id.replace("-", " "): self.row}

    @property
    def label(self) -> str:
        plain = self.id.replace("-", " ")
        names = [name.rstrip("?") for name in self.names if " + " not in name]
        return next((n for n in names if n.lower() == plain), names[0] if names else plain)


@dataclass(frozen=True)
class Risk:
    condition: str
    relation: str
    hazard: str
    severity: str
    reason: str
    provenance: str
    only_if_involved: bool = False
    asked: tuple[str, ...] = ()
    lingers: timedelta = timedelta(0)
    row: Row | None = field(default=None, compare=False, repr=False)

    @property
    def rank(self) -> int:
        """0 for off, up to 3 for critical."""
        return SEVERITIES.index(self.severity)


@dataclass(frozen=True, slots=True)
class Case:
    said: str
    asked: str
    alerts: bool
    row: Row


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault in a pack. An error stops the pack from loading; a warning only fails `lint`."""

    row: Row
    column: str
    message: str
    is_error: bool = True

    def __str__(self) -> str:
        return f"{self.row.place(self.column)}: {self.message}"
