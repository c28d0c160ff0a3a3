"""What extraction gives."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from graphmem.language.people import USER, Person


class Stance(Enum):
    HOLDS = "holds"
    ENDS = "ends"
    DENIES = "denies"
    FORGET = "forget"
    UNREAL = "unreal"  # A wish, a question, or something long over. It changes nothing.


@dataclass(frozen=True, slots=True)
class Timing:
    begins: datetime | None = None  # For an ending, when the ending happened.
    due: datetime | None = None
    lapses: datetime | None = None
    born: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """A fact, or the end of one, as one clause gives it."""

    stance: Stance = Stance.HOLDS
    subject: Person = USER
    relation: str
    concept: str = ""
    term: str = ""
    text: str = ""
    names: tuple[str, ...] = ()
    count: int = 1
    total: bool = False
    lasting: bool = True
    in_passing: bool = False  # Presupposed ("my cat") rather than asserted ("I have a cat").
    replaces: bool = False
    corrects: bool = False  # Said to mend a mistake: "sorry, I meant...".
    pinned: bool = False
    origin: str = "rules"
    timing: Timing = Timing()


ANY_RELATION = "*"
